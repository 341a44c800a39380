// Statistics of imported accounting logs. Days are YYYY-MM-DD.

export interface Figures {
  jobs: number;
  users: number;
  wall_seconds: number;
  core_hours: number;
  gpu_hours: number;
  median_wait_seconds: number | null;
  failed: number;
  /** From 0 to 1. */
  cpu_efficiency: number | null;
  memory_efficiency: number | null;
}

export interface UsageRow extends Figures {
  key: string;
  /** Only for days and months. */
  cores_in_use?: number;
}

export interface Usage {
  by: string;
  timezone: string;
  /** These two span all that was imported, whatever was asked. */
  first_day: string | null;
  last_day: string | null;
  has_map: boolean;
  total: Figures;
  rows: UsageRow[];
}
