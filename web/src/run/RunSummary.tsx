import { Anchor, Stack, Text } from "@mantine/core";
import { Link } from "wouter";
import type { Run } from "../api/runs";
import { addressOf } from "../text/address";
import { amount, hours, span } from "../text/format";
import { TaskBar } from "../ui/Bar";
import { Figure } from "../ui/Page";

const CONDITIONS = { success: "After the success of", any: "After the end of", each: "After each task of" };

function Parents({ run }: { run: Run }) {
  return (
    <Text c="dimmed" className="name">
      {run.after.map(({ id, name, kind }, index) => (
        <span key={index}>
          {CONDITIONS[kind]}{" "}
          {id === null ? (
            name
          ) : (
            <Anchor component={Link} href={`/runs/${id}`} underline="always">
              {name}
            </Anchor>
          )}
          .{" "}
        </span>
      ))}
      <Anchor
        component={Link}
        href={addressOf("/graph", { on: run.cluster, run: run.id })}
        underline="always"
      >
        See the graph
      </Anchor>
    </Text>
  );
}

export function RunSummary({ run }: { run: Run }) {
  const { tasks } = run;
  return (
    <Stack component="section" aria-label="Progress" className="card" gap="sm">
      <dl className="figures">
        <Figure label="Done" value={amount(tasks.done)} note={`of ${amount(tasks.total)}`} />
        <Figure label="Failed" value={amount(tasks.failed)} />
        <Figure label="Running" value={amount(tasks.running)} />
        {tasks.cancelled > 0 ? (
          <Figure label="Cancelled" value={amount(tasks.cancelled)} />
        ) : (
          <Figure label="Waiting" value={amount(tasks.waiting)} />
        )}
        <Figure
          label="Elapsed"
          value={span(run.elapsed_seconds)}
          note={run.seconds_left !== null && `about ${span(Math.ceil(run.seconds_left))} left`}
        />
        <Figure
          label="Core-hours billed"
          value={hours(run.billed_core_hours)}
          note={!run.over && "for jobs that have ended"}
        />
      </dl>
      <TaskBar counts={tasks} height={10} />
      {run.waiting_reason && !run.over && <Text c="dimmed">Waiting: {run.waiting_reason}</Text>}
      {run.after.length > 0 && <Parents run={run} />}
    </Stack>
  );
}
