import { useDebouncedValue } from "@mantine/hooks";
import { type Answer, useAnswer } from "../api/answers";
import type { Run } from "../api/runs";

const SETTLING_MS = 8000;

/** True a little beyond a run's end, since the server's last answers may be from before it. */
export function useIsChanging(run: Run): boolean {
  const [wasOver] = useDebouncedValue(run.over, SETTLING_MS);
  return !run.over || !wasOver;
}

/** One of a run's routes, polled for as long as its answer can change. */
export function useRunPart<T>(run: Run, part: string, every: number): Answer<T> {
  const isChanging = useIsChanging(run);
  return useAnswer<T>(`/api/runs/${run.id}/${part}`, { every: isChanging && (run.over ? 1000 : every) });
}
