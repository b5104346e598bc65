// What `work` shows while it runs. A terminal gets a live line for each job, under the lines that stay.
import { fitWidth, formatSpan, oneLine, padWidth } from "#system";
import type { WorkCounts, WorkRow, WorkScreen } from "#tasks";
import type { Invocation } from "../../args/command.ts";
import { describeStream, STDERR, writeAll } from "../../streams.ts";
import { openTerminal, type Terminal } from "../terminal.ts";

const FRAME_MS = 250;
const TONES = { good: "green", bad: "yellow" } as const;
const MAX_IDS = 4;

export function withWorkScreen<T>(context: Invocation, work: (screen: WorkScreen) => Promise<T>): Promise<T> {
  const terminal = openTerminal(describeStream(STDERR), context.environment);
  const isLive = terminal.interactive && context.environment.TERM !== "dumb";
  const rows = new Set<WorkRow>();
  let counts: WorkCounts | undefined;
  let drawn = 0;
  function erase(): string {
    const codes = drawn > 0 ? `\r\x1b[${drawn}A\x1b[J` : "";
    drawn = 0;
    return codes;
  }
  function draw(above = ""): void {
    const { columns = 80, rows: height = 24 } = isLive ? process.stderr : {};
    const lines = isLive
      ? liveLines([...rows], counts, { ...terminal, width: columns || 80 }).slice(-((height || 24) - 1))
      : [];
    writeAll(STDERR, erase() + terminal.finish(above + lines.map((line) => `${line}\n`).join("")));
    drawn = lines.length;
  }
  const screen: WorkScreen = {
    rows,
    count(latest) {
      counts = latest;
    },
    say(id, text, tone) {
      const time = terminal.paint("dim", context.now().toTimeString().slice(0, 8));
      const line = oneLine(text);
      draw(
        `${time} ${id ? `${terminal.paint("bold", oneLine(id))} ` : ""}${tone ? terminal.paint(TONES[tone], line) : line}\n`,
      );
    },
  };
  const onInterrupt = (): void =>
    writeAll(STDERR, `${erase()}Stopped. Nothing is lost: the same command goes on from here.\n`);
  return context.progress.aside(async () => {
    const timer = isLive ? setInterval(draw, FRAME_MS) : undefined;
    process.once("exit", onInterrupt);
    try {
      return await work(screen);
    } finally {
      clearInterval(timer);
      process.off("exit", onInterrupt);
      writeAll(STDERR, erase());
    }
  });
}

/** No line is wider than the terminal, since one that wraps could not be erased by counting. */
function liveLines(rows: readonly WorkRow[], counts: WorkCounts | undefined, { width, paint }: Terminal): string[] {
  const widest = (texts: string[]): number => Math.max(0, ...texts.map((text) => Bun.stringWidth(text)));
  const titleWidth = Math.min(Math.floor(width / 4), widest(rows.map(({ title }) => oneLine(title))));
  const [idWidth, phaseWidth] = [
    widest(rows.map(({ id }) => oneLine(id))),
    Math.max(19, widest(rows.map(({ phase }) => phase))),
  ];
  const lines = rows.map(({ id, title, phase, since, activity }) =>
    fitCells(width, [
      [padWidth(oneLine(id), idWidth), (text) => paint("bold", text)],
      [padWidth(fitWidth(oneLine(title), titleWidth), titleWidth), String],
      [padWidth(phase, phaseWidth), (text) => paint("cyan", text)],
      [formatSpan(Math.floor((performance.now() - since) / 1000) * 1000).padStart(6), String],
      [activity, (text) => paint("dim", text)],
    ]),
  );
  if (counts === undefined) return lines;
  const { needs, pause } = counts;
  const more = needs.length > MAX_IDS ? ` and ${needs.length - MAX_IDS} more` : "";
  const alerts = [needs.length > 0 && `needs a person: ${needs.slice(0, MAX_IDS).join(", ")}${more}`, pause];
  return [
    paint("dim", "─".repeat(width - 1)),
    ...lines,
    fitWidth(
      [rows.length > 0 ? `${rows.length} running` : "waiting for work", ...countTexts(counts)].join(" · "),
      width - 1,
    ),
    ...alerts.flatMap((alert) => (alert ? paint("yellow", fitWidth(oneLine(alert), width - 1)) : [])),
  ];
}

export function countTexts(counts: Omit<WorkCounts, "needs" | "pause">): string[] {
  return (["landed", "ready", "queued", "blocked", "elsewhere"] as const).flatMap((key) =>
    counts[key] > 0 ? `${counts[key]} ${key === "blocked" ? "after other beans" : key}` : [],
  );
}

function fitCells(width: number, cells: [text: string, style: (text: string) => string][]): string {
  let left = width - 1;
  const fitted = cells.flatMap(([text, style]) => {
    const shown = left > 1 ? fitWidth(text, left) : "";
    left -= Bun.stringWidth(shown) + 2;
    return shown ? style(shown) : [];
  });
  return fitted.join("  ");
}
