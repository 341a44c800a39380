// The task map with its zoom, which is kept in the address as `tasks=FIRST-LAST`.
import { Button, Group, Stack, Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useMemo } from "react";
import type { TaskMap } from "../../api/runs";
import { positiveInteger, useAddress } from "../../text/address";
import { amount } from "../../text/format";
import { State } from "../../ui/State";
import { gridFor, lengthOf, type Range, tasksOf, zoomedIn, zoomedOut } from "./grid";
import { MapCanvas } from "./MapCanvas";

function rangeIn(text: string | null, total: number): Range {
  const [first, last] = (text ?? "").split("-").map(positiveInteger);
  return first && last && first <= Math.min(last, total)
    ? { first, last: Math.min(last, total) }
    : { first: 1, last: total };
}

export function MapExplorer({ map, chosen }: { map: TaskMap; chosen: number | null }) {
  const { query, change } = useAddress();
  const { ref, width } = useElementSize<HTMLDivElement>();
  const { first, last } = rangeIn(query.get("tasks"), map.total);
  const grid = useMemo(() => gridFor({ first, last }, width), [first, last, width]);

  const isWhole = (range: Range) => lengthOf(range) === map.total;
  const show = (range: Range) => change({ tasks: isWhole(range) ? null : `${range.first}-${range.last}` });
  const zoomOut = () => show(zoomedOut(grid, map.total));
  const open = (cell: number) => {
    if (grid.tasksPerCell === 1) change({ task: tasksOf(grid, cell).first });
    else show(zoomedIn(grid, cell, map.total));
  };

  return (
    <Stack ref={ref} gap="xs" flex={1} justify="space-between">
      <div>
        {width > 0 && <MapCanvas map={map} grid={grid} chosen={chosen} onOpen={open} onZoomOut={zoomOut} />}
      </div>
      {!isWhole(grid) && (
        <Group gap="xs">
          <Text mr="auto">
            Showing {amount(first)} to {amount(last)}
          </Text>
          <Button variant="default" size="xs" onClick={zoomOut}>
            Zoom out
          </Button>
          <Button variant="default" size="xs" onClick={() => change({ tasks: null })}>
            Show all
          </Button>
        </Group>
      )}
      <Stack gap={6}>
        <Group gap="4px 14px">
          {["done", "failed", "running", map.rest].map((state) => (
            <State key={state} state={state} />
          ))}
        </Group>
        {width > 0 && grid.tasksPerCell > 1 && (
          <Text size="xs" c="dimmed">
            A square is {amount(grid.tasksPerCell)} tasks, and is crossed if any of them failed. Choose it to
            zoom in.
          </Text>
        )}
      </Stack>
    </Stack>
  );
}
