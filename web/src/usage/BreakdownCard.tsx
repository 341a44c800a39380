import { Anchor, Code, Group, NativeSelect, Text } from "@mantine/core";
import { Link } from "wouter";
import { useAnswer } from "../api/answers";
import type { Usage, UsageRow } from "../api/usage";
import { useAddress } from "../text/address";
import { amount, capitalized, percent, span } from "../text/format";
import { Answered } from "../ui/Answered";
import { Meter } from "../ui/Bar";
import { type Column, DataTable } from "../ui/DataTable";
import { Card } from "../ui/Page";
import { Export } from "./Export";
import { groupingIn, groupingsFor, isIdle, measureIn, requestFor, stepInto } from "./view";

const IN_OWN_ORDER = ["size", "month", "day"];

function Breakdown({ usage: { by, rows, total } }: { usage: Usage }) {
  const { query, hrefWith } = useAddress();
  if (isIdle(total))
    return <Text c="dimmed">No job matches. Choose a longer period, or a wider selection.</Text>;

  const measure = measureIn(query);
  const valueOf = (row: UsageRow) => measure.of(row) ?? 0;
  const largest = rows.reduce((most, row) => Math.max(most, valueOf(row)), 0) || 1;
  const name = ({ key }: UsageRow) => {
    const step = stepInto(query, by, key);
    return step ? (
      <Anchor component={Link} href={hrefWith(step)} fw={600}>
        {key}
      </Anchor>
    ) : (
      key
    );
  };
  const figures: Column<UsageRow>[] = [
    { title: "Core-hours", cell: (row) => amount(row.core_hours) },
    {
      title: "Share",
      cell: (row) => percent(total.core_hours > 0 ? row.core_hours / total.core_hours : null),
    },
    ...(total.gpu_hours > 0 ? [{ title: "GPU-hours", cell: (row: UsageRow) => amount(row.gpu_hours) }] : []),
    { title: "Jobs", cell: (row) => amount(row.jobs) },
    { title: "Users", cell: (row) => amount(row.users) },
    { title: "Median wait", cell: (row) => span(row.median_wait_seconds) },
    { title: "CPU efficiency", cell: (row) => percent(row.cpu_efficiency) },
  ];
  const columns: Column<UsageRow>[] = [
    { title: by === "size" ? "Cores a job" : capitalized(by), cell: name },
    {
      title: `${measure.label}, compared`,
      cell: (row) => <Meter part={valueOf(row) / largest} label={measure.format(measure.of(row))} />,
      width: "28%",
      isDetail: true,
    },
    ...figures.map((column) => ({
      ...column,
      isNumber: true,
      isDetail: ![measure.label, "Share"].includes(column.title),
    })),
  ];
  const ordered = IN_OWN_ORDER.includes(by) ? rows : [...rows].sort((a, b) => valueOf(b) - valueOf(a));
  return (
    <DataTable
      label={`Usage by ${by}`}
      columns={columns}
      rows={ordered}
      keyOf={(row) => row.key}
      atFirst={15}
    />
  );
}

export function BreakdownCard({ hasMap }: { hasMap: boolean }) {
  const { query, change } = useAddress();
  const by = groupingIn(query, hasMap);
  const answer = useAnswer<Usage>(requestFor(query, by), { keepLast: true, every: 60_000 });
  const controls = (
    <Group gap="xs">
      <NativeSelect
        size="xs"
        aria-label="Group by"
        data={groupingsFor(hasMap).map((key) => ({ value: key, label: `By ${key}` }))}
        value={by}
        onChange={(event) => change({ by: event.currentTarget.value })}
      />
      <Export by={by} />
    </Group>
  );
  return (
    <Card title={`By ${answer.data?.by ?? by}`} about="Choose a row to look inside it" controls={controls}>
      <Answered answer={answer} from="the accounting records">
        {(usage) => <Breakdown usage={usage} />}
      </Answered>
      {!hasMap && (
        <Text size="xs" c="dimmed">
          To see faculties and departments, start <Code>ferry web --map FILE</Code> with a CSV file that has
          the columns department and faculty, and one of user, group and account.
        </Text>
      )}
    </Card>
  );
}
