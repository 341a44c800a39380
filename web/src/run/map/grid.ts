// The arithmetic of the task map. Its cost follows the cells and the stretches, never the tasks.
import type { TaskCounts, TaskMap, TaskState } from "../../api/runs";

/** Task numbers, with both ends included. */
export interface Range {
  first: number;
  last: number;
}

export interface Grid extends Range {
  tasksPerCell: number;
  cells: number;
  columns: number;
  rows: number;
  /** A cell's side with its gap, in pixels. */
  pitch: number;
  /** How many tasks would each have a cell of their own. */
  room: number;
}

const HEIGHT = 310;
// The smallest cell still shows its glyph.
const LEAST_PITCH = 13;
const MOST_PITCH = 44;
const ROUND = Array.from(
  { length: 30 },
  (_, index) => 10 ** Math.floor(index / 3) * ([1, 2, 5][index % 3] ?? 1),
);

export function lengthOf({ first, last }: Range): number {
  return last - first + 1;
}

export function gridFor(range: Range, width: number): Grid {
  const columnsAt = (pitch: number) => Math.max(Math.floor(width / pitch), 1);
  const roomAt = (pitch: number) => columnsAt(pitch) * Math.floor(HEIGHT / pitch);
  const room = roomAt(LEAST_PITCH);
  const tasksPerCell = ROUND.find((count) => count * room >= lengthOf(range)) ?? lengthOf(range);
  const cells = Math.ceil(lengthOf(range) / tasksPerCell);
  let pitch = MOST_PITCH;
  while (roomAt(pitch) < cells) pitch--;
  const columns = columnsAt(pitch);
  return { ...range, tasksPerCell, cells, columns, rows: Math.ceil(cells / columns), pitch, room };
}

export function cellOf(grid: Grid, task: number): number {
  return Math.floor((task - grid.first) / grid.tasksPerCell);
}

export function tasksOf(grid: Grid, cell: number): Range {
  const first = grid.first + cell * grid.tasksPerCell;
  return { first, last: Math.min(first + grid.tasksPerCell - 1, grid.last) };
}

export function cornerOf({ columns, pitch }: Grid, cell: number) {
  return { left: (cell % columns) * pitch, top: Math.floor(cell / columns) * pitch };
}

/** The round stretch of this length that holds the range. */
function around(range: Range, length: number, total: number): Range {
  const first = Math.floor((range.first - 1) / length) * length + 1;
  return { first, last: Math.min(Math.max(first + length - 1, range.last), total) };
}

/** A cell's tasks, and as many neighbours as can then have a cell each. */
export function zoomedIn(grid: Grid, cell: number, total: number): Range {
  const fitting = ROUND.findLast((count) => count <= grid.room) ?? 1;
  return around(tasksOf(grid, cell), Math.max(grid.tasksPerCell, fitting), total);
}

export function zoomedOut(range: Range, total: number): Range {
  return around(range, ROUND.find((count) => count >= 10 * lengthOf(range)) ?? total, total);
}

/** How many of each cell's tasks are in these stretches. */
function countIn(pairs: number[], { first, last, cells, tasksPerCell }: Grid): Float64Array {
  const counts = new Float64Array(cells);
  for (let index = 0, next = 1; index < pairs.length && next <= last; index += 2) {
    const start = next + (pairs[index] ?? 0);
    next = start + (pairs[index + 1] ?? 0);
    const end = Math.min(next, last + 1);
    for (let task = Math.max(start, first); task < end;) {
      const cell = Math.floor((task - first) / tasksPerCell);
      const stop = Math.min(end, first + (cell + 1) * tasksPerCell);
      counts[cell] = (counts[cell] ?? 0) + stop - task;
      task = stop;
    }
  }
  return counts;
}

export function tally(map: TaskMap, grid: Grid): TaskCounts[] {
  const counted = [map.done, map.failed, map.running].map((pairs) => countIn(pairs, grid));
  return Array.from({ length: grid.cells }, (_, cell) => {
    const [done = 0, failed = 0, running = 0] = counted.map((counts) => counts[cell]);
    const rest = lengthOf(tasksOf(grid, cell)) - done - failed - running;
    return { done, failed, running, cancelled: 0, waiting: 0, [map.rest]: rest };
  });
}

const BY_URGENCY = ["failed", "running", "cancelled", "waiting"] as const;

/** One failure among a million successes must still show. */
export function stateOf(counts: TaskCounts): TaskState {
  return BY_URGENCY.find((state) => counts[state] > 0) ?? "done";
}
