import { type Answer, useAnswer } from "../api/answers";
import type { Run } from "../api/runs";
import { addressOf } from "../text/address";

/** Names this ending of a run. Asking with it passes over what the server kept from before that. */
export function eraOf(run: Run): string | null {
  return run.over ? `over-${run.elapsed_seconds}` : null;
}

/** One of a run's routes: polled while the run is live, and asked for once more at its end. */
export function useRunPart<T>(run: Run, part: string, every: number): Answer<T> {
  const path = addressOf(`/api/runs/${run.id}/${part}`, { era: eraOf(run) });
  return useAnswer<T>(path, { every: !run.over && every, keepLast: true });
}
