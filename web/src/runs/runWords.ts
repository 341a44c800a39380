// ferry's codes for how runs and tasks end, in words.
import type { Run } from "../api/runs";
import { span } from "../text/format";
import { stateInWords } from "../ui/states";

const STOPS: Record<string, string> = {
  early_failures: "its first tasks all failed",
  budget: "it reached its budget",
  disk_full: "the disk is full",
  dependency: "a run that it waited for did not succeed. Resume that run first, and then this one",
  no_progress: "its workers kept ending without finishing a task",
  refused: "the scheduler refused its jobs",
};

const FAILURES: Record<string, string> = {
  signal: "killed by a signal",
  out_of_memory: "ran out of memory",
  timeout: "ran out of time",
  lost: "lost with its worker",
};

export function whyStopped({ stopped }: Run): string | null {
  if (stopped === null || stopped === "cancelled") return null;
  return `The run stopped early: ${STOPS[stopped] ?? stateInWords(stopped)}.`;
}

export function whyFailed({
  reason,
  exit_code,
}: {
  reason: string | null;
  exit_code: number | null;
}): string | null {
  if (reason === "exit") return `exited with status ${exit_code ?? "unknown"}`;
  if (reason === "signal" && exit_code) return `killed by signal ${exit_code - 128}`;
  return reason && (FAILURES[reason] ?? stateInWords(reason));
}

/** Why what is shown of a run may no longer be true. */
export function doubtAbout(run: Run): string | null {
  if (run.purged) return "its records are gone from the cluster";
  if (!run.stale) return null;
  return run.seen_seconds_ago === null
    ? "not heard from"
    : `last heard from ${span(run.seen_seconds_ago)} ago`;
}
