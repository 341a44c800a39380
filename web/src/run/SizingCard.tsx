import { Code, SimpleGrid, Stack, Text } from "@mantine/core";
import { useMemo } from "react";
import type { Distribution, Report, Run, Sizing } from "../api/runs";
import { Chart, type ChartOption } from "../charts/Chart";
import { positiveInteger } from "../text/address";
import { amount, counted, type Format, hours, listed, parameters, percent, size, span } from "../text/format";
import { Answered } from "../ui/Answered";
import { Meter } from "../ui/Bar";
import { Card, Figure, Notes, Subheading } from "../ui/Page";
import { TaskLink } from "./TaskLink";
import { useRunPart } from "./useRunPart";

interface Resource {
  name: string;
  asked: number | null;
  used: Distribution;
  format: Format;
}

function Histogram({ name, used: { bins }, format }: Resource) {
  const option = useMemo<ChartOption>(
    () => ({
      xAxis: { type: "category", data: bins.map((bin) => format(bin.from)) },
      yAxis: { type: "value", minInterval: 1, splitNumber: 2 },
      series: [
        {
          type: "bar",
          barCategoryGap: "8%",
          barMaxWidth: 60,
          data: bins.map((bin) => bin.count || null),
          barMinHeight: 2,
        },
      ],
    }),
    [bins, format],
  );
  const lines = bins.map(
    ({ from, to, count }) => `${format(from)} to ${format(to)}: ${counted(count, "task")}`,
  );
  return (
    <Chart
      label={`${name} of the tasks. ${lines.join("; ")}`}
      height={120}
      option={option}
      describe={(bin) => lines.slice(bin, bin + 1)}
    />
  );
}

function Comparison(resource: Resource) {
  const { name, asked, used, format } = resource;
  const part = asked === null ? null : used.most / asked;
  return (
    <Stack gap={8} role="group" aria-label={name} miw={0}>
      <Subheading>{name}</Subheading>
      <SimpleGrid component="dl" cols={3} m={0} spacing="xs">
        <Figure label="Asked" value={asked === null ? "no limit" : format(asked)} />
        <Figure
          label="Most used"
          value={format(used.most)}
          note={part !== null && `${percent(part)} of that`}
        />
        <Figure label="Median" value={format(used.median)} />
      </SimpleGrid>
      {part !== null && <Meter part={part} label={`At most ${percent(part)} of what was asked`} />}
      {used.count > 1 && <Histogram {...resource} />}
      {used.outliers.map(({ label, value, params }) => {
        const task = positiveInteger(label.replace("task ", ""));
        return (
          <Text key={label} size="xs" c="dimmed" className="name" lh={1.2}>
            {task ? <TaskLink task={task}>{label}</TaskLink> : label} used{" "}
            {listed(format(value), parameters(params))}
          </Text>
        );
      })}
    </Stack>
  );
}

function optionsFor({ mem_bytes, time_seconds, cpus }: Sizing): string {
  const options = [
    mem_bytes && `--mem ${size(mem_bytes)}`,
    time_seconds && `--time ${span(time_seconds)}`,
    cpus && `--cpus ${cpus}`,
  ];
  // A thousands separator would not be understood on the command line.
  return options.filter(Boolean).join(" ").replaceAll(",", "");
}

function Account({ report }: { report: Report }) {
  const { asked, mem_bytes, seconds, cpus, wait_seconds, core_hours } = report;
  if (!mem_bytes && !seconds)
    return <Text c="dimmed">There is nothing to compare until a task has succeeded.</Text>;
  const next = optionsFor(report.next);
  return (
    <>
      <SimpleGrid cols={{ base: 1, md: 3 }} spacing={32}>
        {mem_bytes && <Comparison name="Memory" asked={asked.mem_bytes} used={mem_bytes} format={size} />}
        {seconds && <Comparison name="Time" asked={asked.time_seconds} used={seconds} format={span} />}
        {cpus && <Comparison name="Cores" asked={asked.cpus} used={cpus} format={amount} />}
      </SimpleGrid>
      <Text mt="xs">
        {core_hours.used !== null &&
          `The tasks used ${hours(core_hours.used)} of the ${hours(core_hours.billed)} core-hours that the jobs have held. `}
        {wait_seconds && `The median wait in the queue was ${span(wait_seconds.median)}. `}
        {next && (
          <>
            Next time, ask for{" "}
            <Code fz="sm" display="inline-block">
              {next}
            </Code>
          </>
        )}
      </Text>
      <Notes notes={report.notes} />
    </>
  );
}

export function SizingCard({ run }: { run: Run }) {
  // This one reads every task's result, so it is asked for least often.
  const answer = useRunPart<Report>(run, "report", 10_000);
  return (
    <Card title="Asked against used" about="For one task">
      <Answered answer={answer} from={run.cluster}>
        {(report) => <Account report={report} />}
      </Answered>
    </Card>
  );
}
