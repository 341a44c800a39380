import { Anchor, Stack, Text } from "@mantine/core";
import { Link } from "wouter";
import type { Run } from "../api/runs";
import { amount, hours, listed, moment, span } from "../text/format";
import { TaskBar } from "../ui/Bar";
import { type Column, DataTable } from "../ui/DataTable";
import { State } from "../ui/State";
import { doubtAbout } from "./runWords";

function Name({ run }: { run: Run }) {
  return (
    <>
      <Anchor component={Link} href={`/runs/${run.id}`} fw={600}>
        {run.name}
      </Anchor>
      {/* Long dates and times would otherwise squeeze the column until a plain name breaks. */}
      <Text size="xs" c="dimmed" miw={{ sm: "8.5rem" }}>
        {listed(`run ${run.id} on ${run.cluster}`, doubtAbout(run))}
      </Text>
      <div className="narrow-only">
        <State state={run.state} />
      </div>
    </>
  );
}

function Progress({ run: { tasks, state, waiting_reason } }: { run: Run }) {
  return (
    <Stack gap={4} pt={4}>
      <TaskBar counts={tasks} />
      <Text size="xs" c="dimmed">
        {listed(
          `${amount(tasks.done)} of ${amount(tasks.total)} done`,
          tasks.failed > 0 && `${amount(tasks.failed)} failed`,
          tasks.running > 0 && `${amount(tasks.running)} running`,
          state === "waiting" && waiting_reason,
        )}
      </Text>
    </Stack>
  );
}

const COLUMNS: Column<Run>[] = [
  { title: "Run", cell: (run) => <Name run={run} />, width: "24%" },
  { title: "State", cell: (run) => <State state={run.state} />, isDetail: true },
  { title: "Tasks", cell: (run) => <Progress run={run} />, width: "30%" },
  { title: "Elapsed", cell: (run) => span(run.elapsed_seconds), isNumber: true, isDetail: true },
  { title: "Left", cell: (run) => span(run.seconds_left), isNumber: true, isDetail: true },
  { title: "Core-hours", cell: (run) => hours(run.billed_core_hours), isNumber: true, isDetail: true },
  { title: "Submitted", cell: (run) => moment(run.created), isNumber: true, isDetail: true },
];

export function RunTable({ runs }: { runs: Run[] }) {
  return <DataTable label="Runs" columns={COLUMNS} rows={runs} keyOf={(run) => run.id} />;
}
