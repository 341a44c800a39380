import { Stack, Text } from "@mantine/core";
import { useAnswer } from "../api/answers";
import type { Standing, WaitingJob } from "../api/clusters";
import { AddClusterCard } from "../clusters/AddClusterCard";
import { addressOf } from "../text/address";
import { counted, span } from "../text/format";
import { Answered, Warning } from "../ui/Answered";
import { ClusterChoice, useChosenClusters } from "../ui/ClusterChoice";
import { Card, Notes, Page, Subheading } from "../ui/Page";
import { State } from "../ui/State";
import { HeaviestGroups, OwnAccounts } from "./Shares";

function Waiter({ job }: { job: WaitingJob }) {
  const facts = [
    job.ahead !== null &&
      (job.ahead === 0 ? "It is first in line." : `Ahead of it: ${counted(job.ahead, "job")}.`),
    job.starts_in_seconds !== null && `The scheduler expects to start it in ${span(job.starts_in_seconds)}.`,
    ...job.details,
    job.backfill,
  ];
  return (
    <Stack gap={2}>
      <State state="waiting" label={`Job ${job.id}`} />
      <Text pl={24} className="name">
        {job.reason && <b>Why it waits: {job.reason}. </b>}
        {facts.filter(Boolean).join(" ")}
      </Text>
    </Stack>
  );
}

function Shares({ standing }: { standing: Standing }) {
  const { accounts, heaviest, jobs, half_life_seconds, unknown, problem } = standing;
  if (problem) return <Warning what={problem} />;
  const rules = [
    "The target is the part of the cluster that is meant for an account; use is its part of what was used lately.",
    ...(half_life_seconds === null ? [] : [`Past use counts half as much after ${span(half_life_seconds)}.`]),
    "Use counts what you ask for, so asking for less raises your priority.",
  ];
  return (
    <>
      {accounts.length === 0 ? (
        <Text c="dimmed">It shows no share of yours.</Text>
      ) : (
        <OwnAccounts accounts={accounts} />
      )}
      <Notes notes={accounts.length > 0 ? [...rules, ...unknown] : unknown} />
      {heaviest.length > 0 && <HeaviestGroups groups={heaviest} />}
      {jobs.length > 0 && <Subheading>Your waiting jobs</Subheading>}
      {jobs.map((job) => (
        <Waiter key={job.id} job={job} />
      ))}
    </>
  );
}

function ShareCard({ cluster }: { cluster: string }) {
  const answer = useAnswer<[Standing]>(addressOf("/api/share", { on: cluster }), { every: 120_000 });
  return (
    <Card title={`Your share of ${cluster}`}>
      <Answered answer={answer} from={cluster}>
        {([standing]) => <Shares standing={standing} />}
      </Answered>
    </Card>
  );
}

export function SharePage({ clusters }: { clusters: string[] }) {
  const shared = useChosenClusters(clusters).filter((cluster) => cluster !== "local");
  return (
    <Page
      title="Fair share"
      about="Groups that have used less than their share start sooner."
      controls={<ClusterChoice clusters={clusters} />}
    >
      {shared.map((cluster) => (
        <ShareCard key={cluster} cluster={cluster} />
      ))}
      <AddClusterCard clusters={clusters} />
    </Page>
  );
}
