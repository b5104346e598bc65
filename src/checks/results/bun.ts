import { errorLine, linesAfter } from "./causes.ts";
import { type ParsedOutput, stablePath } from "./parsed-output.ts";

const FILE = /^(?:::group::)?([^\s|][^|]*\.[cm]?[jt]sx?):(?: \(run #\d+\))?$/;
const RESULT = /^(\((?:pass|fail|skip|todo)\)|[✓✗»✎]) (.*)/;
const AFTER_NAME = /(?: \(attempt \d+\))?(?: \[[\d.]+m?s\])?$/;

export function readBun(lines: readonly string[], parsed: ParsedOutput): void {
  let file: string | undefined;
  let fileLoaded = false;
  let inClosingList = false;
  let failed = false;
  for (const [index, line] of lines.entries()) {
    const heading = FILE.exec(line)?.[1];
    const [, mark, name = ""] = RESULT.exec(line) ?? [];
    if (/^bun test v\d/.test(line)) {
      parsed.openRuns.push(index);
      failed = inClosingList = false;
    } else if (heading !== undefined) {
      file = stablePath(heading);
      fileLoaded = inClosingList = false;
    } else if (/^\d+ tests? (?:failed|skipped|todo):$/.test(line)) {
      // The closing list repeats the names without their files.
      inClosingList = true;
    } else if (mark !== undefined && !inClosingList) {
      fileLoaded = true;
      if (mark === "(fail)" || mark === "✗") parsed.addPending(file, name.replace(AFTER_NAME, ""));
    } else if (line === "# Unhandled error between tests") {
      parsed.addPending(file, fileLoaded ? "(unhandled error)" : undefined);
      if (!fileLoaded) parsed.addError("build", errorLine(linesAfter(lines, index)));
    } else if (/^ *[1-9]\d* (?:fail|errors?)$/.test(line)) {
      failed = true;
    } else if (/^Ran \d+ tests? across \d+ files?\./.test(line)) {
      parsed.endRun(index, failed || /^Bailed out after /.test(lines[index + 1] ?? ""));
      failed = inClosingList = false;
    }
  }
}
