import * as v from "valibot";
import { parseJson } from "#system";
import { buildCause, crashCause } from "./causes.ts";
import { type ParsedOutput, testName } from "./parsed-output.ts";

const JsonLine = v.object({ Package: v.optional(v.string(), ""), Output: v.string() });
const PACKAGE = /^(ok {2}|FAIL)\t(\S+)(?:\t| \[(build|setup) failed\]$)/;

/** The lines of one package so far. The line that names the package comes last. */
interface TestOutput {
  lines: string[];
  from?: number;
}

export function readGo(lines: readonly string[], parsed: ParsedOutput): void {
  // With `-json` the packages' lines are interleaved. Without it, all are under "".
  const packages = new Map<string, TestOutput>();
  let compilerError: string | undefined;
  for (const [index, raw] of lines.entries()) {
    const isJson = /^\{"(?:Time|Action|ImportPath)":/.test(raw) && raw.includes('"Output":');
    const json = isJson ? parseJson(raw, JsonLine).value : undefined;
    const line = json?.Output.trimEnd() ?? raw;
    const key = json?.Package ?? "";
    const printed = packages.getOrInsert(key, { lines: [] });
    const [, verdict, name, buildFailed] = PACKAGE.exec(line) ?? [];
    if (verdict === undefined) {
      printed.lines.push(line);
      if (line.startsWith("=== RUN ")) printed.from ??= index;
      if (line.includes(".go:")) compilerError ??= buildCause([line]);
      continue;
    }
    packages.delete(key);
    if (verdict === "FAIL") {
      const names = failingTests(printed.lines);
      parsed.pending = names.length > 0 ? names.map((test) => testName(name, test)) : [testName(name)];
      // A test binary that reaches its end says FAIL on a line of its own.
      if (buildFailed) parsed.addError("build", compilerError ?? line);
      else if (!printed.lines.includes("FAIL")) parsed.addError("crash", crashCause(printed.lines));
    }
    parsed.openRuns.push(printed.from ?? index);
    parsed.endRun(index, verdict === "FAIL", name);
  }
  for (const [name, printed] of packages) {
    if (printed.from === undefined) continue;
    for (const test of failingTests(printed.lines)) parsed.addPending(name, test);
    if (!printed.lines.includes("FAIL") && !printed.lines.includes("PASS")) parsed.openRuns.push(printed.from);
    else parsed.endRun(lines.length, printed.lines.findLast((line) => line === "FAIL" || line === "PASS") === "FAIL");
  }
}

/** Leaves out a test that failed only because a subtest did. */
function failingTests(lines: readonly string[]): string[] {
  const names = lines.flatMap((line) => {
    const name = /--- FAIL: (\S+) \([\d.]+s\)$/.exec(line)?.[1];
    // Only subtests and logs are indented.
    return name === undefined || (line.startsWith(" ") && !name.includes("/")) ? [] : [name];
  });
  // With a slash at its end, a test sorts directly before its subtests.
  const sorted = [...new Set(names)].map((name) => `${name}/`).sort();
  return sorted.filter((name, index) => !sorted[index + 1]?.startsWith(name)).map((name) => name.slice(0, -1));
}
