import { stripControls, truncate } from "#system";
import type { FailureBlock } from "./failure-blocks.ts";
import { type NamedTest, NO_TESTS, type TestStatus, type TestTotals } from "./tests.ts";

/** A test runner's own summary of the run that printed the lines from `from` to `to`. */
export interface RunnerSummary {
  format: string;
  from: number;
  to: number;
  failed: boolean;
  /** The package or target, for a runner that prints a summary for each. */
  unit: string | undefined;
  totals: TestTotals | undefined;
  tests: NamedTest[];
  /** The runner then ran the failures again, and did not say how that went. */
  wasRerun?: boolean;
}

export interface RunnerError {
  kind: "build" | "crash";
  cause: string | undefined;
}

/** What one reader found in a check's output. */
export class ParsedOutput {
  failing: string[] = [];
  /** Failing names that no summary has confirmed yet. A passing test may only have printed them. */
  pending: string[] = [];
  /** The index of the first line of each run that has begun and not ended, or -1 where that is unknown. */
  openRuns: number[] = [];
  summaries: RunnerSummary[] = [];
  /** What each failed test reported, in a format that keeps that with the test. */
  blocks: FailureBlock[] = [];
  errors: RunnerError[] = [];
  /** The tests and the totals of the run that the next summary ends. */
  tests: NamedTest[] = [];
  totals: TestTotals | undefined;
  readonly format: string;

  constructor(format: string) {
    this.format = format;
  }

  addTest(status: TestStatus, ...nameParts: (string | undefined)[]): void {
    this.tests.push({ name: testName(...nameParts), status });
  }

  addPending(...nameParts: (string | undefined)[]): void {
    this.pending.push(testName(...nameParts));
  }

  addError(kind: RunnerError["kind"], cause?: string): void {
    this.errors.push({ kind, cause });
  }

  /** Records a summary at `line`. A run with no known beginning is taken to cover all the lines before it. */
  endRun(line: number, failed: boolean, unit?: string): void {
    const { format, totals } = this;
    // In a run without failures, a line that looks like one is something that a test printed.
    const tests = failed ? this.tests : this.tests.filter(({ status }) => status !== "failed");
    this.summaries.push({ format, from: this.openRuns.pop() ?? -1, to: line, failed, unit, totals, tests });
    if (failed) for (const name of this.pending) this.failing.push(name);
    this.pending = [];
    this.tests = [];
    this.totals = undefined;
  }

  /** Records that the runner found no test to run. */
  endEmptyRun(line: number, unit?: string): void {
    if (this.openRuns.length === 0) this.openRuns.push(line);
    this.totals = NO_TESTS;
    this.endRun(line, false, unit ?? "no tests");
  }
}

// These bounds keep the work on each line and each name constant, whatever the output holds.
const MAX_LINE_LENGTH = 4000;
const MAX_NAME_LENGTH = 500;
const MAX_DEPTH = 16;

/** The lines that are not blank, without colours. */
export function plainLines(text: string): string[] {
  // Cargo ends a colour by choosing a character set, which `stripControls` would leave half of.
  const lines = stripControls(text.replaceAll("\x1b(B", "").replace(/[\u2028\u2029]/g, " ")).match(/[^\n]+/g) ?? [];
  return lines.map((line) => line.slice(0, MAX_LINE_LENGTH).trimEnd()).filter((line) => line !== "");
}

export function testName(...parts: readonly (string | undefined)[]): string {
  const trimmed = parts.map((part) => part?.slice(0, MAX_NAME_LENGTH + 1).trim()).filter(Boolean);
  return truncate(trimmed.join(" > "), MAX_NAME_LENGTH);
}

/** The test and the suites around it, outermost first. */
export function withAncestors<T extends { parent?: T }>(test: T | undefined): T[] {
  const found: T[] = [];
  for (let at = test; at !== undefined && found.length < MAX_DEPTH; at = at.parent) found.unshift(at);
  return found;
}

/** Of an absolute path only the last part is kept, since the rest differs between clones. */
export function stablePath(path: string): string {
  if (!/^(?:\/|file:|[A-Za-z]:[\\/])/.test(path)) return path.replace(/^\.\//, "");
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}
