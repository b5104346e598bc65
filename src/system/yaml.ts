import type { CST, ParsedNode, Scalar } from "yaml";
import { BatonError } from "./error.ts";

export const MAX_YAML_BYTES = 256 * 1024;
const MAX_DEPTH = 64;
const NULL = /^(?:|~|null|Null|NULL)$/;

/** YAML text, and where it came from. `firstLine` is the line of the file on which the text begins. */
export interface YamlSource {
  text: string;
  name: string;
  firstLine: number;
}

/**
 * Maps, lists and scalars, each scalar as the text written: `0123` and `true` are strings. An empty text or value, and
 * a bare `~` or `null`, are null. Of two equal keys the last wins.
 */
export function readYaml(text: string, name: string, { firstLine = 1 } = {}): unknown {
  const source = { text, name, firstLine };
  if (Buffer.byteLength(text) > MAX_YAML_BYTES) throw yamlError(source, 0, "the YAML is over the limit of 256 KiB");
  return readSimpleYaml(text) ?? readFullYaml(source);
}

/** Refuses tags, because YAML would read the `!` of the command `! grep x` as one, and so invert the command. */
export function readCommandsYaml(text: string, name: string): unknown {
  const data = readYaml(text, name);
  const source = { text, name, firstLine: 1 };
  if (!text.includes("!")) return data;
  loadYaml().visit(parseYaml(source), {
    Scalar(_, { tag, range }) {
      if (tag?.startsWith("!"))
        throw yamlError(source, range?.[0] ?? 0, "a value that begins with ! is read as a tag, and would lose it");
    },
  });
  return data;
}

export function readFullYaml(source: YamlSource): unknown {
  return expandAliases(parseYaml(source), source, new Map()).value;
}

/** The syntax tree, whose ranges are offsets into the text. */
export function parseYaml(source: YamlSource): ParsedNode | null {
  const { Composer, Lexer, Parser } = loadYaml();
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(source.text)) {
    tokens.push(...parser.next(lexeme));
    // The composer recurses, so depth is refused before it starts. The stack also holds the document and a scalar.
    if (parser.stack.length > MAX_DEPTH + 2) throw tooDeepError(source, parser.offset);
  }
  tokens.push(...parser.end());
  const composer = new Composer({ schema: "failsafe", resolveKnownTags: false, uniqueKeys: false });
  const [document, second] = composer.compose(tokens, true, source.text.length);
  const [error] = document?.errors ?? [];
  if (error) throw yamlError(source, error.pos[0], `invalid YAML (${error.message})`);
  if (second) throw yamlError(source, second.range[0], "a second YAML document begins");
  return document?.contents ?? null;
}

/** Loading `yaml` takes longer than all the rest of a short command, so it is loaded on first use. */
function loadYaml(): typeof import("yaml") {
  return require("yaml");
}

export function scalarText(node: Scalar.Parsed): string | null {
  return node.type === "PLAIN" && node.tag === undefined && NULL.test(node.source) ? null : node.source;
}

/** A value, with the size and depth that it would have if its aliases were written out. */
interface ExpandedYaml {
  value: unknown;
  size: number;
  depth: number;
}

function expandAliases(node: ParsedNode | null, source: YamlSource, anchors: Map<string, ExpandedYaml>): ExpandedYaml {
  const { isAlias, isScalar, isSeq } = loadYaml();
  if (node === null) return { value: null, size: 0, depth: 0 };
  if (isAlias(node)) {
    const target = anchors.get(node.source);
    if (target) return target;
    throw yamlError(source, node.range[0], `the alias *${node.source} has no finished anchor above it`);
  }
  const expanded: ExpandedYaml = { value: null, size: 1, depth: 0 };
  const offset = node.range[0];
  function expandChild(each: ParsedNode | null): unknown {
    const { value, size, depth } = expandAliases(each, source, anchors);
    expanded.size += size;
    expanded.depth = Math.max(expanded.depth, depth + 1);
    if (expanded.size > MAX_YAML_BYTES) throw yamlError(source, offset, "aliases expand past the limit of 256 KiB");
    if (expanded.depth > MAX_DEPTH) throw tooDeepError(source, offset);
    return value;
  }
  function key(each: ParsedNode | null): string {
    const value = expandChild(each);
    return typeof value === "string" ? value : source.text.slice(each?.range[0] ?? 0, each?.range[1] ?? 0);
  }
  if (isScalar(node)) {
    expanded.value = scalarText(node);
    expanded.size = Math.max(1, node.source.length);
  } else if (isSeq(node)) {
    expanded.value = node.items.map(expandChild);
  } else {
    expanded.value = Object.fromEntries(node.items.map((pair) => [key(pair.key), expandChild(pair.value)]));
  }
  if (node.anchor) anchors.set(node.anchor, expanded);
  return expanded;
}

const UNUSUAL_CHARACTER = /[^\n -~\u00a1-\u2027\u2030-\ufefe]/;
const SIMPLE_LINE = /^( *)(?:([A-Za-z][\w-]{0,99}):(?: (.+))?|- (.+))$/;
const SIMPLE_SCALAR = /^(?:'((?:[^']|'')*)'|"([^"\\]*)"|([^-?:,[\]{}#&*!|>'"%@` ].*))$/;

interface SimpleLine {
  indent: number;
  /** Undefined for an item of a list. */
  key: string | undefined;
  /** Undefined where the value is on the lines below. */
  value: string | null | undefined;
}

/**
 * A fast path for the YAML that tools write: block maps and lists of one-line scalars. It returns undefined for
 * anything else, valid or not. A property test checks that it agrees with `readFullYaml`.
 */
export function readSimpleYaml(text: string): Record<string, unknown> | undefined {
  const lines = parseSimpleLines(text)?.reverse() ?? [];
  function map(indent: number, depth: number): Record<string, unknown> {
    const entries: Record<string, unknown> = {};
    for (let line = lines.at(-1); line?.indent === indent && line.key !== undefined; line = lines.at(-1)) {
      lines.pop();
      entries[line.key] = line.value === undefined ? nestedValue(indent, depth) : line.value;
    }
    return entries;
  }
  function nestedValue(indent: number, depth: number): unknown {
    const first = lines.at(-1);
    if (first === undefined || first.indent < indent || depth === MAX_DEPTH) return null;
    if (first.key !== undefined) return first.indent > indent ? map(first.indent, depth + 1) : null;
    const items: unknown[] = [];
    while (lines.at(-1)?.indent === first.indent && lines.at(-1)?.key === undefined) items.push(lines.pop()?.value);
    return items;
  }
  if (lines.length === 0) return undefined;
  const entries = map(0, 1);
  return lines.length === 0 ? entries : undefined;
}

function parseSimpleLines(text: string): SimpleLine[] | undefined {
  if (UNUSUAL_CHARACTER.test(text)) return undefined;
  const lines: SimpleLine[] = [];
  for (const line of text.split("\n")) {
    if (/^ *(?:#|$)/.test(line)) continue;
    const [, spaces, key, afterKey, afterDash] = SIMPLE_LINE.exec(line) ?? [];
    const written = afterKey ?? afterDash;
    const value = written === undefined ? undefined : parseSimpleScalar(written);
    if (spaces === undefined || (written !== undefined && value === undefined)) return undefined;
    lines.push({ indent: spaces.length, key, value });
  }
  return lines;
}

function parseSimpleScalar(written: string): string | null | undefined {
  const [, single, double, plain] = SIMPLE_SCALAR.exec(written) ?? [];
  if (plain === undefined) return single?.replaceAll("''", "'") ?? double;
  if (/: | #|[: ]$/.test(plain)) return undefined;
  return NULL.test(plain) ? null : plain;
}

/** The line, counted from 1, that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** The last line that sets `key`, for an error about its value. 1 if the key is not found. */
export function lineOfKey(text: string, key: string): number {
  return Math.max(1, text.split("\n").findLastIndex((line) => line.trimStart().startsWith(`${key}:`)) + 1);
}

/** Mistakes that a person cannot see in an editor, or that the parser's own message does not name. */
const COMMON_MISTAKES = [
  { pattern: /\r(?!\n)/, advice: "its lines end in a bare carriage return, so save it with LF or CRLF" },
  { pattern: /^```/m, advice: "take away the code fence around it" },
  { pattern: /^ *\t/m, advice: "indent with spaces, not tabs" },
  { pattern: /:\u00a0|^ *\u00a0/m, advice: "it has a no-break space where an ordinary one belongs" },
  { pattern: /^\w+:[^\s]/m, advice: "a key needs a space after its colon" },
];

function tooDeepError(source: YamlSource, offset: number): BatonError {
  return yamlError(source, offset, `the YAML is nested deeper than the limit of ${MAX_DEPTH}`);
}

function yamlError({ text, name, firstLine }: YamlSource, offset: number, reason: string): BatonError {
  const line = firstLine - 1 + lineAt(text, Math.min(offset, text.trimEnd().length));
  const cause = COMMON_MISTAKES.find(({ pattern }) => pattern.test(text))?.advice;
  return new BatonError("INVALID_YAML", `${name}:${line}: ${reason}`, {
    hint: `correct line ${line} of ${name}; ${cause ?? 'text that holds ": " or starts with a symbol needs quotes'}`,
  });
}
