import { emptyOutput, endRun, type ParsedOutput, stablePath, testName } from "./parsed-output.ts";

export function readCargo(lines: readonly string[]): ParsedOutput {
  const findings = emptyOutput();
  let target: string | undefined;
  let listing = false;
  let compilerSaid: string | undefined;
  for (const [index, line] of lines.entries()) {
    const listed: string | undefined = listing ? /^ {4}(\S.*)/.exec(line)?.[1] : undefined;
    const name = listed ?? /^test (.*) \.\.\. FAILED$/.exec(line)?.[1] ?? /^(.*) --- FAILED$/.exec(line)?.[1];
    const unbuilt = /^error: (?:could not compile|failed to run custom build command for) `([^` ]+)/.exec(line)?.[1];
    listing = line === "failures:" || listed !== undefined;
    target = targetOf(line) ?? target;
    if (/^running \d+ tests?$/.test(line)) {
      findings.openRuns.push(index);
      findings.pending = [];
    } else if (name !== undefined) {
      findings.pending.push(
        testName(target, name.replace(/(?: \(line \d+\))?(?: - (?:should panic|compile(?: fail)?))?$/, "")),
      );
    } else if (/^test result: (?:ok|FAILED)\. \d+ passed/.test(line)) {
      endRun(findings, index, line.startsWith("test result: FAILED"));
    } else if (findings.openRuns.length > 0 && line.startsWith("  process didn't exit successfully: ")) {
      const how = /\((?:signal|exit \w+): [^()]*\)$/.exec(line)?.[0] ?? "";
      findings.errors.push({ kind: "crash", cause: `process didn't exit successfully ${how}` });
      endRun(findings, index, true);
    } else if (unbuilt !== undefined) {
      findings.errors.push({ kind: "build", cause: compilerSaid ?? line });
      findings.pending = [testName(unbuilt)];
      endRun(findings, index, true);
    } else if (/^error(?:\[E\d+\])?: /.test(line)) {
      compilerSaid ??= line;
    }
  }
  return findings;
}

/** The binary's name without its hash, and then its source. */
function targetOf(line: string): string | undefined {
  const [, source, binary] = /^ +Running (?:unittests )?(\S+) \((.*)-[\da-f]{16}(?:\.exe)?\)$/.exec(line) ?? [];
  return binary === undefined ? /^ +Doc-tests (\S+)$/.exec(line)?.[1] : testName(stablePath(`/${binary}`), source);
}
