import type { TaskCounts } from "../../api/runs";
import { STROKES } from "../../ui/Icon";
import { LOOKS } from "../../ui/states";
import { cornerOf, type Grid, lengthOf, stateOf, tasksOf } from "./grid";

const GLYPH_BOX = 16;

export function sideOf({ pitch }: Grid): number {
  return pitch - (pitch < 20 ? 1 : 3);
}

export function paint(canvas: HTMLCanvasElement, grid: Grid, cells: TaskCounts[]) {
  const density = devicePixelRatio;
  canvas.width = grid.columns * grid.pitch * density;
  canvas.height = grid.rows * grid.pitch * density;
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const glyphs = new Map(Object.values(LOOKS).map((look) => [look, new Path2D(STROKES[look.glyph])]));
  const square = new Path2D();
  square.roundRect(0, 0, GLYPH_BOX, GLYPH_BOX, 2.5);
  const scale = (sideOf(grid) * density) / GLYPH_BOX;
  pen.lineCap = pen.lineJoin = "round";
  pen.lineWidth = 1.6;

  cells.forEach((counts, cell) => {
    const { left, top } = cornerOf(grid, cell);
    const state = stateOf(counts);
    pen.setTransform(scale, 0, 0, scale, left * density, top * density);
    pen.fillStyle = LOOKS[state].colour;
    pen.fill(square);
    if (state === "waiting") {
      // It has no glyph, and fills up as its tasks get done.
      const height = (GLYPH_BOX * counts.done) / lengthOf(tasksOf(grid, cell));
      pen.fillStyle = LOOKS.done.colour;
      pen.fillRect(0, GLYPH_BOX - height, GLYPH_BOX, height);
      return;
    }
    // Ticks are faint, so that the other glyphs stand out among them.
    pen.strokeStyle = state === "done" ? "#ffffff70" : "#ffffff";
    const glyph = glyphs.get(LOOKS[state]);
    if (glyph) pen.stroke(glyph);
  });
}
