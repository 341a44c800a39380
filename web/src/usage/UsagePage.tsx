import { Anchor, Breadcrumbs, Group, NativeSelect, Text } from "@mantine/core";
import { useState } from "react";
import { Link } from "wouter";
import { useAnswer } from "../api/answers";
import type { Figures, Usage } from "../api/usage";
import { useAddress } from "../text/address";
import { amount, percent, span } from "../text/format";
import { Answered } from "../ui/Answered";
import { Figure, FirstStep, Page } from "../ui/Page";
import { BreakdownCard } from "./BreakdownCard";
import { PeriodPicker } from "./PeriodPicker";
import { TrendCard } from "./TrendCard";
import { filtersIn, isIdle, measureIn, MEASURES, requestFor, stepBackTo } from "./view";

function Trail() {
  const { query, hrefWith } = useAddress();
  const steps = ["Everyone", ...filtersIn(query).map(([name, value]) => `${value} (${name})`)];
  return (
    <nav aria-label="Selection">
      <Breadcrumbs
        separator="›"
        separatorMargin={8}
        styles={{ breadcrumb: { whiteSpace: "normal", lineHeight: 1.5 } }}
      >
        {steps.map((step, count) =>
          count === steps.length - 1 ? (
            <Text key={count} span inherit aria-current="location">
              {step}
            </Text>
          ) : (
            <Anchor key={count} component={Link} href={hrefWith(stepBackTo(query, count))}>
              {step}
            </Anchor>
          ),
        )}
      </Breadcrumbs>
    </nav>
  );
}

function Totals({ total }: { total: Figures }) {
  return (
    <dl className="card figures" aria-label="Totals">
      <Figure label="Core-hours" value={amount(total.core_hours)} />
      {total.gpu_hours > 0 && <Figure label="GPU-hours" value={amount(total.gpu_hours)} />}
      <Figure
        label="Jobs"
        value={amount(total.jobs)}
        note={total.failed > 0 && `${percent(total.failed / total.jobs)} failed`}
      />
      <Figure label="Users" value={amount(total.users)} />
      <Figure label="Median wait" value={span(total.median_wait_seconds)} />
      <Figure label="CPU efficiency" value={percent(total.cpu_efficiency)} note="of the cores held" />
      <Figure
        label="Memory efficiency"
        value={percent(total.memory_efficiency)}
        note="of the memory asked for"
      />
    </dl>
  );
}

function NothingImported({ clusters }: { clusters: string[] }) {
  const cluster = clusters.find((name) => name !== "local") ?? "CLUSTER";
  return (
    <div className="card">
      <FirstStep
        title="No accounting logs yet"
        commands={[`ferry usage import --on ${cluster}`, "ferry usage import FILE"]}
      >
        Import a cluster’s own records, or a log from Slurm, PBS, Grid Engine or LSF. Then come back here.
      </FirstStep>
    </div>
  );
}

function isEmpty(usage: Usage, query: URLSearchParams): boolean {
  return usage.first_day === null && usage.total.jobs === 0 && filtersIn(query).length === 0;
}

export function UsagePage({ clusters }: { clusters: string[] }) {
  const { query, change } = useAddress();
  // Any grouping also tells the totals, the span of the logs, and whether there is a map.
  const answer = useAnswer<Usage>(requestFor(query, "month"), { keepLast: true, every: 60_000 });
  // The picker outlives an answer that is an error, so that a wrong date can be put right.
  const [known, setKnown] = useState(answer.data);
  if (answer.data && answer.data !== known) setKnown(answer.data);

  const controls = known && !isEmpty(known, query) && (
    <Group gap="xs">
      {known.first_day && known.last_day && (
        <PeriodPicker firstDay={known.first_day} lastDay={known.last_day} />
      )}
      <NativeSelect
        label="Measure"
        data={MEASURES.map(({ key, label }) => ({ value: key, label }))}
        value={measureIn(query).key}
        onChange={(event) => change({ measure: event.currentTarget.value })}
      />
    </Group>
  );
  return (
    <Page title="Usage" about={<Trail />} controls={controls}>
      <Answered answer={answer} from="the accounting records">
        {(months) =>
          isEmpty(months, query) ? (
            <NothingImported clusters={clusters} />
          ) : (
            <>
              <Totals total={months.total} />
              {!isIdle(months.total) && months.first_day && <TrendCard months={months} />}
              <BreakdownCard hasMap={months.has_map} />
            </>
          )
        }
      </Answered>
      {answer.problem && !known && (
        <Anchor component={Link} href="/usage">
          Show all usage
        </Anchor>
      )}
    </Page>
  );
}
