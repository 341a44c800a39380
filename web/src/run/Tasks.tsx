// The map of tasks, and beside it the log of the one that is chosen.
import { useState } from "react";
import type { Run, TaskMap } from "../api/runs";
import { positiveInteger, useAddress } from "../text/address";
import { Answered } from "../ui/Answered";
import { Card } from "../ui/Page";
import { LogCard } from "./log/LogCard";
import { MapExplorer } from "./map/MapExplorer";
import { useRunPart } from "./useRunPart";

function mostInteresting(map: TaskMap): number {
  return (map.failed[0] ?? map.running[0] ?? 0) + 1;
}

function Sweep({ run }: { run: Run }) {
  const answer = useRunPart<TaskMap>(run, "map", 1000);
  const named = positiveInteger(useAddress().query.get("task"));
  // Picked once, so that the log does not change under its reader.
  const [suggested, setSuggested] = useState<number | null>(null);
  if (suggested === null && answer.data) setSuggested(mostInteresting(answer.data));
  const task = named ?? suggested;
  return (
    <div className="halves">
      <Card title="Tasks" about="Choose one to read its log">
        <Answered answer={answer} from={run.cluster}>
          {(map) => <MapExplorer map={map} chosen={task} />}
        </Answered>
      </Card>
      {task !== null && <LogCard run={run} task={task} />}
    </div>
  );
}

export function Tasks({ run }: { run: Run }) {
  return run.tasks.total > 1 ? <Sweep run={run} /> : <LogCard run={run} task={1} />;
}
