import { stripControls, truncate } from "../../system/text.ts";

/** A runner's own verdict on the lines from `from` to `to`. */
export interface RunnerSummary {
  from: number;
  to: number;
  failed: boolean;
}

export interface RunnerError {
  kind: "build" | "crash";
  cause: string | undefined;
}

/** What one runner's reader saw. */
export interface ParsedOutput {
  failing: string[];
  /** Names that no summary has confirmed yet. They may be a passing test's log. */
  pending: string[];
  /** The first lines of the runs that have begun and not ended. */
  openRuns: number[];
  summaries: RunnerSummary[];
  errors: RunnerError[];
}

// These bounds keep the work on each line and each name constant, whatever the output holds.
const LONGEST_LINE = 4000;
const LONGEST_NAME = 500;
const DEEPEST_NAME = 16;

/** The lines that are not blank, without colours. */
export function plainLines(text: string): string[] {
  // Cargo ends a colour by choosing a character set, which `inert` would leave half of.
  const lines = stripControls(text.replaceAll("\x1b(B", "").replace(/[\u2028\u2029]/g, " ")).match(/[^\n]+/g) ?? [];
  return lines.map((line) => line.slice(0, LONGEST_LINE).trimEnd()).filter((line) => line !== "");
}

export function emptyOutput(): ParsedOutput {
  return { failing: [], pending: [], openRuns: [], summaries: [], errors: [] };
}

/** A run with no known beginning is taken to cover all that came before its summary. */
export function endRun(findings: ParsedOutput, line: number, failed: boolean): void {
  findings.summaries.push({ from: findings.openRuns.pop() ?? -1, to: line, failed });
  if (failed) for (const name of findings.pending) findings.failing.push(name);
  findings.pending = [];
}

export function testName(...parts: readonly (string | undefined)[]): string {
  const said = parts.map((part) => part?.slice(0, LONGEST_NAME + 1).trim()).filter(Boolean);
  return truncate(said.join(" > "), LONGEST_NAME);
}

/** The outermost first. */
export function withAncestors<T extends { parent?: T | undefined }>(test: T | undefined): T[] {
  const found: T[] = [];
  for (let at = test; at !== undefined && found.length < DEEPEST_NAME; at = at.parent) found.unshift(at);
  return found;
}

/** Of an absolute path only the last part is kept, since the rest differs between clones. */
export function stablePath(path: string): string {
  if (!/^(?:\/|file:|[A-Za-z]:[\\/])/.test(path)) return path.replace(/^\.\//, "");
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}
