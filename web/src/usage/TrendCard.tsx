import { Group, SegmentedControl } from "@mantine/core";
import { useMemo } from "react";
import { useAnswer } from "../api/answers";
import type { Usage, UsageRow } from "../api/usage";
import { Chart, type ChartOption } from "../charts/Chart";
import { timeStep } from "../charts/chartTheme";
import { useAddress } from "../text/address";
import { amount, counted, span } from "../text/format";
import { Answered } from "../ui/Answered";
import { Card } from "../ui/Page";
import { Export } from "./Export";
import { periodOf } from "./periods";
import { type Measure, measureIn, requestFor } from "./view";

const CHART_ID = "trend";
const MOST_MONTHS_BY_DAY = 7;

function optionFor(rows: UsageRow[], measure: Measure): ChartOption {
  const values = rows.map(measure.of);
  const largest = values.reduce<number>((most, value) => Math.max(most, value ?? 0), 0);
  return {
    grid: { top: 30 },
    xAxis: { type: "category", data: rows.map((row) => row.key) },
    yAxis: {
      type: "value",
      name: measure.label,
      nameTextStyle: { align: "left" },
      interval: measure.format === span ? timeStep(largest, 5) : undefined,
      axisLabel: {
        formatter: (value: number) => measure.brief(value),
        showMaxLabel: measure.format !== span,
      },
    },
    series: [
      {
        type: "bar",
        data: values,
        barMaxWidth: 56,
        barCategoryGap: "22%",
        itemStyle: { borderRadius: [2, 2, 0, 0] },
      },
    ],
  };
}

function Trend({ usage: { rows, by }, measure }: { usage: Usage; measure: Measure }) {
  const { change } = useAddress();
  const option = useMemo(() => optionFor(rows, measure), [rows, measure]);
  const describe = (index: number) => {
    const row = rows[index];
    if (!row) return [];
    return [
      row.key,
      `${measure.label}: ${measure.format(measure.of(row))}`,
      `${counted(row.jobs, "job")} of ${counted(row.users, "user")}`,
      `Cores in use, on average: ${amount(row.cores_in_use ?? null)}`,
    ];
  };
  const narrowTo = (index: number) => change({ ...periodOf(rows[index]?.key ?? ""), step: null });
  const label = `${measure.label} by ${by}. Group the table below by ${by} for the figures.`;
  return (
    <Chart id={CHART_ID} label={label} height={230} option={option} describe={describe} onPick={narrowTo} />
  );
}

export function TrendCard({ months }: { months: Usage }) {
  const { query, change } = useAddress();
  const measure = measureIn(query);
  const fitting = months.rows.length > MOST_MONTHS_BY_DAY ? "month" : "day";
  const step = ["day", "month"].find((each) => each === query.get("step")) ?? fitting;
  const answer = useAnswer<Usage>(requestFor(query, step), { keepLast: true, every: 60_000 });
  const controls = (
    <Group gap="xs">
      <SegmentedControl
        size="xs"
        aria-label="Step"
        data={[
          { value: "day", label: "Days" },
          { value: "month", label: "Months" },
        ]}
        value={step}
        onChange={(value) => change({ step: value })}
      />
      <Export by={step} chart={CHART_ID} />
    </Group>
  );
  return (
    <Card title="Over time" about={`In the time zone ${months.timezone}`} controls={controls}>
      <Answered answer={answer} from="the accounting records">
        {(usage) => <Trend usage={usage} measure={measure} />}
      </Answered>
    </Card>
  );
}
