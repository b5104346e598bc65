// What a failed check said, in a few lines for each distinct failure. The end of its output is mostly a summary.
import { redact, truncate } from "#system";
import { errorLine } from "./causes.ts";
import { END_OF_FAILURE, type FailureBlock, findFailureBlocks } from "./failure-blocks.ts";
import { plainLines } from "./parsed-output.ts";

export interface FailureMessage {
  /** The first test that failed in this way. Left out for a failure of the whole check. */
  test?: string | undefined;
  /** How many other tests have the same message. */
  others?: number | undefined;
  /** Redacted. */
  text: string;
}

export interface FailedCheck {
  outcome: string;
  failing: readonly string[];
  cause?: string | undefined;
  output: string;
  /** The command lines that were still running at a time-out. */
  running?: readonly string[];
}

export interface MessageSources {
  /** The failures in the check's results files. */
  blocks?: readonly FailureBlock[];
  /** The paths of the folder that the check ran in. */
  directories?: readonly string[];
  /** The statement at that place, if it may be shown. */
  readSource?(path: string, line: number): string | undefined;
}

const LIMITS = { messages: 6, names: 500, programs: 3, lines: 8, width: 200, window: 300 };

/** A line of a stack trace, in the spelling of JavaScript and Java, Vitest, Ruby, Python, pytest, Rust, TAP and Go. */
const FRAME =
  /^\s*(?:at:? .*(?::\d+|<anonymous>|native)|❯ .*:\d+|# \S+:\d+|\S+\.rb:\d+:in |File ".*", line \d+|\S+\.py:\d+:(?: in \S+| \w+)?$|thread '.*panicked at |(?:[\w.<>[\] ]{1,120} \()?[^\s:]*(?:node:|file:)?[^\s:]+:\d+:\d+\)?$|\S+\.(?:go|php|s):\d+(?: \+0x.*| fp=.*)?$)/;
const PLACE = /File "([^"]+)", line (\d+)|(?:^|[\s('"])([^\s():'"]+\.\w+):(\d+)/;
const FOREIGN =
  /node_modules|site-packages|\bnode:|<frozen |\(<anonymous>\)|\(native\)|(?:^|[\s("])(?:file:\/\/)?(?:\/|\.\.\/|[A-Z]:\\)/;
/** Lines that say nothing about the failure. */
const NOISE =
  /^\s*(?:[-=_─⎯ ]+$|\.\.\.$|[{}\]]$|note: run with `RUST_BACKTRACE|Traceback \(most recent|(?:# )?Node\.js v\d|(?:duration_ms|location|failureType|type|code|name|operator|generatedMessage|signal): |(?:error|stack): [|>]-?$|\+ expected - actual|\+ actual - expected|std(?:out|err) ─|(?:testing|runtime)\.\S+(?:\(.*\))?$|panic(?:\(.*\))?$|(?:# +)?\d+: 0x|(?:# )?-+ \w+ stack trace|Binary file "|Current thread's C |created by |runtime stack:|goroutine \d|Extension modules: |For more information about this error|Use -v to get more diff|There (?:was|were) \d+ \w+:$)/;
const CODE_FRAME = /^\s*(?:>? *\d* ?\|(?: |$)|[~^]+$)/;

export function readFailureMessages(check: FailedCheck, sources: MessageSources = {}): FailureMessage[] {
  if (check.outcome === "passed") return [];
  const lines = plainLines(check.output);
  const ofTests = check.outcome === "build" ? [] : messagesOfTests(check, findFailureBlocks(lines), sources);
  if (check.outcome === "failed" && ofTests.length > 0) return ofTests;
  const running = screen(check.running?.slice(0, LIMITS.programs) ?? [], sources).filter(Boolean);
  const text = [messageOfCheck(check, lines, sources), layOut(running.map((command) => `[still running: ${command}]`))]
    .filter(Boolean)
    .join("\n");
  const others = ofTests.filter((each) => !text.includes(each.text.split("\n", 1)[0] ?? ""));
  return [...(text ? [{ text }] : []), ...others].slice(0, LIMITS.messages);
}

/** The last lines of a program's output, redacted. */
export function lastLines(lines: readonly string[], sources: MessageSources = {}): string {
  const kept = screen(lines.slice(-LIMITS.window), sources).filter(isTelling);
  return layOut(kept.slice(-LIMITS.lines));
}

function messagesOfTests({ failing }: FailedCheck, found: FailureBlock[], sources: MessageSources): FailureMessage[] {
  const blocks = [...found, ...(sources.blocks ?? [])].map((block) => ({ ...block, words: wordsOf(block.title) }));
  const messages = new Map<string, FailureMessage>();
  // Some runners are read only for their totals, and their headings still have names.
  const names = failing.length > 0 ? failing : [...new Set(blocks.map(({ title }) => title))];
  for (const test of variedFirst(names).slice(0, LIMITS.names)) {
    const lines = screen(blockOf(test, blocks)?.lines ?? [], sources);
    const message = layOut(messageLines(lines));
    const same = messages.get(message);
    if (same) same.others = (same.others ?? 0) + 1;
    else if (message && messages.size < LIMITS.messages)
      messages.set(message, { test: redact(test).text, text: [message, ...placeLines(lines, sources)].join("\n") });
  }
  return [...messages.values()];
}

/** The cases of one table of tests tend to fail alike, so all but its first come after the other tests. */
function variedFirst(names: readonly string[]): string[] {
  const tables = [...Map.groupBy(names, (name) => name.replace(/\[.*\]$|\d+/g, "")).values()];
  return [...tables.flatMap((cases) => cases.slice(0, 1)), ...tables.flatMap((cases) => cases.slice(1))];
}

/** A heading has the test's own name, and perhaps its suites and file. The one with most of them in common is taken. */
function blockOf(test: string, blocks: readonly (FailureBlock & { words: string })[]): FailureBlock | undefined {
  const own = wordsOf(test.split(/ > |::|#/).at(-1) ?? test);
  const all = new Set(wordsOf(test).split(" "));
  let best: { block: FailureBlock; score: number } | undefined;
  for (const block of blocks.filter(({ words }) => words.includes(own))) {
    const words = new Set(block.words.split(" "));
    const isExact = test.endsWith(block.title) || block.title.endsWith(test);
    const score = words.intersection(all).size - words.difference(all).size + Number(isExact) / 2;
    // A line of the summary has the whole name, but only the start of the message.
    const total = score + (block.lines.length > 1 || !block.title.includes("::") ? 0 : -all.size);
    if (best === undefined || total > best.score) best = { block, score: total };
  }
  return best?.block;
}

function wordsOf(name: string): string {
  return ` ${(name.match(/[\p{L}\p{N}_]+/gu) ?? []).join(" ")} `;
}

/** Redaction comes before any cut, so that no cut can disguise a secret. */
function screen(lines: readonly string[], { directories = [] }: MessageSources): string[] {
  let { text } = redact(lines.join("\n"));
  for (const folder of directories.filter(({ length }) => length > 1).toSorted((a, b) => b.length - a.length))
    text = text.replaceAll(`file://${folder}/`, "").replaceAll(`${folder}/`, "").replaceAll(`${folder}\\`, "");
  return text.split("\n");
}

function messageLines(lines: readonly string[]): string[] {
  // pytest marks the error's lines. Of a chain of errors, the last is the one that failed the test.
  const lastMarked = lines.findLastIndex((line) => /^E(?: {2}|$)/.test(line));
  const firstMarked = lines.findLastIndex((line, index) => index < lastMarked && !/^E(?: |$)/.test(line)) + 1;
  // Python's own traceback has the error after the frames, and all others have it before.
  const lastFrame = lines.findLastIndex((line) => /^ {2}File ".*", line \d+/.test(line));
  const afterFrames = lines.findIndex((line, index) => index > lastFrame && /^\S/.test(line));
  const stack = lines.findIndex((line) => /^\s*stack: [|>]/.test(line));
  const panic = lines.findIndex((line) => /^\s*thread '.*panicked at /.test(line));
  const own =
    lastMarked >= 0
      ? lines.slice(firstMarked, lastMarked + 1).map((line) => line.slice(1))
      : lines.slice(Math.max(0, panic, lastFrame >= 0 ? afterFrames : 0), stack >= 0 ? stack : undefined);
  // TAP repeats the values that an error of several lines has compared.
  const hasLongError = own.some((line) => /^\s*error: [|>]/.test(line));
  const repeats = hasLongError ? own.findIndex((line) => /^\s*code: /.test(line)) : -1;
  const kept = own
    .slice(0, repeats >= 0 ? repeats : undefined)
    .filter((line) => line.trim() && !FRAME.test(line) && !NOISE.test(line) && !CODE_FRAME.test(line));
  // Mocha indents only the first line of an error's message.
  const indent = Math.max(0, kept[0]?.search(/\S/) ?? 0);
  const level = kept.map((line) => line.slice(Math.min(indent, line.search(/\S/))));
  return level.length > LIMITS.lines ? [...aroundDifference(level), "…"] : level;
}

/** In a long comparison of two values, the lines that differ matter most. */
function aroundDifference(lines: readonly string[]): string[] {
  const isLegend = (line: string): boolean => /^\s*[-+] (?:Expected|Received)\b/.test(line);
  const first = lines.findIndex((line) => /^\s*[-+]/.test(line) && !isLegend(line));
  if (first < LIMITS.lines - 2) return lines.slice(0, LIMITS.lines);
  const legend = lines.slice(0, first).filter(isLegend);
  const heading = legend.length > 0 ? [...lines.slice(0, 1), ...legend] : lines.slice(0, 2);
  return [...heading, ...lines.slice(first - 1).filter((line) => !isLegend(line))].slice(0, LIMITS.lines);
}

/** Where in the project the error was raised, and the test's own statement if that is elsewhere. */
function placeLines(lines: readonly string[], { readSource }: MessageSources): string[] {
  const frames = lines.filter((line) => FRAME.test(line) && !FOREIGN.test(line));
  const places = frames.flatMap((frame) => {
    const [path, line] = PLACE.exec(frame)?.slice(1).filter(Boolean) ?? [];
    return path ? { path, line: Number(line) } : [];
  });
  // Python lists the innermost frame last.
  if (places[0]?.path.endsWith(".py")) places.reverse();
  const shown = new Set<string>();
  for (const [index, { path, line }] of places.slice(0, LIMITS.lines).entries()) {
    const source = readSource?.(path, line);
    if (index === 0 || source)
      shown.add(truncate(`at ${path}:${line}${source ? `: ${redact(source, { path }).text}` : ""}`, LIMITS.width));
    if (source) break;
  }
  return [...shown];
}

/** The error that kept the check from naming its failures or, if none is known, the last that it printed. */
function messageOfCheck({ cause, outcome }: FailedCheck, all: readonly string[], sources: MessageSources): string {
  const wanted = outcome === "timeout" ? undefined : (cause ?? errorLine(all))?.trim().slice(0, 40);
  const at = wanted ? all.findIndex((line) => line.replace(/\s+/g, " ").includes(wanted)) : -1;
  if (at === -1 || at === all.length - 1) return lastLines(all, sources);
  // Python, Node and Bun print the place and the source line before the error.
  const hasLeadIn = /^(?:# |E )?\s*[~^]+$/.test(all[at - 1] ?? "") || all[at]?.startsWith("E ");
  const after = all.slice(at + 1, at + LIMITS.window);
  const end = after.findIndex((line) => END_OF_FAILURE.test(line) || /^\s*[✖●] |^_{3,} /.test(line));
  const start = Math.max(0, at - (hasLeadIn ? 3 : 0));
  const window = all.slice(
    /^\s*[~^]+$/.test(all[start] ?? "") ? start + 1 : start,
    at + 1 + (end === -1 ? after.length : end),
  );
  // A stack overflow repeats its frames, each with other addresses.
  const lines = screen(window, sources).map((line) => line.replace(/ (?:\+0x|fp=0x).*|\((?:\{?0x|\.\.\.).*\)$/, ""));
  return layOut([...new Set(lines.filter((line) => isTelling(line)))].slice(0, LIMITS.lines));
}

function isTelling(line: string): boolean {
  return line.trim() !== "" && !NOISE.test(line) && !(FRAME.test(line) && FOREIGN.test(line));
}

function layOut(lines: readonly string[]): string {
  const indent = Math.min(...lines.map((line) => Math.max(0, line.search(/\S/))));
  return lines.map((line) => truncate(line.slice(indent), LIMITS.width)).join("\n");
}
