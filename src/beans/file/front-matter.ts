import matter from "gray-matter";
import { BatonError, isMap, lineAt, MAX_YAML_BYTES, readYaml } from "#system";

/** A bean's text in four parts that join to give it back, and the parsed YAML. */
export interface FrontMatter {
  opening: string;
  /** Whole lines. */
  yaml: string;
  closing: string;
  body: string;
  data: Record<string, unknown>;
}

const OPENING = /^(?:---(?!-)|\+\+\+|;;;)[ \t]*(?:\w+[ \t]*)?(?=\n|$)/;
const YAML_OPENING = /^---[ \t]*(?:ya?ml[ \t]*)?$/i;

export function hasFrontMatter(text: string): boolean {
  return OPENING.test(text.trimStart());
}

/** `text` has LF line ends. Undefined if it does not open with a fence. */
export function splitFrontMatter(text: string, name: string): FrontMatter | undefined {
  const fence = OPENING.exec(text.trimStart())?.[0];
  if (fence === undefined) return undefined;
  const fenceStart = text.length - text.trimStart().length;
  const start = fenceStart + fence.length + 1;
  const errorAt = (offset: number, reason: string, hint: string) => beanError(name, lineAt(text, offset), reason, hint);
  if (!YAML_OPENING.test(fence)) {
    const reason = `the front matter opens with "${fence.trim()}", and only YAML is read`;
    throw errorAt(fenceStart, reason, "rewrite it as YAML between two lines of ---");
  }
  /** gray-matter takes a block of any size, and ends it at any line that begins with `---` or at the end of the text. */
  function checkBlock(block: string): Omit<FrontMatter, "data"> {
    const yaml = `${block.replace(/\ud800/gu, "")}\n`.slice(1);
    const end = start + yaml.length;
    if (yaml.length > MAX_YAML_BYTES) {
      throw errorAt(fenceStart, "the front matter is over the limit of 256 KiB", "move long text into the body");
    }
    const closing = /^---[ \t]*(?:\n|$)/.exec(text.slice(end))?.[0];
    if (closing) return { opening: text.slice(0, start), yaml, closing, body: text.slice(end + closing.length) };
    const offset = end < text.length ? end : fenceStart;
    throw errorAt(offset, "the front matter is not closed", "end it with a line of just ---");
  }
  function yamlEngine(block: string): object {
    const data = readYaml(checkBlock(block).yaml, name, { firstLine: lineAt(text, start) }) ?? {};
    if (isMap(data)) return data;
    throw errorAt(start, "the front matter is not a map of keys", "write it as lines such as `title: Fix the login`");
  }
  // gray-matter takes quadratic time in a run of blank lines, so long runs are broken up with a lone surrogate, which
  // decoded text never holds. It is given a bare fence, so that it never picks its JavaScript engine.
  const source = text.slice(start, start + MAX_YAML_BYTES + 4).replace(/\s{64}(?=\s)/g, "$&\ud800");
  const file = matter(`---\n${source}`, { engines: { yaml: yamlEngine } });
  return { ...checkBlock(file.matter), data: file.data };
}

export function beanError(name: string, line: number, reason: string, hint: string): BatonError {
  return new BatonError("INVALID_BEAN", `${name}:${line}: ${reason}`, { hint });
}

/** A file with no fence is all body. If it has a header that is only mistyped, an edit would add a second one. */
export function checkNoMalformedHeader(text: string, name: string): void {
  const top = text.slice(0, 2000);
  const error = (reason: string, hint: string) => beanError(name, 1, reason, hint);
  if (top.includes("\0"))
    throw error("it is not UTF-8, and has no byte-order mark to say what it is", "save it as UTF-8");
  if (!["title", "status"].every((key) => new RegExp(`(?:^|[{,])\\s*"?${key}"?:`, "m").test(top))) return;
  if (/^---\r/.test(top)) throw error("its lines end in a bare carriage return", "save it with LF or CRLF line ends");
  const reason = "it has a title and a status, but does not open with a line of ---";
  throw error(reason, "put them between two such lines, at the top");
}
