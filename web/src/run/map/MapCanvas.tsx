// The cells, and a cursor that the pointer and the keyboard both move.
import { Text } from "@mantine/core";
import { type KeyboardEvent, type MouseEvent, useEffect, useMemo, useRef, useState } from "react";
import { TASK_STATES, type TaskCounts, type TaskMap } from "../../api/runs";
import { amount } from "../../text/format";
import { cellOf, cornerOf, type Grid, stateOf, tally, tasksOf } from "./grid";
import { paint, sideOf } from "./paint";
import "./map.css";

interface Props {
  map: TaskMap;
  grid: Grid;
  chosen: number | null;
  onOpen: (cell: number) => void;
  onZoomOut: () => void;
}

function describe(grid: Grid, cell: number, counts: TaskCounts): string {
  const { first, last } = tasksOf(grid, cell);
  if (first === last) return `Task ${amount(first)}: ${stateOf(counts)}`;
  const parts = TASK_STATES.filter((state) => counts[state] > 0).map(
    (state) => `${amount(counts[state])} ${state}`,
  );
  return `Tasks ${amount(first)} to ${amount(last)}: ${parts.join(", ")}`;
}

function Outline({ grid, cell, kind }: { grid: Grid; cell: number; kind: string }) {
  if (cell < 0 || cell >= grid.cells) return null;
  return (
    <div className={kind} style={{ ...cornerOf(grid, cell), width: sideOf(grid), height: sideOf(grid) }} />
  );
}

export function MapCanvas({ map, grid, chosen, onOpen, onZoomOut }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const cells = useMemo(() => tally(map, grid), [map, grid]);
  useEffect(() => {
    if (canvas.current) paint(canvas.current, grid, cells);
  }, [grid, cells]);

  // It is a task rather than a cell, so that it keeps its place through a zoom.
  const [pointed, setPointed] = useState<number | null>(null);
  const within = (cell: number) => Math.min(Math.max(cell, 0), grid.cells - 1);
  const cursor = within(cellOf(grid, pointed ?? chosen ?? 1));
  const moveTo = (cell: number) => setPointed(tasksOf(grid, within(cell)).first);

  const nextFailure = () => {
    const failing = cells.flatMap(({ failed }, cell) => (failed > 0 ? [cell] : []));
    return failing.find((cell) => cell > cursor) ?? failing[0] ?? cursor;
  };
  const keys: Record<string, () => void> = {
    ArrowLeft: () => moveTo(cursor - 1),
    ArrowRight: () => moveTo(cursor + 1),
    ArrowUp: () => moveTo(cursor - grid.columns),
    ArrowDown: () => moveTo(cursor + grid.columns),
    Home: () => moveTo(0),
    End: () => moveTo(grid.cells),
    f: () => moveTo(nextFailure()),
    Enter: () => onOpen(cursor),
    " ": () => onOpen(cursor),
    Escape: onZoomOut,
  };
  const press = (event: KeyboardEvent) => {
    const act = keys[event.key];
    if (!act || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    act();
  };
  const atCell = (act: (cell: number) => void) => (event: MouseEvent) => {
    const { left, top } = event.currentTarget.getBoundingClientRect();
    const column = Math.min(Math.floor((event.clientX - left) / grid.pitch), grid.columns - 1);
    const cell = Math.floor((event.clientY - top) / grid.pitch) * grid.columns + column;
    if (cell >= 0 && cell < grid.cells) act(cell);
  };

  const counts = cells[cursor];
  return (
    <div className="task-map">
      <canvas
        ref={canvas}
        tabIndex={0}
        aria-label="Map of tasks"
        aria-describedby="map-keys"
        style={{ width: grid.columns * grid.pitch, height: grid.rows * grid.pitch }}
        onKeyDown={press}
        onClick={atCell(onOpen)}
        onMouseMove={atCell(moveTo)}
        onMouseLeave={() => setPointed(null)}
      />
      {chosen !== null && <Outline grid={grid} cell={cellOf(grid, chosen)} kind="chosen" />}
      <Outline grid={grid} cell={cursor} kind="cursor" />
      <Text mt={6} aria-live="polite">
        {counts && describe(grid, cursor, counts)}
      </Text>
      <Text id="map-keys" size="xs" c="dimmed">
        Arrows move, F finds the next failure, Enter opens, and Escape zooms out.
      </Text>
    </div>
  );
}
