import { errorLine, linesAfter } from "./causes.ts";
import { type ParsedOutput, type RunnerError, stablePath } from "./parsed-output.ts";

export function readJest(lines: readonly string[], parsed: ParsedOutput): void {
  let file: string | undefined;
  for (const [index, line] of lines.entries()) {
    const [, verdict, path = ""] = /^ ?(PASS|FAIL) +(\S.*)/.exec(line) ?? [];
    const title = /^ {2}● (.*)/.exec(line)?.[1];
    if (verdict !== undefined) {
      file = verdict === "FAIL" ? stablePath(path.replace(/ \(\d[^()]*\)$/, "")) : undefined;
    } else if (title !== undefined && /^ process\.exit called with /.test(title)) {
      parsed.openRuns = [-1];
      parsed.addError("crash", title);
    } else if (title !== undefined && title !== "Console" && file !== undefined) {
      parsed.openRuns = [-1];
      const didNotLoad = title === "Test suite failed to run";
      parsed.addPending(file, didNotLoad ? undefined : title.replaceAll(" › ", " > "));
      if (didNotLoad) parsed.errors.push(suiteError(linesAfter(lines, index)));
    } else if (/^Test Suites: .*\d total$/.test(line)) {
      parsed.endRun(index, line.includes(" failed"));
      file = undefined;
    }
  }
}

function suiteError(message: readonly string[]): RunnerError {
  const [first = ""] = message;
  if (/jest worker|Call retries were exceeded/i.test(first)) return { kind: "crash", cause: first };
  // A page of general advice comes before the syntax error itself.
  const startsWithAdvice = first.includes("Jest encountered an unexpected token");
  return { kind: "build", cause: (startsWithAdvice ? errorLine(message) : undefined) ?? first };
}
