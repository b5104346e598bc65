import { errorLine, linesAfter } from "./causes.ts";
import { emptyOutput, endRun, type ParsedOutput, testName } from "./parsed-output.ts";

export function readVitest(lines: readonly string[]): ParsedOutput {
  const findings = emptyOutput();
  let progress: string[] = [];
  let file: string | undefined;
  let listing = false;
  let unhandled: string | undefined;
  for (const [index, line] of lines.entries()) {
    const listed = listing ? /^ FAIL +(\S.*)/.exec(line)?.[1] : undefined;
    const [, indent, crossed] = /^( +)× (.*)/.exec(line) ?? [];
    if (/^ RUN +v\d/.test(line)) {
      findings.openRuns.push(index);
    } else if (/^⎯+ Failed (?:Tests|Suites) \d/.test(line)) {
      listing = true;
    } else if (listed !== undefined) {
      const unloaded = unloadedFile(listed);
      findings.pending.push(testName(unloaded ?? listed));
      if (unloaded) findings.errors.push({ kind: "build", cause: errorLine(linesAfter(lines, index)) });
    } else if (crossed !== undefined) {
      progress.push(testName(indent === " " ? undefined : file, crossed.replace(/ \d+ms(?: \(retry x\d+\))?$/, "")));
    } else if (/^⎯+ (?:Unhandled (?:Rejection|Error)|Uncaught Exception) ⎯/.test(line)) {
      unhandled = lines[index + 1] ?? line;
      if (/Channel closed|Worker (?:exited|forks|threads)/.test(unhandled)) {
        findings.errors.push({ kind: "crash", cause: unhandled });
      } else findings.pending.push("(unhandled error)");
    } else if (/^ Test Files {2}\S/.test(line)) {
      endRun(findings, index, line.includes(" failed") || unhandled !== undefined);
      progress = [];
      listing = false;
      unhandled = undefined;
    } else {
      file = /^ ❯ (.*) \(\d+ tests?\b/.exec(line)?.[1] ?? file;
    }
  }
  // The closing list has the full names, but a run that was cut short never prints it.
  if (!listing) findings.pending = findings.pending.concat(progress);
  return findings;
}

/** A file that did not load is listed as `a.test.js [ a.test.js ]`. */
function unloadedFile(listed: string): string | undefined {
  const bracket = listed.lastIndexOf(" [ ");
  return bracket > 0 && listed.endsWith(" ]") && !listed.includes(" > ") ? listed.slice(0, bracket) : undefined;
}
