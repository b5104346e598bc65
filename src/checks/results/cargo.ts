import { emptyOutput, endRun, type ParsedOutput, stablePath, testName } from "./parsed-output.ts";

export function readCargo(lines: readonly string[]): ParsedOutput {
  const parsed = emptyOutput();
  let target: string | undefined;
  let inFailureList = false;
  let compilerError: string | undefined;
  for (const [index, line] of lines.entries()) {
    const listed: string | undefined = inFailureList ? /^ {4}(\S.*)/.exec(line)?.[1] : undefined;
    const name = listed ?? /^test (.*) \.\.\. FAILED$/.exec(line)?.[1] ?? /^(.*) --- FAILED$/.exec(line)?.[1];
    const failedCrate = /^error: (?:could not compile|failed to run custom build command for) `([^` ]+)/.exec(
      line,
    )?.[1];
    inFailureList = line === "failures:" || listed !== undefined;
    target = readTarget(line) ?? target;
    if (/^running \d+ tests?$/.test(line)) {
      parsed.openRuns.push(index);
      parsed.pending = [];
    } else if (name !== undefined) {
      parsed.pending.push(
        testName(target, name.replace(/(?: \(line \d+\))?(?: - (?:should panic|compile(?: fail)?))?$/, "")),
      );
    } else if (/^test result: (?:ok|FAILED)\. \d+ passed/.test(line)) {
      endRun(parsed, index, line.startsWith("test result: FAILED"));
    } else if (parsed.openRuns.length > 0 && line.startsWith("  process didn't exit successfully: ")) {
      const how = /\((?:signal|exit \w+): [^()]*\)$/.exec(line)?.[0] ?? "";
      parsed.errors.push({ kind: "crash", cause: `process didn't exit successfully ${how}` });
      endRun(parsed, index, true);
    } else if (failedCrate !== undefined) {
      parsed.errors.push({ kind: "build", cause: compilerError ?? line });
      parsed.pending = [testName(failedCrate)];
      endRun(parsed, index, true);
    } else if (/^error(?:\[E\d+\])?: /.test(line)) {
      compilerError ??= line;
    }
  }
  return parsed;
}

/** The binary's name without its hash, and then its source. */
function readTarget(line: string): string | undefined {
  const [, source, binary] = /^ +Running (?:unittests )?(\S+) \((.*)-[\da-f]{16}(?:\.exe)?\)$/.exec(line) ?? [];
  return binary === undefined ? /^ +Doc-tests (\S+)$/.exec(line)?.[1] : testName(stablePath(`/${binary}`), source);
}
