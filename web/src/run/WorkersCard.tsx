import { Text } from "@mantine/core";
import { useMemo } from "react";
import type { Run, Worker, Workers } from "../api/runs";
import { Chart } from "../charts/Chart";
import { amount, counted, span } from "../text/format";
import { Answered } from "../ui/Answered";
import { Legend } from "../ui/Bar";
import { type Column, DataTable } from "../ui/DataTable";
import { Card, Notes } from "../ui/Page";
import { State } from "../ui/State";
import { stateInWords } from "../ui/states";
import { TIMELINE_FILLS, timelineOf, waitOf, workersToDraw, workOf } from "./timeline";
import { useRunPart } from "./useRunPart";

function columnsAt(now: number): Column<Worker>[] {
  return [
    { title: "Job", cell: (worker) => worker.job },
    { title: "State", cell: (worker) => <State state={worker.state} /> },
    { title: "Host", cell: (worker) => worker.host, isDetail: true },
    { title: "Slots", cell: (worker) => amount(worker.slots), isNumber: true, isDetail: true },
    { title: "Waited", cell: (worker) => span(waitOf(worker, now)), isNumber: true, isDetail: true },
    { title: "Ran", cell: (worker) => span(workOf(worker, now)), isNumber: true, isDetail: true },
    { title: "Done", cell: (worker) => amount(worker.done), isNumber: true },
    { title: "Failed", cell: (worker) => amount(worker.failed), isNumber: true },
  ];
}

function Timeline({ data }: { data: Workers }) {
  const { workers, now } = data;
  const drawn = useMemo(() => workersToDraw(workers), [workers]);
  const option = useMemo(() => timelineOf({ workers: drawn, now }), [drawn, now]);
  const describe = (row: number) => {
    const worker = drawn[row];
    if (!worker) return [];
    return [
      `Job ${worker.job}${worker.host ? ` on ${worker.host}` : ""}: ${stateInWords(worker.state)}`,
      `Waited ${span(waitOf(worker, now))}, ran ${span(workOf(worker, now))}`,
      `${counted(worker.done, "task")} done, ${amount(worker.failed)} failed`,
    ];
  };
  return (
    <>
      <Chart
        label={`Timeline of ${counted(workers.length, "worker")}`}
        height={Math.min(44 + 22 * workers.length, 400)}
        option={option}
        describe={describe}
      />
      {drawn.length < workers.length && (
        <Notes
          notes={[
            `A sample of ${amount(drawn.length)} of the ${amount(workers.length)} workers, which favours those that died. The table has them all.`,
          ]}
        />
      )}
      <details>
        <summary>Show as a table</summary>
        <DataTable
          label="Workers"
          columns={columnsAt(now)}
          rows={workers}
          keyOf={(_, row) => row}
          atFirst={20}
        />
      </details>
    </>
  );
}

export function WorkersCard({ run }: { run: Run }) {
  const answer = useRunPart<Workers>(run, "workers", 2000);
  return (
    <Card
      title="Workers"
      about="The jobs that ran the tasks, from when the first was submitted"
      controls={<Legend fills={TIMELINE_FILLS} />}
    >
      <Answered answer={answer} from={run.cluster}>
        {(data) =>
          data.workers.length > 0 ? (
            <Timeline data={data} />
          ) : (
            <Text c="dimmed">No job has been submitted.</Text>
          )
        }
      </Answered>
    </Card>
  );
}
