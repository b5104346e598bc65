import { buildCause, crashCause, errorLine } from "./causes.ts";
import { emptyOutput, endRun, type ParsedOutput, type RunnerError, stablePath } from "./parsed-output.ts";
import { adopt, failingLeaves, type TestNode } from "./tree.ts";

const RESULT = /^( *)([✔✖﹣▶⚠]) (.*)/;
const TIMED = /^(.*) \(\d[\d.]*ms\)( # .*)?$/;

/** The spec reporter of `node --test`. Its other reporters write TAP and JUnit XML. */
export function readNode(lines: readonly string[]): ParsedOutput {
  const findings = emptyOutput();
  const printed = new Map<string, TestNode>();
  const runs: { points: TestNode[]; end: number; failed: boolean }[] = [];
  let points: TestNode[] = [];
  let orphans: TestNode[] = [];
  let begun = false;
  for (const [index, line] of lines.entries()) {
    if (/^ℹ fail \d+$/.test(line)) {
      runs.push({
        points,
        end: index,
        failed: line !== "ℹ fail 0" || /^ℹ cancelled [1-9]/.test(lines[index + 1] ?? ""),
      });
      points = [];
      orphans = [];
      begun = false;
    }
    const abort = nodeAbort(line);
    if (abort) findings.errors.push(abort);
    const [, indent = "", mark, text = ""] = RESULT.exec(line) ?? [];
    if (mark === undefined || text === "failing tests:") continue;
    // Only the closing list says which file a test is in. It repeats the test's line, duration and all.
    const file = /^test at (.*):\d+:\d+$/.exec(lines[index - 1] ?? "")?.[1];
    const earlier = printed.get(text);
    if (file !== undefined || (earlier && runs.length > 0 && !begun)) {
      if (earlier && (file === undefined || stablePath(file) !== earlier.name)) earlier.file ??= file;
      continue;
    }
    const [, timed, directive] = TIMED.exec(text) ?? [];
    if (mark === "▶" && timed === undefined) continue;
    // Linters and other runners use the same marks, but none of them gives fractions of a millisecond.
    begun ||= /\.\d+ms\)/.test(text);
    const point = {
      name: timed ?? text,
      indent: indent.length,
      failed: mark === "✖",
      excused: directive !== undefined,
    };
    if (point.failed && lines[index + 1]?.trim() === "'test failed'") {
      point.name = stablePath(point.name);
      findings.errors.push(fileProcessError(lines, index));
    }
    adopt(orphans, point);
    points.push(point);
    if (point.failed) printed.set(text, point);
  }
  for (const run of runs) {
    findings.pending = failingLeaves(run.points);
    endRun(findings, run.end, run.failed);
  }
  if (begun) return { ...findings, openRuns: [-1], pending: failingLeaves(points) };
  return findings;
}

/** Node reports a file whose process died as one test, after whatever that process printed. */
export function fileProcessError(lines: readonly string[], index: number): RunnerError {
  const before = lines.slice(Math.max(0, index - 40), index).map((line) => line.replace(/^# /, ""));
  const own = before.slice(before.findLastIndex((line) => /^ *(?:[✔✖] |(?:not )?ok \d)/.test(line)) + 1);
  const cause = buildCause(own);
  if (cause !== undefined) return { kind: "build", cause };
  const thrown = errorLine(own);
  return thrown === undefined ? { kind: "crash", cause: crashCause(own) } : { kind: "build", cause: thrown };
}

/** Once a test of a file has failed, this is the only sign that the file's process died. */
export function nodeAbort(line: string): RunnerError | undefined {
  return /^(?:# )?-+ Native stack trace -+$/.test(line) ? { kind: "crash", cause: undefined } : undefined;
}
