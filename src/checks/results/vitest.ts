import { errorLine, linesAfter } from "./causes.ts";
import { type ParsedOutput, testName } from "./parsed-output.ts";

export function readVitest(lines: readonly string[], parsed: ParsedOutput): void {
  let progress: string[] = [];
  let file: string | undefined;
  let inFailureList = false;
  let unhandled: string | undefined;
  for (const [index, line] of lines.entries()) {
    const listed = inFailureList ? /^ FAIL +(\S.*)/.exec(line)?.[1] : undefined;
    const [, indent, failedName] = /^( +)× (.*)/.exec(line) ?? [];
    if (/^ RUN +v\d/.test(line)) {
      parsed.openRuns.push(index);
    } else if (/^⎯+ Failed (?:Tests|Suites) \d/.test(line)) {
      inFailureList = true;
    } else if (listed !== undefined) {
      const unloaded = unloadedFile(listed);
      parsed.addPending(unloaded ?? listed);
      if (unloaded) parsed.addError("build", errorLine(linesAfter(lines, index)));
    } else if (failedName !== undefined) {
      progress.push(testName(indent === " " ? undefined : file, failedName.replace(/ \d+ms(?: \(retry x\d+\))?$/, "")));
    } else if (/^⎯+ (?:Unhandled (?:Rejection|Error)|Uncaught Exception) ⎯/.test(line)) {
      unhandled = lines[index + 1] ?? line;
      if (/Channel closed|Worker (?:exited|forks|threads)/.test(unhandled)) {
        parsed.addError("crash", unhandled);
      } else parsed.pending.push("(unhandled error)");
    } else if (/^ Test Files {2}\S/.test(line)) {
      parsed.endRun(index, line.includes(" failed") || unhandled !== undefined);
      progress = [];
      inFailureList = false;
      unhandled = undefined;
    } else {
      file = /^ ❯ (.*) \(\d+ tests?\b/.exec(line)?.[1] ?? file;
    }
  }
  // The closing list has the full names, but a run that was cut short never prints it.
  if (!inFailureList) parsed.pending = parsed.pending.concat(progress);
}

/** A file that did not load is listed as `a.test.js [ a.test.js ]`. */
function unloadedFile(listed: string): string | undefined {
  const bracket = listed.lastIndexOf(" [ ");
  return bracket > 0 && listed.endsWith(" ]") && !listed.includes(" > ") ? listed.slice(0, bracket) : undefined;
}
