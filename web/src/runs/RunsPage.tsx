import { Button, Group, SegmentedControl, Skeleton, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { useAnswers } from "../api/answers";
import type { Run } from "../api/runs";
import { addressOf, positiveInteger, useAddress } from "../text/address";
import { amount, counted } from "../text/format";
import { Notice } from "../ui/Answered";
import { ClusterChoice, useChosenClusters } from "../ui/ClusterChoice";
import { FirstStep, Page } from "../ui/Page";
import { RunTable } from "./RunTable";

const AT_FIRST = 30;

const SELECTIONS = [
  { value: "all", label: "All", has: () => true },
  { value: "live", label: "Live", has: (run: Run) => !run.over },
  { value: "failed", label: "Failed", has: (run: Run) => run.state === "failed" || run.tasks.failed > 0 },
  { value: "done", label: "Done", has: (run: Run) => run.state === "done" },
] as const;

function summaryOf(runs: Run[]): string {
  const live = runs.filter((run) => !run.over);
  if (live.length === 0) return "Nothing is running now.";
  const sum = (state: "running" | "waiting") => live.reduce((total, run) => total + run.tasks[state], 0);
  return `${counted(live.length, "live run")}, with ${counted(sum("running"), "task")} running and ${amount(sum("waiting"))} waiting.`;
}

export function RunsPage({ machines }: { machines: string[] }) {
  const { query, change, amend } = useAddress();
  const limit = positiveInteger(query.get("limit")) ?? AT_FIRST;
  const search = query.get("name") ?? "";
  const selection = SELECTIONS.find(({ value }) => value === query.get("show")) ?? SELECTIONS[0];

  const asked = useChosenClusters(machines);
  const answers = useAnswers<Run[]>(
    asked.map((on) => addressOf("/api/runs", { on, limit })),
    { every: 2000 },
  );
  // What was shown stays while a longer list is on its way.
  const [held, setHeld] = useState(new Map<string | undefined, Run[] | undefined>());
  const showOlder = () => {
    setHeld(new Map(answers.map(({ data }, index) => [asked[index], data])));
    amend({ limit: 2 * limit });
  };
  const runs = answers
    .flatMap(({ data }, index) => data ?? held.get(asked[index]) ?? [])
    .sort((a, b) => b.created - a.created || b.id - a.id);
  const shown = runs.filter(
    (run) => selection.has(run) && run.name.toLowerCase().includes(search.toLowerCase()),
  );
  const isAwaited = runs.length === 0 && answers.some(({ data, problem }) => !data && !problem);

  const controls = (
    <Group gap="xs">
      <TextInput
        type="search"
        aria-label="Find by name"
        placeholder="Find by name"
        value={search}
        onChange={(event) => amend({ name: event.currentTarget.value })}
      />
      <ClusterChoice clusters={machines} />
      <SegmentedControl
        aria-label="Which runs"
        data={SELECTIONS.map(({ value, label }) => ({ value, label }))}
        value={selection.value}
        onChange={(show) => change({ show })}
      />
    </Group>
  );
  return (
    <Page title="Runs" about={runs.length > 0 && summaryOf(runs)} controls={controls}>
      <Stack className="card" gap="sm">
        {runs.length > 0 && <RunTable runs={shown} />}
        {runs.length > 0 && shown.length === 0 && (
          <Text c="dimmed" ta="center">
            None of these {amount(runs.length)} runs matches.
          </Text>
        )}
        {isAwaited && <Skeleton height={96} aria-busy />}
        {runs.length === 0 && !isAwaited && answers.some(({ data }) => data) && (
          <FirstStep
            title="No runs yet"
            commands={["ferry run analysis.R", "ferry run climate.R --each year=1980..2017"]}
          >
            In a terminal, go to the folder of your script, and run it once or for many values. It will appear
            here at once.
          </FirstStep>
        )}
        {answers.some(({ data }) => data?.length === limit) && (
          <Button variant="default" size="xs" mx="auto" onClick={showOlder}>
            Show older runs
          </Button>
        )}
        {answers.map((answer, index) => (
          <Notice key={asked[index]} answer={answer} from={asked[index] ?? ""} named />
        ))}
      </Stack>
    </Page>
  );
}
