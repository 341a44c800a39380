// What the server says of clusters. docs/capacity.md gives the meanings.

export interface Site {
  version: string;
  /** Where runs are kept. */
  machines: string[];
  /** What has a queue. */
  clusters: string[];
}

export interface Occupancy {
  allocated: number;
  idle: number;
  other: number;
  total: number;
}

interface Stock {
  name: string;
  cpus: Occupancy;
  gpus: Occupancy;
  nodes: Occupancy;
  node_cpus: number;
  node_memory_bytes: number | null;
  waiting_jobs: number;
  waiting_cpus: number;
}

export interface QueueStock extends Stock {
  default: boolean;
  closed: boolean;
  max_seconds: number | null;
  max_cpus: number | null;
  max_memory_bytes: number | null;
}

export interface Capacity extends Stock {
  queues: QueueStock[];
  unknown: string[];
  problem: string | null;
}

export interface Job {
  id: string;
  user: string;
  account: string | null;
  queue: string;
  state: "waiting" | "held" | "running";
  count: number;
  cpus: number;
  gpus: number;
  mem_bytes: number | null;
  time_seconds: number | null;
  elapsed_seconds: number | null;
  starts_in_seconds: number | null;
  reason: string | null;
}

export interface Queue {
  user: string;
  total: number;
  jobs: Job[];
}

export interface Share {
  name: string;
  target: number | null;
  use: number | null;
  priority: number | null;
}

export interface WaitingJob {
  id: string;
  reason: string | null;
  ahead: number | null;
  starts_in_seconds: number | null;
  details: string[];
  backfill: string;
}

export interface Standing {
  accounts: (Share & { meaning: string | null })[];
  half_life_seconds: number | null;
  heaviest: (Share & { running_cpus: number })[];
  jobs: WaitingJob[];
  unknown: string[];
  problem: string | null;
}
