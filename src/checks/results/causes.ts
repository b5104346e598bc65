const BUILD = [
  /^(?:# )?\[?(?:SyntaxError|IndentationError|ImportError|ModuleNotFoundError)\b/,
  /^(?:# )?\[?[Ee]rror(?: \[\w+\])?: Cannot find (?:module|package) /,
  /(?:^|: | - )error TS\d+: /,
  /^[^\s:]+:\d+(?::\d+)?: (?:fatal )?error: /,
  /^(?:vet: )?[^\s:]+\.go:\d+:\d+: /,
  /^error\[E\d+\]: /,
];
const CRASH = [
  /Fatal Python error: /,
  /^(?:# )?FATAL ERROR: /,
  /^panic(?:\([\w ]+\))?: |^fatal error: |^fatal runtime error: /,
  /^thread '[^']*'(?: \(\d+\))? panicked at /,
  /(?:^|: |\d )(?:Segmentation fault|Aborted|Killed|Bus error|Illegal instruction)(?:$| {2}| \(core dumped\))/,
];
const NO_TESTS =
  /^(?:error: )?(?:No tests? (?:files )?found|0 test files matching|The following filters did not match)|^(?:=+ )?(?:no tests ran|\d+ deselected) in |^error: regex .* matched 0 tests/;

export function buildCause(lines: readonly string[]): string | undefined {
  return lines.find((line) => BUILD.some((pattern) => pattern.test(line)));
}

export function crashCause(lines: readonly string[]): string | undefined {
  for (const pattern of CRASH) {
    const line = lines.findLast((line) => pattern.test(line));
    // Python prints this on the same line as pytest's row of dots.
    if (line !== undefined) return line.slice(Math.max(0, line.indexOf("Fatal Python error: ")));
  }
  return undefined;
}

export function noTestsCause(lines: readonly string[]): string | undefined {
  return lines.find((line) => NO_TESTS.test(line));
}

export function errorLine(lines: readonly string[]): string | undefined {
  return lines.find((line) => /^\s*(?:# )?\[?(?:\w*Error|error|ERROR|fatal|npm error|npm ERR!)(?:[: ]|$)/.test(line));
}

/** The 40 lines after a heading, where its message is. The limit keeps the reading time linear. */
export function linesAfter(lines: readonly string[], index: number): string[] {
  return lines.slice(index + 1, index + 41);
}
