import matter from "gray-matter";
import { BatonError } from "../../system/error.ts";
import { lineAt, MAX_YAML_BYTES } from "../../system/yaml.ts";

/** Offsets into a bean's text. The YAML between `start` and `end` is whole lines. */
export interface FrontMatter {
  start: number;
  end: number;
  bodyStart: number;
}

const OPENING = /^(?:---(?!-)|\+\+\+|;;;)[ \t]*(?:\w+[ \t]*)?(?=\n|$)/;
const YAML_OPENING = /^---[ \t]*(?:ya?ml[ \t]*)?$/i;

export function hasFrontMatter(text: string): boolean {
  return OPENING.test(text.trimStart());
}

/** `text` has LF line ends. Undefined where it opens with no fence. */
export function findFrontMatter(text: string, name: string): FrontMatter | undefined {
  const content = text.trimStart();
  const opening = OPENING.exec(content)?.[0];
  if (opening === undefined) return undefined;
  const fence = text.length - content.length;
  function refuse(offset: number, reason: string, hint: string): BatonError {
    return new BatonError("INVALID_BEAN", `${name}:${lineAt(text, offset)}: ${reason}`, { hint });
  }
  if (!YAML_OPENING.test(opening)) {
    const reason = `the front matter opens with "${opening.trim()}", and only YAML is read`;
    throw refuse(fence, reason, "rewrite it as YAML between two lines of ---");
  }
  const start = fence + opening.length + 1;
  const end = start + yamlLength(text.slice(start, start + MAX_YAML_BYTES + 4));
  if (end - start > MAX_YAML_BYTES) {
    throw refuse(fence, "the front matter is over the limit of 256 KiB", "move long text into the body");
  }
  const closing = /^---[ \t]*(?:\n|$)/.exec(text.slice(end))?.[0];
  if (closing === undefined) {
    throw refuse(end < text.length ? end : fence, "the front matter is not closed", "end it with a line of just ---");
  }
  return { start, end, bodyStart: end + closing.length };
}

/** A file with no fence is all body, and an edit would put a second header above one that merely failed to open. */
export function checkNoMalformedHeader(text: string, name: string): void {
  const top = text.slice(0, 2000);
  const hasKeys = ["title", "status"].every((key) => new RegExp(`(?:^|[{,])\\s*"?${key}"?:`, "m").test(top));
  const refuse = (reason: string, hint: string): BatonError =>
    new BatonError("INVALID_BEAN", `${name}:1: ${reason}`, { hint });
  if (top.includes("\0"))
    throw refuse("it is not UTF-8, and has no byte-order mark to say what it is", "save it as UTF-8");
  if (!hasKeys) return;
  if (/^---\r/.test(top)) throw refuse("its lines end in a bare carriage return", "save it with LF or CRLF line ends");
  throw refuse(
    "it has a title and a status, but does not open with a line of ---",
    "put them between two such lines, at the top",
  );
}

/** How much of `lines` stands above the closing fence: more than there is, if no fence comes. */
function yamlLength(lines: string): number {
  // gray-matter's search for comments takes quadratic time in a run of blank lines, so long runs become spaces.
  const levelled = lines.replace(/\s{64,}/g, (run) => run.slice(-1).padStart(run.length));
  // It gets a bare fence, so it never picks its JavaScript engine, and options, which turn off its cache. Its YAML
  // engine is replaced by one that reads nothing, since the YAML is read only once the limits are checked.
  return matter(`---\n${levelled}`, { engines: { yaml: () => ({}) } }).matter.length;
}
