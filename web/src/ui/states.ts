// How each state looks, wherever it appears. A glyph and a pattern say all that the colour does.
import type { TaskState } from "../api/runs";
import type { IconName } from "./Icon";

export type Pattern = "hatched" | "dotted" | "barred" | "lined";

export interface Look {
  colour: string;
  glyph: IconName;
  pattern?: Pattern;
}

/** Translucent, so that it suits both colour schemes. */
export const FAINT = "#8794a33d";
export const BLUE = "#2b83dc";

export const LOOKS: Record<TaskState, Look> = {
  done: { colour: "#2a9d78", glyph: "tick" },
  failed: { colour: "#dc3d43", glyph: "cross", pattern: "hatched" },
  running: { colour: BLUE, glyph: "play", pattern: "dotted" },
  cancelled: { colour: "#b5832a", glyph: "dash", pattern: "barred" },
  waiting: { colour: FAINT, glyph: "clock" },
};

/** A job that the scheduler took back. Nobody cancelled it, nothing failed, and its tasks run again. */
export const INTERRUPTED: Look = { colour: "#8465c4", glyph: "again", pattern: "lined" };

const KINDS: Record<string, TaskState> = {
  done: "done",
  completed: "done",
  running: "running",
  unheard: "running",
  waiting: "waiting",
  held: "waiting",
  cancelled: "cancelled",
  gone: "cancelled",
};

/** A job has more states than a task, and most of them are ways to fail. */
export function kindOf(state: string): TaskState {
  return KINDS[state] ?? "failed";
}

export function lookOf(state: string): Look {
  return state === "requeued" || state === "preempted" ? INTERRUPTED : LOOKS[kindOf(state)];
}

export function stateInWords(state: string): string {
  return state.replaceAll("_", " ");
}
