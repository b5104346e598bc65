import { oneLine, truncate } from "../../system/text.ts";
import { readBun } from "./bun.ts";
import { readCargo } from "./cargo.ts";
import { buildCause, crashCause, errorLine, noTestsCause } from "./causes.ts";
import { readGo } from "./go.ts";
import { readJest } from "./jest.ts";
import { looksLikeXml, readJunit } from "./junit.ts";
import { readNode } from "./node.ts";
import { type ParsedOutput, plainLines, type RunnerError, type RunnerSummary } from "./parsed-output.ts";
import { readPytest } from "./pytest.ts";
import { readTap } from "./tap.ts";
import { readVitest } from "./vitest.ts";

export type ResultFormat = "junit" | "tap" | "bun" | "jest" | "vitest" | "node" | "pytest" | "go" | "cargo";

export interface TestResults {
  /**
   * passed: exit 0 and no failing name. failed: failing tests were named. build: it did not compile, load or collect.
   * crash: a signal, an abort, a panic or an exit cut the run short. timeout: Baton's limit ended it. unknown: it did
   * not pass, and nothing that was recognised says why.
   */
  outcome: "passed" | "failed" | "build" | "crash" | "timeout" | "unknown";
  /** A check may chain several runners. */
  formats: ResultFormat[];
  /** Sorted, unique and stable between runs. A file or package that did not load is one name. */
  failing: string[];
  /** The line of the output that says why, not yet redacted. With any outcome, it tells of unreadable `results`. */
  cause?: string;
}

export interface FinishedCommand {
  exitCode: number;
  timedOut: boolean;
  /** Stdout and stderr, interleaved. */
  output: string;
  /** JUnit XML, TAP or a saved plain output. Where it names failing tests, the output's names are not used. */
  results?: string;
}

/** What all the readers saw in one text. */
interface CombinedOutput {
  /** From the last summary of a run that passed: no earlier line explains a failure. */
  lines: string[];
  formats: ResultFormat[];
  failing: string[];
  troubles: RunnerError[];
  unfinished: boolean;
  /** A runner's own summary says that the run failed. */
  condemned: boolean;
  problem?: string | undefined;
}

type OutcomeWithCause = { kind: TestResults["outcome"]; cause?: string | undefined };

const READERS: readonly [ResultFormat, (lines: readonly string[]) => ParsedOutput][] = [
  ["tap", readTap],
  ["bun", readBun],
  ["jest", readJest],
  ["vitest", readVitest],
  ["node", readNode],
  ["pytest", readPytest],
  ["go", readGo],
  ["cargo", readCargo],
];
const TEMPORARY = /(?:\/tmp|\/var\/folders\/[\w+-]+\/[\w+-]+\/T)\/[\w.-]{6,}/g;
const LONGEST_CAUSE = 300;

export function readResults(finished: FinishedCommand): TestResults {
  const output = readText(finished.output);
  const results = finished.results === undefined ? undefined : readText(finished.results);
  const believed = finished.exitCode !== 0 || finished.timedOut || output.condemned;
  const accounts = [...(results?.formats.length ? [results] : []), ...(believed ? [output] : [])];
  const names = accounts.find(({ failing }) => failing.length > 0)?.failing ?? [];
  const { kind, cause } = judge(finished, accounts, names.length > 0);
  const causes = [cause && truncate(oneLine(cause), LONGEST_CAUSE), results && unreadable(results)].filter(Boolean);
  return {
    outcome: kind,
    formats: [...new Set([...(results?.formats ?? []), ...output.formats])],
    failing: [...new Set(names.map((name) => oneLine(name).replace(TEMPORARY, "/tmp/…")))].sort(),
    ...(causes.length > 0 ? { cause: causes.join("; ") } : {}),
  };
}

function unreadable({ formats, problem = "is in no known format" }: CombinedOutput): string | undefined {
  if (formats.length > 0) return undefined;
  return `the results file ${truncate(oneLine(problem), LONGEST_CAUSE)}, so the check's output was read instead`;
}

function readText(text: string): CombinedOutput {
  const xml = looksLikeXml(text) ? readJunit(text) : undefined;
  const lines = xml?.value ? [] : plainLines(text);
  const all: [ResultFormat, ParsedOutput][] = xml?.value
    ? [["junit", xml.value]]
    : READERS.map(([format, read]) => [format, read(lines)]);
  const summaries = all.flatMap(([, findings]) => findings.summaries);
  const passedUntil = summaries.reduce((last, { to, failed }) => (failed ? last : Math.max(last, to)), 0);
  for (const [, findings] of all) if (isLogged(findings, summaries)) findings.openRuns = [];
  const recognised = all.filter(([, { openRuns: open, summaries }]) => open.length + summaries.length > 0);
  const found = recognised.map(([, findings]) => findings);
  return {
    lines: lines.slice(passedUntil),
    formats: recognised.map(([format]) => format),
    failing: found
      .flatMap(({ failing, pending, openRuns: open }) => (open.length > 0 ? failing.concat(pending) : failing))
      .filter(Boolean),
    troubles: found.flatMap((findings) => (wentWell(findings) ? [] : findings.errors)),
    unfinished: found.some(({ openRuns: open }) => open.length > 0),
    condemned: condemns(summaries),
    problem: xml?.problem,
  };
}

/** What looks like a run's beginning, inside another run that reached its end, is a test's log. */
function isLogged({ openRuns: open }: ParsedOutput, summaries: readonly RunnerSummary[]): boolean {
  const begun = open.at(-1);
  return begun !== undefined && summaries.some(({ from, to }) => from >= 0 && from < begun && begun < to);
}

function wentWell({ openRuns: open, summaries }: ParsedOutput): boolean {
  return open.length === 0 && !summaries.some(({ failed }) => failed);
}

/** A failing summary inside a run that passed is only something that one of its tests printed. */
function condemns(summaries: readonly RunnerSummary[]): boolean {
  let passingFrom = Number.POSITIVE_INFINITY;
  for (const { from, to, failed } of summaries.toSorted((a, b) => b.to - a.to)) {
    if (!failed) passingFrom = Math.min(passingFrom, from);
    else if (to < passingFrom) return true;
  }
  return false;
}

function judge(
  { exitCode, timedOut }: FinishedCommand,
  accounts: readonly CombinedOutput[],
  named: boolean,
): OutcomeWithCause {
  if (timedOut) return { kind: "timeout" };
  const lines = accounts.flatMap((account) => account.lines);
  const troubles = accounts.flatMap((account) => account.troubles);
  const crash = troubles.find(({ kind }) => kind === "crash");
  const signalled = exitCode > 128 && exitCode < 160;
  if (crash || signalled) return { kind: "crash", cause: crash?.cause ?? crashCause(lines) };
  if (troubles[0]) return troubles[0];
  if (!named && (exitCode === 126 || exitCode === 127)) return { kind: "unknown", cause: lines.at(-1) };
  const unfinished = accounts.some((account) => account.unfinished);
  if (named) return unfinished ? { kind: "crash", cause: crashCause(lines) } : { kind: "failed" };
  if (exitCode === 0 && !unfinished && !accounts.some(({ condemned }) => condemned)) return { kind: "passed" };
  return judgeUnnamed(lines, unfinished);
}

function judgeUnnamed(lines: readonly string[], unfinished: boolean): OutcomeWithCause {
  const noTests = noTestsCause(lines);
  if (noTests !== undefined) return { kind: "unknown", cause: noTests };
  const build = buildCause(lines);
  if (build !== undefined) return { kind: "build", cause: build };
  const crash = crashCause(lines);
  if (crash !== undefined || unfinished) return { kind: "crash", cause: crash };
  return { kind: "unknown", cause: errorLine(lines.filter((line) => !line.startsWith(" "))) };
}
