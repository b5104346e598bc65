import { type ParsedOutput, stablePath, testName } from "./parsed-output.ts";

const FAILED_CRATE = /^error: (?:could not compile|failed to run custom build command for) `([^` ]+)/;

export function readCargo(lines: readonly string[], parsed: ParsedOutput): void {
  let target: string | undefined;
  let inFailureList = false;
  let compilerError: string | undefined;
  for (const [index, line] of lines.entries()) {
    const listed: string | undefined = inFailureList ? /^ {4}(\S.*)/.exec(line)?.[1] : undefined;
    const name = listed ?? /^test (.*) \.\.\. FAILED$/.exec(line)?.[1] ?? /^(.*) --- FAILED$/.exec(line)?.[1];
    const failedCrate = FAILED_CRATE.exec(line)?.[1];
    inFailureList = line === "failures:" || listed !== undefined;
    target = readTarget(line) ?? target;
    if (/^running \d+ tests?$/.test(line)) {
      parsed.openRuns.push(index);
      parsed.pending = [];
    } else if (name !== undefined) {
      parsed.addPending(target, name.replace(/(?: \(line \d+\))?(?: - (?:should panic|compile(?: fail)?))?$/, ""));
    } else if (/^test result: (?:ok|FAILED)\. \d+ passed/.test(line)) {
      parsed.endRun(index, line.startsWith("test result: FAILED"), target);
    } else if (parsed.openRuns.length > 0 && line.startsWith("  process didn't exit successfully: ")) {
      const how = /\((?:signal|exit \w+): [^()]*\)$/.exec(line)?.[0] ?? "";
      parsed.addError("crash", `process didn't exit successfully ${how}`);
      parsed.endRun(index, true);
    } else if (failedCrate !== undefined) {
      parsed.addError("build", compilerError ?? line);
      parsed.pending = [testName(failedCrate)];
      parsed.endRun(index, true);
    } else if (/^error(?:\[E\d+\])?: /.test(line)) {
      compilerError ??= line;
    }
  }
}

/** The binary's name without its hash, and then its source. */
function readTarget(line: string): string | undefined {
  const [, source, binary] = /^ +Running (?:unittests )?(\S+) \((.*)-[\da-f]{16}(?:\.exe)?\)$/.exec(line) ?? [];
  return binary === undefined ? /^ +Doc-tests (\S+)$/.exec(line)?.[1] : testName(stablePath(`/${binary}`), source);
}
