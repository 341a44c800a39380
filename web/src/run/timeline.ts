// The chart of workers: a row for each, with its wait in the queue and then its work.
import type { BarSeriesOption } from "echarts/charts";
import type { Worker, Workers } from "../api/runs";
import type { ChartOption } from "../charts/Chart";
import { DECALS, timeStep } from "../charts/chartTheme";
import { span } from "../text/format";
import type { Fill } from "../ui/Bar";
import { INTERRUPTED, lookOf, LOOKS } from "../ui/states";

const QUEUED: Fill = { ...LOOKS.waiting, label: "In the queue" };
const WORK = [
  { look: LOOKS.running, label: "Running" },
  { look: LOOKS.done, label: "Completed" },
  { look: LOOKS.failed, label: "Died" },
  { look: INTERRUPTED, label: "Requeued or preempted" },
  { look: LOOKS.cancelled, label: "Stopped" },
];
export const TIMELINE_FILLS: Fill[] = [QUEUED, ...WORK.map(({ look, label }) => ({ ...look, label }))];

export function waitOf(worker: Worker, now: number): number {
  return Math.max((worker.started ?? worker.ended ?? now) - worker.submitted, 0);
}

export function workOf(worker: Worker, now: number): number | null {
  return worker.started === null ? null : Math.max((worker.ended ?? now) - worker.started, 0);
}

// More rows than this would be under two pixels each, and would paint over one another.
const MOST_ROWS = 180;

function evenSample(workers: Worker[], most: number): Worker[] {
  const step = Math.ceil(workers.length / most);
  return workers.filter((_, index) => index % step === 0);
}

/** All of them, or else a sample in which those that died have up to half of the rows. */
export function workersToDraw(workers: Worker[]): Worker[] {
  if (workers.length <= MOST_ROWS) return workers;
  const hasDied = (worker: Worker) => lookOf(worker.state) === LOOKS.failed;
  const died = evenSample(workers.filter(hasDied), MOST_ROWS / 2);
  const others = evenSample(
    workers.filter((worker) => !hasDied(worker)),
    MOST_ROWS - died.length,
  );
  const drawn = new Set([...died, ...others]);
  return workers.filter((worker) => drawn.has(worker));
}

export function timelineOf({ workers, now }: Workers): ChartOption {
  const origin = Math.min(...workers.map((worker) => worker.submitted));
  const length = Math.max(...workers.map((worker) => (worker.ended ?? now) - origin), 0.001);
  const layer = (
    { colour, pattern }: Omit<Fill, "label">,
    seconds: (worker: Worker) => number | null,
  ): BarSeriesOption => ({
    type: "bar",
    stack: "worker",
    barMaxWidth: 16,
    barCategoryGap: workers.length > 60 ? 0 : "25%",
    silent: true,
    itemStyle: { color: colour, decal: pattern && DECALS[pattern] },
    data: workers.flatMap((worker, row) => {
      const value = seconds(worker);
      return value === null ? [] : [[value, row]];
    }),
  });
  return {
    xAxis: {
      type: "value",
      max: length,
      interval: timeStep(length, 10),
      axisLabel: { formatter: (seconds: number) => span(seconds), showMaxLabel: length < 1 },
    },
    yAxis: { type: "category", inverse: true, data: workers.map((worker) => worker.job) },
    series: [
      layer({ colour: "transparent" }, (worker) => worker.submitted - origin),
      layer(QUEUED, (worker) => waitOf(worker, now)),
      ...WORK.map(({ look }) => ({
        ...layer(look, (worker) => (lookOf(worker.state) === look ? workOf(worker, now) : null)),
        barMinHeight: 2,
      })),
    ],
  };
}
