// Cuts a runner's output into the parts that report one failure each.

export interface FailureBlock {
  /** The test, as the heading spells it. */
  title: string;
  lines: string[];
}

/** The first group is the title. */
const HEADINGS = [
  /^\s*● (?!Console$)(.+)/, // Jest
  /^\s*FAIL {2}(.+ > .+)/, // Vitest
  /^\s*✖ (.+?)(?: \([\d.]+ms\))?$/, // node --test
  /^\s*not ok \d* ?(?:- )?(.+)/, // TAP
  /^_+ (?:ERROR at \w+ of )?(\S.*\S) _+$/, // pytest
  /^(?:FAIL|ERROR): (.+)/, // unittest
  /^\s*(?:--- FAIL:|=== (?:RUN|CONT|NAME|FAIL:)) +(.+?)(?: \([\d.]+s\))?$/, // go test, gotestsum
  /^---- (.+) stdout ----$/, // cargo test
  /^\s*FAIL \[[ \d.]+s\] (?:\(\d+\/\d+\) )?(.+)/, // nextest
  /^\s*\d+\) (.+)/, // Mocha, RSpec, PHPUnit, Minitest
  /^(\S.* > .+) FAILED$/, // Gradle
  /^\[ERROR\] (\S+) .*<<< (?:ERROR|FAILURE)!$/, // Maven
  /^\s+FAIL +(.*".+")$/, // uvu
];

/** A line that reports another test, or the whole run. */
export const END_OF_FAILURE =
  /^(?:\s*(?:[✔✓▶ℹ﹣] |ok \d|1\.\.\d|# (?:Subtest|tests|pass|fail)|--- (?:PASS|SKIP)|=== [A-Z]|\d+ (?:passing|pass$)|PASS |Test Files |Total: |⎯{3}|─{3})|FAIL(?:$|\s)|ok\s|={5}|-+ Captured |failures:$|test result: |Test Suites: |Ran \d+ tests? |DONE \d|Finished in |\d+ (?:runs|tests completed), |ERRORS!|FAILURES!|\[INFO\])/;

const MAX_BLOCKS = 2000;
const MAX_BLOCK_LINES = 400;

export function findFailureBlocks(output: readonly string[]): FailureBlock[] {
  const lines = output.flatMap(unwrapGoJson);
  return [...blocksAfterHeadings(lines), ...lines.flatMap((line, index) => blockAt(lines, line, index))].slice(
    0,
    MAX_BLOCKS,
  );
}

function blocksAfterHeadings(lines: readonly string[]): FailureBlock[] {
  const blocks: FailureBlock[] = [];
  let open: FailureBlock | undefined;
  for (const line of lines) {
    const title = HEADINGS.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
    if (title !== undefined) {
      // Vitest lists the tests that have the same error, and then prints it once.
      const shared = open?.lines.length === 0 && /^\s*FAIL {2}\S/.test(line) ? open.lines : [];
      open = { title, lines: shared };
      blocks.push(open);
    } else if (END_OF_FAILURE.test(line)) open = undefined;
    else if (open && open.lines.length < MAX_BLOCK_LINES) open.lines.push(line);
  }
  return blocks.filter((block) => block.lines.length > 0).map(withWholeTitle);
}

/** Mocha spreads a title over a line for each suite, and ends it with a colon. Minitest has it on the second line. */
function withWholeTitle(block: FailureBlock): FailureBlock {
  const { title, lines } = block;
  if (/^(?:Error|Failure):$/.test(title)) return { title: lines[0] ?? "", lines: lines.slice(1) };
  if (title.endsWith(":")) return block;
  const end = lines.findIndex((line, index) => line.search(/\S/) !== 7 + 2 * index || line.endsWith(":"));
  if (end === -1 || lines[end]?.search(/\S/) !== 7 + 2 * end) return block;
  return { title: [title, ...lines.slice(0, end + 1)].join(" "), lines: lines.slice(end + 1) };
}

/** The failures that do not follow a heading: Bun's come before the name, and two runners have one on the name's line. */
function blockAt(lines: readonly string[], line: string, index: number): FailureBlock | [] {
  const [, title, message] =
    /^(?:FAILED|ERROR) (\S+::.+?) - (.+)/.exec(line) ?? /^\s*✘ \[fail\]: ((.+))/.exec(line) ?? [];
  if (title && message) return { title, lines: [message] };
  const name = /^(?:\(fail\)|✗) (.+?)(?: \[[\d.]+ms\])?$/.exec(line)?.[1];
  if (name === undefined) return [];
  const before = lines.slice(Math.max(0, index - MAX_BLOCK_LINES), index);
  const own = before.slice(before.findLastIndex((each) => /^(?:\((?:pass|fail|skip|todo)\)|[✓✗]) /.test(each)) + 1);
  const start = own.findIndex((each) => /^\w*[eE]rror\b/.test(each));
  const timedOut = lines[index + 1]?.match(/this test timed out.*/) ?? [];
  return { title: name, lines: start === -1 ? [...timedOut] : own.slice(start) };
}

function unwrapGoJson(line: string): string | [] {
  if (!line.startsWith('{"Time":')) return line;
  try {
    const { Output: text } = JSON.parse(line);
    return typeof text === "string" ? text.trimEnd() : [];
  } catch {
    return line;
  }
}
