// What is quoted of a set-up that failed. An installer often names the cause first, and then prints pages of usage.
import { type Context, excerpt, redact, truncate } from "#system";

const ERROR_LINE = /(?:^|[\s[])(?:\w{0,40}error|err!|fatal)(?:[\s:[\]]|$)/i;
const WARNING_LINE = /\bwarn(?:ing)?\b/i;
/** npm starts even its empty lines with a label. */
const EMPTY_LINE = /^(?:npm (?:error|ERR!))?\s*$/;
const FIRST_ERROR = { lines: 8, characters: 200 };

/** The end of the output, after its first error if that came earlier. It is fit to store. */
export function setupExcerpt(context: Context, output: string): string {
  const end = excerpt(context, output);
  const lines = linesWithText(redact(output).text);
  const first = lines.findIndex(isError);
  const error = first === -1 ? [] : lines.slice(first, first + FIRST_ERROR.lines);
  const leftOut = error.filter((line) => !end.includes(line.trim()));
  return [...leftOut.map((line) => truncate(line, FIRST_ERROR.characters)), end].join("\n");
}

/** At most `count` lines of a set-up's excerpt: from its first error on, and its last. */
export function setupLines(output: string, count: number): string[] {
  const lines = linesWithText(output);
  const first = lines.findIndex(isError);
  if (first === -1 || first >= lines.length - count) return lines.slice(-count);
  const error = lines.slice(first, first + Math.min(FIRST_ERROR.lines, count - 2));
  return [...error, "…", ...lines.slice(error.length + 1 - count)];
}

function linesWithText(output: string): string[] {
  return output.split("\n").filter((line) => !EMPTY_LINE.test(line));
}

function isError(line: string): boolean {
  return ERROR_LINE.test(line) && !WARNING_LINE.test(line);
}
