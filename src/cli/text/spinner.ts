// The progress line that a terminal shows once a command has run for a second.
import { fitWidth, oneLine } from "#system";
import { STDERR, writeAll } from "../streams.ts";

const DELAY_MS = 1000;
const FRAME_MS = 100;
const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const ERASE = "\r\x1b[K";

export function startSpinner(width: number) {
  const startedAt = performance.now();
  let nextDraw = startedAt + DELAY_MS;
  let firstActivity: string | undefined;
  let activity = "";
  let drawn = false;
  let pauses = 0;
  function draw(): void {
    const now = performance.now();
    if (pauses > 0 || now < nextDraw) return;
    const frame = FRAMES[Math.floor((now - startedAt) / FRAME_MS) % FRAMES.length];
    const line = `${frame} ${oneLine(activity)} (${Math.floor((now - startedAt) / 1000)}s)`;
    writeAll(STDERR, `${ERASE}${fitWidth(line, width - 1)}`);
    drawn = true;
    nextDraw = now + FRAME_MS / 2;
  }
  /** Erases the line, so that something else can be written. The next frame draws it again. */
  function clear(): void {
    if (drawn) writeAll(STDERR, ERASE);
    drawn = false;
  }
  setInterval(draw, FRAME_MS).unref();
  process.on("exit", clear);
  return {
    /** The first activity names the whole command. `undefined` goes back to that one. */
    show(latest: string | undefined): void {
      firstActivity ??= latest;
      activity = latest ?? firstActivity ?? "";
      draw();
    },
    clear,
    async pauseDuring<T>(work: () => Promise<T>): Promise<T> {
      clear();
      pauses++;
      try {
        return await work();
      } finally {
        pauses--;
        nextDraw = performance.now() + DELAY_MS;
      }
    },
  };
}
