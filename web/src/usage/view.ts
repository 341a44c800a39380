// What the usage page shows, as its address holds it, and where a step down or up leads.
import type { Figures, UsageRow } from "../api/usage";
import { addressOf, type Changes } from "../text/address";
import { amount, compact, type Format, span } from "../text/format";
import { periodOf } from "./periods";

const FILTERS = ["faculty", "department", "group", "user", "account", "queue", "cluster", "size"];
const NEEDING_MAP = ["faculty", "department"];
const BELOW: Record<string, string> = {
  faculty: "department",
  department: "group",
  group: "user",
  user: "queue",
};

export interface Measure {
  key: string;
  label: string;
  of: (row: UsageRow) => number | null;
  format: Format;
  /** For an axis. */
  brief: Format;
}

export const MEASURES: [Measure, ...Measure[]] = [
  { key: "core_hours", label: "Core-hours", of: (row) => row.core_hours, format: amount, brief: compact },
  { key: "gpu_hours", label: "GPU-hours", of: (row) => row.gpu_hours, format: amount, brief: compact },
  { key: "jobs", label: "Jobs", of: (row) => row.jobs, format: amount, brief: compact },
  { key: "users", label: "Users", of: (row) => row.users, format: amount, brief: compact },
  { key: "wait", label: "Median wait", of: (row) => row.median_wait_seconds, format: span, brief: span },
];

/** A job may run through a period in which none ends. */
export function isIdle({ jobs, wall_seconds }: Figures): boolean {
  return jobs === 0 && wall_seconds === 0;
}

export function measureIn(query: URLSearchParams): Measure {
  return MEASURES.find(({ key }) => key === query.get("measure")) ?? MEASURES[0];
}

export function groupingsFor(hasMap: boolean): string[] {
  return [...FILTERS.filter((key) => hasMap || !NEEDING_MAP.includes(key)), "month", "day"];
}

export function groupingIn(query: URLSearchParams, hasMap: boolean): string {
  return groupingsFor(hasMap).find((key) => key === query.get("by")) ?? (hasMap ? "faculty" : "group");
}

/** In the order in which they were drilled into. */
export function filtersIn(query: URLSearchParams): [string, string][] {
  return [...query].filter(([name]) => FILTERS.includes(name));
}

export function requestFor(query: URLSearchParams, by: string, route = "/api/usage"): string {
  return addressOf(
    route,
    { by, from: query.get("from"), to: query.get("to") },
    new URLSearchParams(filtersIn(query)),
  );
}

/** What choosing a row changes, if there is anything below it. */
export function stepInto(query: URLSearchParams, by: string, key: string): Changes | null {
  if (by === "month" || by === "day") {
    const period = periodOf(key);
    return period && { ...period, by: by === "month" ? "day" : "user" };
  }
  if (!FILTERS.includes(by)) return null;
  const below = [BELOW[by], "user", "queue"].find((next) => next && next !== by && !query.has(next));
  return { [by]: key, by: below ?? "month" };
}

/** What going back to the first `count` filters changes. */
export function stepBackTo(query: URLSearchParams, count: number): Changes {
  const dropped = filtersIn(query).slice(count);
  return { ...Object.fromEntries(dropped.map(([name]) => [name, null])), by: dropped[0]?.[0] ?? null };
}
