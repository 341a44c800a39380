// A task's bytes as the lines that a terminal would show, of which only the last are kept.
import type { LogNews, Stream } from "../../api/runs";

export interface Passage {
  stream: Stream;
  text: string;
}

const MOST_LINES = 5000;
const MOST_CHARACTERS = 400_000;

/* eslint-disable no-control-regex -- control characters are what these look for */
// Each may also end with the line, where the rest of it has not come yet.
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*(?:[@-~]|$)|\][^\x07\x1b]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?)/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f]/g;
/* eslint-enable no-control-regex */

/** A progress bar rewrites its line after each carriage return. One at the end has erased nothing yet. */
function lastWriting(line: string): string {
  let end = line.length;
  while (line[end - 1] === "\r") end--;
  return line.slice(line.lastIndexOf("\r", end - 1) + 1, Math.min(end + 1, line.length));
}

/** One line, as a terminal would leave it. */
export function asShown(line: string): string {
  return lastWriting(line).replace(ESCAPES, "").replace(CONTROLS, "");
}

function bytesOf(base64: string): Uint8Array {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

export class Transcript {
  /** Whether anything before these lines is missing. */
  isCut = false;
  private lines: Passage[] = [];
  private unfinished: Partial<Record<Stream, Passage>> = {};
  // A character can be split between two pieces of its stream.
  private decoders = { output: new TextDecoder(), errors: new TextDecoder() };

  add({ pieces, skipped }: LogNews) {
    if (skipped > 0) {
      this.isCut = true;
      this.lines = [];
      this.unfinished = {};
    }
    for (const { stream, base64 } of pieces) {
      this.write(stream, this.decoders[stream].decode(bytesOf(base64), { stream: true }));
    }
    this.trim();
  }

  /** Neighbouring lines of one stream are joined, so that a long log is few elements. */
  passages(): Passage[] {
    const passages: Passage[] = [];
    for (const { stream, text } of this.lines) {
      const line = `${asShown(text)}\n`;
      const last = passages.at(-1);
      if (last?.stream === stream) last.text += line;
      else passages.push({ stream, text: line });
    }
    return passages;
  }

  private write(stream: Stream, text: string) {
    const parts = text.split("\n");
    parts.forEach((part, index) => {
      const isEnded = index < parts.length - 1;
      if (!isEnded && part === "") return;
      const line = this.unfinished[stream] ?? { stream, text: "" };
      if (!this.unfinished[stream]) this.lines.push(line);
      line.text = lastWriting(line.text + part);
      this.unfinished[stream] = isEnded ? undefined : line;
    });
  }

  private trim() {
    let room = MOST_CHARACTERS;
    const kept: Passage[] = [];
    for (const line of this.lines.slice(-MOST_LINES).reverse()) {
      if (room <= 0) break;
      const length = line.text.length;
      line.text = line.text.slice(-room);
      room -= length;
      kept.push(line);
    }
    this.isCut ||= room < 0 || kept.length < this.lines.length;
    this.lines = kept.reverse();
    // Or what is added to a line that was dropped would never be seen.
    for (const stream of ["output", "errors"] as const) {
      if (!kept.some((line) => line === this.unfinished[stream])) this.unfinished[stream] = undefined;
    }
  }
}
