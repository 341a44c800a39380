import { Anchor, Group, SegmentedControl } from "@mantine/core";
import { Link } from "wouter";
import { useAnswer, useAnswers } from "../api/answers";
import type { Graph } from "../api/graph";
import { addressOf, positiveInteger, useAddress } from "../text/address";
import { Answered } from "../ui/Answered";
import { ClusterChoice, useChosenClusters } from "../ui/ClusterChoice";
import { Card, FirstStep, Page } from "../ui/Page";
import { GraphView } from "./GraphView";

const RUNS_EVERY_MS = 2000;
const JOBS_EVERY_MS = 30_000;

function NoDependencies() {
  return (
    <div className="card">
      <FirstStep
        title="Nothing waits for anything else"
        commands={["ferry run prepare.R --detach", "ferry run fit.R --after prepare"]}
      >
        To make a pipeline, start a run with --after, --after-any or --after-each.
      </FirstStep>
    </div>
  );
}

function Graphs({ places, ofJobs }: { places: string[]; ofJobs: boolean }) {
  const paths = places.map((on) => addressOf("/api/graph", { on, jobs: ofJobs ? 1 : null }));
  const answers = useAnswers<Graph>(paths, { every: ofJobs ? JOBS_EVERY_MS : RUNS_EVERY_MS });
  return (
    <>
      {answers.every(({ data }) => data?.edges.length === 0) && <NoDependencies />}
      {answers.map((answer, index) => {
        const on = places[index] ?? "";
        if (answer.data?.nodes.length === 0 && !answer.problem) return null;
        return (
          <Card key={on} title={`${ofJobs ? "Your jobs" : "Runs"} on ${on}`}>
            <Answered answer={answer} from={on}>
              {(graph) => <GraphView graph={graph} />}
            </Answered>
          </Card>
        );
      })}
    </>
  );
}

function AroundRun({ run, on }: { run: number; on: string }) {
  const answer = useAnswer<Graph>(addressOf("/api/graph", { on, run }), { every: RUNS_EVERY_MS });
  return (
    <Card
      title={`Around run ${run}`}
      controls={
        <Anchor component={Link} href="/graph">
          Show all runs
        </Anchor>
      }
    >
      <Answered answer={answer} from="its cluster">
        {(graph) => <GraphView graph={graph} />}
      </Answered>
    </Card>
  );
}

export function GraphPage({ machines, clusters }: { machines: string[]; clusters: string[] }) {
  const { query, change } = useAddress();
  const ofJobs = query.has("jobs");
  const run = positiveInteger(query.get("run"));
  const places = ofJobs ? clusters : machines;
  const chosen = useChosenClusters(places);
  const controls = (
    <Group gap="xs">
      <ClusterChoice clusters={places} />
      <SegmentedControl
        aria-label="What to draw"
        data={[
          { value: "runs", label: "Runs" },
          { value: "jobs", label: "Scheduler jobs" },
        ]}
        value={ofJobs ? "jobs" : "runs"}
        onChange={(what) => change({ jobs: what === "jobs" ? 1 : null, on: null, run: null })}
      />
    </Group>
  );
  return (
    <Page title="Graph" about="An arrow leads from what is waited for to what waits." controls={controls}>
      {run ? (
        <AroundRun run={run} on={machines.find((name) => name === query.get("on")) ?? "local"} />
      ) : (
        <Graphs places={chosen} ofJobs={ofJobs} />
      )}
    </Page>
  );
}
