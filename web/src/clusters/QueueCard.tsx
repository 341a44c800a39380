import { Checkbox, Group, Text, TextInput } from "@mantine/core";
import { useAnswer } from "../api/answers";
import type { Job, Queue } from "../api/clusters";
import { addressOf, useAddress } from "../text/address";
import { amount, counted, listed, size, span } from "../text/format";
import { Answered } from "../ui/Answered";
import { type Column, DataTable } from "../ui/DataTable";
import { Card, Notes } from "../ui/Page";
import { State } from "../ui/State";

function requestOf({ cpus, gpus, mem_bytes, time_seconds }: Job): string {
  return listed(
    counted(cpus, "core"),
    gpus > 0 && counted(gpus, "GPU"),
    mem_bytes !== null && size(mem_bytes),
    time_seconds !== null && span(time_seconds),
  );
}

function newsOf({ state, elapsed_seconds, starts_in_seconds, reason }: Job): string {
  if (state === "running") return elapsed_seconds === null ? "" : `for ${span(elapsed_seconds)}`;
  return listed(reason, starts_in_seconds !== null && `expected to start in ${span(starts_in_seconds)}`);
}

function columnsFor(user: string): Column<Job>[] {
  return [
    { title: "Job", cell: (job) => listed(job.id, job.count > 1 && counted(job.count, "job")) },
    { title: "User", cell: (job) => (job.user === user ? <b>{job.user} (you)</b> : job.user) },
    { title: "Account", cell: (job) => job.account, isDetail: true },
    { title: "Queue", cell: (job) => job.queue, isDetail: true },
    { title: "Asks for", cell: requestOf, isDetail: true },
    {
      title: "State",
      cell: (job) => (
        <>
          <State state={job.state} />
          <Text size="xs" c="dimmed" className="narrow-only">
            {newsOf(job)}
          </Text>
        </>
      ),
    },
    { title: "Details", cell: newsOf, width: "30%", isDetail: true },
  ];
}

function Jobs({ queue, search, isMine }: { queue: Queue; search: string; isMine: boolean }) {
  if (queue.jobs.length === 0) return <Text c="dimmed">Nothing runs or waits here.</Text>;
  const words = (job: Job) => listed(job.id, job.user, job.account, job.queue, job.state).toLowerCase();
  const jobs = queue.jobs.filter(
    (job) => (!isMine || job.user === queue.user) && words(job).includes(search.toLowerCase()),
  );
  return (
    <>
      {jobs.length === 0 ? (
        <Text c="dimmed">No job matches.</Text>
      ) : (
        <DataTable
          label="Jobs"
          columns={columnsFor(queue.user)}
          rows={jobs}
          keyOf={(_, row) => row}
          atFirst={12}
        />
      )}
      {queue.total > queue.jobs.length && (
        <Notes
          notes={[
            `Only the first ${amount(queue.jobs.length)} of ${amount(queue.total)} are listed, with yours first.`,
          ]}
        />
      )}
    </>
  );
}

export function QueueCard({ cluster }: { cluster: string }) {
  const answer = useAnswer<Queue>(addressOf("/api/queue", { on: cluster }), { every: 30_000 });
  const { query, change, amend } = useAddress();
  const search = query.get("find") ?? "";
  const isMine = query.has("mine");
  const controls = (
    <Group gap="sm">
      <Checkbox
        label="Only mine"
        radius="sm"
        checked={isMine}
        onChange={() => change({ mine: isMine ? null : 1 })}
      />
      <TextInput
        type="search"
        size="xs"
        aria-label="Find a job"
        placeholder="Job, user, account or queue"
        w={190}
        value={search}
        onChange={(event) => amend({ find: event.currentTarget.value })}
      />
    </Group>
  );
  return (
    <Card title={`Queue of ${cluster}`} controls={Boolean(answer.data?.total) && controls}>
      <Answered answer={answer} from={cluster}>
        {(queue) => <Jobs queue={queue} search={search} isMine={isMine} />}
      </Answered>
    </Card>
  );
}
