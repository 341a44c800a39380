import { Anchor, Group, SegmentedControl } from "@mantine/core";
import { Link } from "wouter";
import { useAnswer } from "../api/answers";
import type { Graph } from "../api/graph";
import type { Run } from "../api/runs";
import { addressOf, positiveInteger, useAddress } from "../text/address";
import { Answered } from "../ui/Answered";
import { ClusterChoice, useChosenClusters } from "../ui/ClusterChoice";
import { Card, FirstStep, Page } from "../ui/Page";
import { GraphView } from "./GraphView";

function NoDependencies() {
  return (
    <FirstStep
      title="Nothing waits for anything else"
      commands={["ferry run prepare.R --detach", "ferry run fit.R --after prepare"]}
    >
      To make a pipeline, start a run with --after, --after-any or --after-each.
    </FirstStep>
  );
}

function GraphCard({ on, ofJobs, run }: { on: string; ofJobs?: boolean; run?: number }) {
  const path = addressOf("/api/graph", { on, jobs: ofJobs ? 1 : null, run: run ?? null });
  const answer = useAnswer<Graph>(path, { every: ofJobs ? 15_000 : 2000 });
  return (
    <Card
      title={run ? `Around run ${run}` : `${ofJobs ? "Your jobs" : "Runs"} on ${on}`}
      controls={
        run && (
          <Anchor component={Link} href="/graph">
            Show all runs
          </Anchor>
        )
      }
    >
      <Answered answer={answer} from={on}>
        {(graph) => (
          <>
            {graph.edges.length === 0 && <NoDependencies />}
            <GraphView graph={graph} />
          </>
        )}
      </Answered>
    </Card>
  );
}

function AroundRun({ id, machines }: { id: number; machines: string[] }) {
  const answer = useAnswer<Run>(`/api/runs/${id}`);
  // A run on this machine's own scheduler is kept here, whatever that is called.
  return (
    <Answered answer={answer} from="its cluster">
      {({ cluster }) => <GraphCard on={machines.includes(cluster) ? cluster : "local"} run={id} />}
    </Answered>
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
        <AroundRun id={run} machines={machines} />
      ) : (
        chosen.map((on) => <GraphCard key={on} on={on} ofJobs={ofJobs} />)
      )}
    </Page>
  );
}
