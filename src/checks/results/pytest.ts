import { linesAfter } from "./causes.ts";
import { emptyOutput, endRun, type ParsedOutput, testName } from "./parsed-output.ts";

const SUMMARY = /^(?:=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z]+(?: [a-z]+)?|no tests ran) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$/;

export function readPytest(lines: readonly string[]): ParsedOutput {
  const findings = emptyOutput();
  // The short summary names tests best. `-v` names them as they end, and `-rN` leaves only the tracebacks' headings.
  let progress: string[] = [];
  let headings: string[] = [];
  let section = "";
  let uncollected = false;
  let raised: string | undefined;
  for (const [index, line] of lines.entries()) {
    const counts = SUMMARY.exec(line)?.[1];
    const title = /^=+ (.*) =+$/.exec(line)?.[1];
    const heading = section === "FAILURES" || section === "ERRORS" ? /^_+ (?!_ )(.*) _+$/.exec(line)?.[1] : undefined;
    if (uncollected && (heading ?? title ?? counts) !== undefined) {
      findings.errors.push({ kind: "build", cause: raised });
      uncollected = false;
    }
    if (counts !== undefined && /passed|failed|error|skipped|deselected|no tests/.test(counts)) {
      if (findings.pending.length === 0) findings.pending = progress.length > 0 ? progress : headings;
      endRun(findings, index, /\d (?:failed|error)/.test(counts));
      progress = [];
      headings = [];
      section = "";
    } else if (title !== undefined) {
      section = title;
      if (title === "test session starts") findings.openRuns.push(index);
    } else if (heading !== undefined) {
      uncollected = heading.startsWith("ERROR collecting ");
      raised = undefined;
      headings.push(testName(heading.replace(/^ERROR (?:collecting|at \w+ of) /, "")));
    } else if (
      /^!+ (?:KeyboardInterrupt|_pytest\.outcomes\.Exit)|^INTERNALERROR> \w+: |^worker '\w+' crashed/.test(line)
    ) {
      findings.errors.push({ kind: "crash", cause: line });
    } else if (line.startsWith("ImportError while loading conftest ")) {
      findings.errors.push({
        kind: "build",
        cause: linesAfter(lines, index).map(exception).findLast(Boolean) ?? line,
      });
      endRun(findings, index, true);
    } else if (section === "short test summary info") {
      const entry = /^(?:FAILED|ERROR) (.*)/.exec(line)?.[1] ?? /^SUBFAILED.*? ([^\s:]+::.*)/.exec(line)?.[1];
      if (entry !== undefined) findings.pending.push(testName(withoutMessage(entry)));
    } else {
      raised = exception(line) ?? raised;
      const ended = /^(.*) (?:FAILED|ERROR)(?: +\[[ \d%/]+\])?$/.exec(line)?.[1];
      if (ended?.includes("::")) progress.push(testName(ended));
    }
  }
  if (findings.pending.length === 0) findings.pending = progress;
  return findings;
}

function exception(line: string): string | undefined {
  return /^E {3}([\w.]+: .*)/.exec(line)?.[1];
}

/** The message follows " - ", which a parameter in brackets may hold too. */
function withoutMessage(entry: string): string {
  const dash = entry.indexOf(" - ");
  if (dash === -1) return entry;
  const bracket = entry.indexOf("[", entry.indexOf("::"));
  if (bracket === -1 || bracket > dash) return entry.slice(0, dash);
  const end = entry.indexOf("] - ", bracket);
  return end === -1 ? entry : entry.slice(0, end + 1);
}
