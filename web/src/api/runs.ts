// What the server says of runs. Times are Unix seconds.

export const TASK_STATES = ["done", "failed", "running", "cancelled", "waiting"] as const;
export type TaskState = (typeof TASK_STATES)[number];
export type TaskCounts = Record<TaskState, number>;

export interface Run {
  id: number;
  name: string;
  cluster: string;
  state: TaskState;
  tasks: TaskCounts & { total: number };
  jobs: { id: string; state: string; role: string }[];
  waiting_reason: string | null;
  stopped: string | null;
  billed_core_hours: number;
  stale: boolean;
  seen_seconds_ago: number | null;
  problem: string | null;
  purged: boolean;
  created: number;
  elapsed_seconds: number;
  seconds_left: number | null;
  over: boolean;
  after: { id: number | null; name: string; kind: "success" | "any" | "each" }[];
}

/** Each list is flat pairs: skip so many tasks, and then so many have this state. */
export interface TaskMap {
  total: number;
  rest: "waiting" | "cancelled";
  done: number[];
  failed: number[];
  running: number[];
}

export interface Worker {
  job: string;
  host: string | null;
  state: string;
  submitted: number;
  started: number | null;
  ended: number | null;
  slots: number;
  done: number;
  failed: number;
}

export interface Workers {
  now: number;
  workers: Worker[];
}

export interface Sizing {
  mem_bytes: number | null;
  time_seconds: number | null;
  cpus: number | null;
}

export interface Distribution {
  count: number;
  least: number;
  median: number;
  most: number;
  bins: { from: number; to: number; count: number }[];
  outliers: { label: string; value: number; params: Record<string, string> }[];
}

export interface Report {
  asked: Sizing;
  next: Sizing;
  mem_bytes: Distribution | null;
  seconds: Distribution | null;
  cpus: Distribution | null;
  wait_seconds: Distribution | null;
  core_hours: { billed: number; used: number | null; wasted: number | null };
  notes: string[];
}

export interface FailureGroup {
  count: number;
  tasks: string;
  first: number;
  params: string;
  reason: string;
  exit_code: number | null;
  last_errors: string[];
}

export interface Failures {
  groups: FailureGroup[];
  unexamined: number;
  advice: { what: string; next: string }[];
}

export interface Task {
  task: number;
  params: Record<string, string>;
  state: TaskState;
  reason: string | null;
  exit_code: number | null;
  attempts: number;
  seconds: number | null;
  max_rss_bytes: number | null;
  host: string | null;
}

export type Stream = "output" | "errors";

export interface LogNews {
  task: Task;
  attempt: number;
  from: number;
  skipped: number;
  pieces: { stream: Stream; base64: string }[];
}
