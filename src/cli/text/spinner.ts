// The line that a terminal shows once a command has taken a second.
import { fitWidth, oneLine } from "../../system/text.ts";
import { STDERR, writeAll } from "../streams.ts";

export interface Spinner {
  /** The first activity is the command itself, and no activity goes back to that. */
  show(activity: string | undefined): void;
  /** Takes the line away, so that something else can be written. The next frame brings it back. */
  clear(): void;
  /** Keeps it away until the returned function is called. */
  pause(): () => void;
}

const PATIENCE = 1000;
const FRAME = 100;
const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const ERASE = "\r\x1b[K";

export function startSpinner(width: number): Spinner {
  const began = performance.now();
  let next = began + PATIENCE;
  let whole: string | undefined;
  let activity = "";
  let drawn = false;
  let pauses = 0;
  function draw(): void {
    const now = performance.now();
    if (pauses > 0 || now < next) return;
    const frame = FRAMES[Math.floor((now - began) / FRAME) % FRAMES.length];
    const line = `${frame} ${oneLine(activity)} (${Math.floor((now - began) / 1000)}s)`;
    writeAll(STDERR, `${ERASE}${fitWidth(line, width - 1)}`);
    drawn = true;
    next = now + FRAME / 2;
  }
  function clear(): void {
    if (drawn) writeAll(STDERR, ERASE);
    drawn = false;
  }
  setInterval(draw, FRAME).unref();
  process.on("exit", clear);
  return {
    show(latest) {
      whole ??= latest;
      activity = latest ?? whole ?? "";
      draw();
    },
    clear,
    pause() {
      clear();
      pauses++;
      return () => {
        pauses--;
        next = performance.now() + PATIENCE;
      };
    },
  };
}
