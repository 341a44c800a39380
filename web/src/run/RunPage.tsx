import { Anchor, Group } from "@mantine/core";
import { useState } from "react";
import { Link } from "wouter";
import { useAnswer } from "../api/answers";
import type { Run } from "../api/runs";
import { doubtAbout, whyStopped } from "../runs/runWords";
import { listed, moment } from "../text/format";
import { Answered, Notice, Warning } from "../ui/Answered";
import { Page } from "../ui/Page";
import { State } from "../ui/State";
import { FailuresCard } from "./FailuresCard";
import { RunActions } from "./RunActions";
import { RunSummary } from "./RunSummary";
import { SizingCard } from "./SizingCard";
import { Tasks } from "./Tasks";
import { WorkersCard } from "./WorkersCard";

export function RunPage({ id }: { id: string }) {
  const [isOver, setOver] = useState(false);
  // One that is over may yet be resumed or cleaned from a terminal.
  const answer = useAnswer<Run>(`/api/runs/${encodeURIComponent(id)}`, { every: isOver ? 5000 : 1000 });
  const run = answer.data;
  if (run && run.over !== isOver) setOver(run.over);

  if (!run) {
    return (
      <Page title={`Run ${id}`}>
        <Answered answer={answer} from="its cluster">
          {() => null}
        </Answered>
        <Anchor component={Link} href="/">
          All runs
        </Anchor>
      </Page>
    );
  }

  const doubt = doubtAbout(run);
  const stop = whyStopped(run);
  const about = (
    <Group gap="2px 12px">
      <State state={run.state} />
      {listed(`run ${run.id} on ${run.cluster}`, `submitted ${moment(run.created)}`)}
      {!answer.problem && <Notice answer={answer} from={run.cluster} />}
    </Group>
  );
  return (
    <Page title={run.name} about={about} controls={<RunActions run={run} />}>
      {answer.problem && <Notice answer={answer} from={run.cluster} />}
      {doubt && <Warning what={`${doubt}.\n${run.problem ?? ""}`} />}
      {stop && <Warning what={stop} />}
      <RunSummary run={run} />
      {!run.purged && (
        <>
          <Tasks run={run} />
          {run.tasks.failed > 0 && <FailuresCard run={run} />}
          <WorkersCard run={run} />
          <SizingCard run={run} />
        </>
      )}
    </Page>
  );
}
