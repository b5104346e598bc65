import { oneLine, truncate } from "#system";
import { buildCause, crashCause, errorLine, noTestsCause } from "./causes.ts";
import { addUp, type Counts, countedSummaries, reportsFailure } from "./counts.ts";
import { looksLikeXml, readJunit } from "./junit.ts";
import { ParsedOutput, plainLines, type RunnerError, type RunnerSummary } from "./parsed-output.ts";
import { readAva } from "./runners/ava.ts";
import { readBun } from "./runners/bun.ts";
import { readCargo } from "./runners/cargo.ts";
import { readGo } from "./runners/go.ts";
import { readJest } from "./runners/jest.ts";
import { readMocha } from "./runners/mocha.ts";
import { readNode } from "./runners/node.ts";
import { readPytest } from "./runners/pytest.ts";
import { readByRow, TABLE } from "./runners/table.ts";
import { readTap } from "./runners/tap.ts";
import { readUnittest } from "./runners/unittest.ts";
import { readVitest } from "./runners/vitest.ts";

const READERS: Record<string, (lines: readonly string[], parsed: ParsedOutput) => void> = {
  tap: readTap,
  bun: readBun,
  jest: readJest,
  vitest: readVitest,
  node: readNode,
  pytest: readPytest,
  go: readGo,
  cargo: readCargo,
  mocha: readMocha,
  ava: readAva,
  unittest: readUnittest,
};
for (const [format, row] of Object.entries(TABLE)) READERS[format] = (lines, parsed) => readByRow(row, lines, parsed);

export interface TestResults extends Counts {
  /**
   * passed: exit 0 and no failing name. failed: failing tests were named or counted. build: it did not compile, load or collect.
   * crash: a signal, an abort, a panic or an exit cut the run short. timeout: Baton's limit ended it. unknown: it did
   * not pass, and nothing that was recognised says why.
   */
  outcome: "passed" | "failed" | "build" | "crash" | "timeout" | "unknown";
  /** The formats that were recognised. A check may chain several runners. */
  formats: string[];
  /** Sorted, unique and stable between runs. A file or package that did not load is one name. */
  failing: string[];
  /** The line of output that explains the outcome, not yet redacted. It also says if `results` could not be read. */
  cause?: string;
}

export interface FinishedCommand {
  exitCode: number;
  timedOut: boolean;
  /** Stdout and stderr, interleaved. */
  output: string;
  /** Files of JUnit XML, TAP or saved plain output. Their tests and failing names are used in place of the output's. */
  results?: readonly string[];
  /** The paths of the folder that the check ran in, which are taken out of the names in `tests`. */
  directories?: readonly string[];
}

/** What all the readers found in one text. */
interface CombinedOutput {
  /** The lines from the last passing summary on, since no earlier line can explain a failure. */
  lines: string[];
  formats: string[];
  failing: string[];
  errors: RunnerError[];
  unfinished: boolean;
  /** A runner's own summary says that the run failed. */
  reportsFailure: boolean;
  summaries: RunnerSummary[];
  /** The runs that never ended, each with the tests that it named. */
  cutShort: RunnerSummary[];
  problem?: string;
}

const TEMP_PATH =
  /(?:\/tmp|\/var\/folders\/[\w+-]+\/[\w+-]+\/T|\b[A-Z]:[\\/]Users[\\/][^\\/]+[\\/]AppData[\\/]Local[\\/]Temp)[\\/][\w.-]{6,}/g;
const MAX_CAUSE_LENGTH = 300;

export function readResults(finished: FinishedCommand): TestResults {
  const output = readText(finished.output);
  const files = (finished.results ?? []).map(readText);
  const results = files.filter(({ formats }) => formats.length > 0);
  const outputCounts = finished.exitCode !== 0 || finished.timedOut || output.reportsFailure;
  const sources = [...results, ...(outputCounts ? [output] : [])];
  const namesInFiles = results.flatMap(({ failing }) => failing);
  const names = namesInFiles.length > 0 || !outputCounts ? namesInFiles : output.failing;
  const unreadable = files.find(({ formats }) => formats.length === 0);
  const counted = results.length > 0 && !unreadable ? results : [output];
  const counts = addUp(
    counted.flatMap((source) => {
      const passed = source === output ? !outputCounts : !source.reportsFailure;
      return [...countedSummaries(source.summaries, passed), ...(passed && source === output ? [] : source.cutShort)];
    }),
  );
  const { kind, cause } = decideOutcome(finished, sources, names.length > 0 || Boolean(counts.totals?.failed));
  const causes = [cause && shorten(cause), unreadable && describeUnreadable(unreadable)].filter(Boolean);
  const folders = (finished.directories ?? [])
    .flatMap(spellingsOf)
    .filter(({ length }) => length > 1)
    .toSorted((a, b) => b.length - a.length);
  return {
    outcome: kind,
    formats: [...new Set([...results, output].flatMap(({ formats }) => formats))],
    failing: [...new Set(names.map((name) => portableName(name, [])))].sort(),
    ...counts,
    tests: counts.tests.map(({ name, status }) => ({ name: portableName(name, folders), status })),
    ...(causes.length > 0 && { cause: causes.join("; ") }),
  };
}

/** On Windows a runner may print `C:\a`, `C:/a`, `/C:/a` in a URL, or under git's `sh`, `/c/a`. */
function spellingsOf(folder: string): string[] {
  if (!/^[a-z]:\\/i.test(folder)) return [folder];
  const slashed = folder.replaceAll("\\", "/");
  return [folder, slashed, `/${slashed}`, `/${slashed.charAt(0).toLowerCase()}${slashed.slice(2)}`];
}

/** The name without what differs between clones and between runs. */
function portableName(name: string, folders: readonly string[]): string {
  let text = name;
  for (const folder of folders)
    text = text
      .replaceAll(`file://${folder}`, folder)
      .replaceAll(`${folder}/`, "")
      .replaceAll(`${folder}\\`, "")
      .replaceAll(folder, ".");
  return oneLine(text).replace(TEMP_PATH, "/tmp/…");
}

function shorten(cause: string): string {
  return truncate(oneLine(cause), MAX_CAUSE_LENGTH);
}

function describeUnreadable({ problem = "is in no known format" }: CombinedOutput): string {
  return `the results file ${shorten(problem)}, so the check's output was read instead`;
}

function readText(text: string): CombinedOutput {
  const xml = looksLikeXml(text) ? readJunit(text) : undefined;
  const lines = xml?.value ? [] : plainLines(text);
  const all = xml?.value ? [xml.value] : readWithEach(lines);
  const summaries = all.flatMap((parsed) => parsed.summaries);
  const passedUntil = summaries.reduce((last, { to, failed }) => (failed ? last : Math.max(last, to)), 0);
  for (const parsed of all) if (isNestedInFinishedRun(parsed, summaries)) parsed.openRuns = [];
  const found = all.filter(({ openRuns, summaries }) => openRuns.length + summaries.length > 0);
  return {
    lines: lines.slice(passedUntil),
    formats: found.map(({ format }) => format),
    failing: found
      .flatMap(({ failing, pending, openRuns }) => (openRuns.length > 0 ? failing.concat(pending) : failing))
      .filter(Boolean),
    errors: found.flatMap((parsed) => (finishedAndPassed(parsed) ? [] : parsed.errors)),
    unfinished: found.some(({ openRuns }) => openRuns.length > 0),
    reportsFailure: reportsFailure(summaries),
    summaries,
    cutShort: found
      .filter(({ openRuns }) => openRuns.length > 0)
      .map(({ format, tests }) => ({
        format,
        tests,
        from: -1,
        to: -1,
        failed: true,
        unit: undefined,
        totals: undefined,
      })),
    problem: xml?.problem,
  };
}

/** gotestsum may print Go's own output too. Only the one that says more is kept, or each test would count twice. */
function readWithEach(lines: readonly string[]): ParsedOutput[] {
  const all = Object.entries(READERS).map(([format, read]) => {
    const parsed = new ParsedOutput(format);
    read(lines, parsed);
    return parsed;
  });
  const summariesOf = (wanted: string): RunnerSummary[] => all.find(({ format }) => format === wanted)?.summaries ?? [];
  if (summariesOf("gotestsum").length === 0) return all;
  const isGoVerbose = summariesOf("go").some(({ tests, totals }) => totals !== undefined && tests.length > 0);
  return all.filter(({ format }) => format !== (isGoVerbose ? "gotestsum" : "go"));
}

/** Whether a run that never ended began inside one that did. Then a test only printed what looks like a beginning. */
function isNestedInFinishedRun({ openRuns }: ParsedOutput, summaries: readonly RunnerSummary[]): boolean {
  const begun = openRuns.at(-1);
  return begun !== undefined && summaries.some(({ from, to }) => from >= 0 && from < begun && begun < to);
}

function finishedAndPassed({ openRuns, summaries }: ParsedOutput): boolean {
  return openRuns.length === 0 && !summaries.some(({ failed }) => failed);
}

function decideOutcome(
  { exitCode, timedOut }: FinishedCommand,
  sources: readonly CombinedOutput[],
  hasFailures: boolean,
): { kind: TestResults["outcome"]; cause?: string } {
  if (timedOut) return { kind: "timeout" };
  const lines = sources.flatMap((source) => source.lines);
  const errors = sources.flatMap((source) => source.errors);
  const crash = errors.find(({ kind }) => kind === "crash");
  const signalled = exitCode > 128 && exitCode < 160;
  if (crash || signalled) return { kind: "crash", cause: crash?.cause ?? crashCause(lines) };
  if (errors[0]) return errors[0];
  if (!hasFailures && (exitCode === 126 || exitCode === 127)) return { kind: "unknown", cause: lines.at(-1) };
  const unfinished = sources.some((source) => source.unfinished);
  if (hasFailures) return unfinished ? { kind: "crash", cause: crashCause(lines) } : { kind: "failed" };
  if (exitCode === 0 && !unfinished && !sources.some(({ reportsFailure }) => reportsFailure)) return { kind: "passed" };
  const noTests = noTestsCause(lines);
  if (noTests !== undefined) return { kind: "unknown", cause: noTests };
  const build = buildCause(lines);
  if (build !== undefined) return { kind: "build", cause: build };
  const cause = crashCause(lines);
  if (cause !== undefined || unfinished) return { kind: "crash", cause };
  return { kind: "unknown", cause: errorLine(lines.filter((line) => !line.startsWith(" "))) };
}
