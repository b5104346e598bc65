import * as v from "valibot";
import { parseJson } from "../../system/disk/json.ts";
import { buildCause, crashCause } from "./causes.ts";
import { emptyOutput, endRun, type ParsedOutput, testName } from "./parsed-output.ts";

const Event = v.object({ Package: v.optional(v.string(), ""), Output: v.string() });
const PACKAGE = /^(ok {2}|FAIL)\t(\S+)(?:\t| \[(build|setup) failed\]$)/;

/** What a package has printed so far. Its name comes last. */
interface TestOutput {
  lines: string[];
  from?: number;
}

export function readGo(lines: readonly string[]): ParsedOutput {
  const findings = emptyOutput();
  // With `-json` the packages' lines are interleaved. Without it, all are under "".
  const packages = new Map<string, TestOutput>();
  let compilerSaid: string | undefined;
  for (const [index, raw] of lines.entries()) {
    const isEvent = /^\{"(?:Time|Action|ImportPath)":/.test(raw) && raw.includes('"Output":');
    const event = isEvent ? parseJson(raw, Event).value : undefined;
    const line = event?.Output.trimEnd() ?? raw;
    const key = event?.Package ?? "";
    const printed = packages.get(key) ?? { lines: [] };
    packages.set(key, printed);
    const [, verdict, name, unbuilt] = PACKAGE.exec(line) ?? [];
    if (verdict === undefined) {
      printed.lines.push(line);
      if (line.startsWith("=== RUN ")) printed.from ??= index;
      if (line.includes(".go:")) compilerSaid ??= buildCause([line]);
      continue;
    }
    packages.delete(key);
    if (verdict === "FAIL") {
      const names = failingTests(printed.lines);
      findings.pending = names.length > 0 ? names.map((test) => testName(name, test)) : [testName(name)];
      // A test binary that reaches its end says FAIL on a line of its own.
      if (unbuilt) findings.errors.push({ kind: "build", cause: compilerSaid ?? line });
      else if (!printed.lines.includes("FAIL"))
        findings.errors.push({ kind: "crash", cause: crashCause(printed.lines) });
    }
    findings.openRuns.push(printed.from ?? index);
    endRun(findings, index, verdict === "FAIL");
  }
  for (const [name, printed] of packages) {
    if (printed.from === undefined) continue;
    for (const test of failingTests(printed.lines)) findings.pending.push(testName(name, test));
    if (!printed.lines.includes("FAIL") && !printed.lines.includes("PASS")) findings.openRuns.push(printed.from);
    else
      endRun(findings, lines.length, printed.lines.findLast((line) => line === "FAIL" || line === "PASS") === "FAIL");
  }
  return findings;
}

/** Without the tests that failed because a subtest did. */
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
