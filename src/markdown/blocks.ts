// Reads markdown into blocks, and quotes outside text so that it cannot become markup.
import type { Env, MarkdownIt, Token } from "markdown-it";
import { oneLine, stripControls } from "#system";

export type Block =
  | { kind: "item"; text: string; checkbox: boolean }
  | { kind: "table"; header: string[]; rows: string[][] }
  | { kind: "paragraph" | "other"; text: string };

/** A block and its lines, counted from 0. `end` is the line after it. */
export interface SourceBlock {
  /** markdown-it's name for it, such as `paragraph`, `heading` or `list_item`. */
  type: string;
  tag: string;
  start: number;
  end: number;
  /** The unparsed content of a paragraph or heading. */
  content: string;
  /** Holds the document's link definitions, which `content` may refer to. */
  environment: Env;
}

const parsers = new Map<string, MarkdownIt>();

const TABLE_RULE = /^\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?$/;

export function splitLines(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

/** The library takes milliseconds to load, and most commands parse no markdown. */
function loadParser(factory: "createParser" | "createBlockParser"): MarkdownIt {
  return parsers.getOrInsertComputed(factory, () => {
    const factories: typeof import("./parser.ts") = require("./parser.ts");
    return factories[factory]();
  });
}

/** The top-level blocks, with each list replaced by its items. `onlyTag`, such as `h2`, saves memory in a long text. */
export function topBlocks(text: string, onlyTag?: string): SourceBlock[] {
  const environment = { onlyTag };
  return loadParser("createBlockParser")
    .parse(text, environment)
    .flatMap(({ type, tag, map }, index, tokens) => {
      if (map === null || type === "inline" || type.endsWith("_list_open")) return [];
      const next = tokens[index + 1];
      const content = next?.type === "inline" ? next.content : "";
      return { type: type.replace(/_open$/, ""), tag, start: map[0], end: map[1], content, environment };
    });
}

/** The text of a paragraph or heading, without its markup. */
export function plainText({ content, environment }: SourceBlock): string {
  const parser = loadParser("createBlockParser");
  const tokens: Token[] = [];
  parser.inline.parse(content, parser, environment, tokens);
  return inlineText(tokens, (token) => (token.type.endsWith("break") ? " " : token.content));
}

/** Joins the text of the tokens. An image gives its description. */
function inlineText(tokens: readonly Token[] | null, text: (token: Token) => string): string {
  return (tokens ?? [])
    .map((token) => (token.type === "image" ? inlineText(token.children, text) : text(token)))
    .join("");
}

/** The top-level blocks as written, with a list given as its items and GitHub's tables recognised. */
export function readBlocks(text: string): Block[] {
  const lines = splitLines(text).map((line) => line.trimEnd());
  // Link definitions are in no block, so the lines between blocks are kept too.
  function gap(start: number | undefined, end?: number): Block[] {
    const between = lines.slice(start, end).join("\n").trim();
    return between === "" ? [] : [{ kind: "other", text: between }];
  }
  const blocks = topBlocks(text);
  return blocks
    .flatMap(({ type, start, end }, index) => [
      ...gap(blocks[index - 1]?.end, start),
      ...toBlocks(type, lines.slice(start, end)),
    ])
    .concat(gap(blocks.at(-1)?.end));
}

function toBlocks(type: string, lines: readonly string[]): Block[] {
  if (type === "list_item") return [readListItem(lines)];
  return type === "paragraph" ? paragraphOrTable(lines) : [{ kind: "other", text: lines.join("\n") }];
}

export function formatBlock(block: Block): string {
  if (block.kind === "table") return table([block.header, ...block.rows]);
  return block.kind === "item" ? listItem(`${block.checkbox ? "[ ] " : ""}${block.text}`) : block.text;
}

/** The text without its markup, code, block quotations and comments. */
export function extractProse(text: string): string {
  let quoteDepth = 0;
  let prose = "";
  for (const { type, tag, nesting, content, children } of loadParser("createParser").parse(text, {})) {
    if (tag === "blockquote") quoteDepth += nesting;
    if (quoteDepth > 0) continue;
    if (type === "html_block") prose += content.replace(/\n$/, "");
    if (type === "inline") prose += `\n${inlineText(children, tokenProse)}\n`;
  }
  return withoutComments(prose);
}

function tokenProse({ type, content }: Token): string {
  if (type === "code_inline") return " ";
  return type.endsWith("break") ? "\n" : content;
}

export function withoutComments(text: string): string {
  return text.replace(/<!--[\s\S]*?(?:-->|$)/g, "");
}

/** The code span that `text` begins with, and what follows it. */
export function leadingCode(text: string): { code: string; rest: string } | undefined {
  const [whole, , code] = /^(`+)(?!`)(.*?[^`])\1(?!`)/s.exec(text) ?? [];
  if (whole === undefined || code === undefined) return undefined;
  return { code: code.replace(/\n\s*/g, " ").replace(/^ (\s*\S.*) $/s, "$1"), rest: text.slice(whole.length).trim() };
}

/** A code span of one line. */
export function code(text: string): string {
  const ticks = "`".repeat(longestBacktickRun(text) + 1);
  const pad = /^[` ]|[` ]$/.test(text) ? " " : "";
  return `${ticks}${pad}${text.replace(/[\r\n]+/g, " ")}${pad}${ticks}`;
}

export function fenced(text: string, language = "text"): string {
  const ticks = "`".repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${ticks}${language}\n${stripControls(text)}\n${ticks}`;
}

export function quoted(text: string): string {
  return stripControls(text)
    .trim()
    .replace(/^/gm, "> ")
    .replace(/(?<! ) +$/gm, "");
}

export function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}

export function listItem(text: string): string {
  return `- ${indented(text).trimStart()}`;
}

/** Text for the middle of a line, escaped so that it opens no HTML tag or comment. */
export function inline(text: string): string {
  return oneLine(text).replace(/<(?=[!/?a-z])/gi, "&lt;");
}

export function table(rows: readonly (readonly string[])[]): string {
  const lines = rows.map(
    (row) => `| ${row.map((cell) => cell.replace(/(?<!\s)[^\S\n]*\n\s*/g, " ").replaceAll("|", "\\|")).join(" | ")} |`,
  );
  return lines.toSpliced(1, 0, `|${"---|".repeat(rows[0]?.length ?? 0)}`).join("\n");
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

function readListItem([first = "", ...rest]: readonly string[]): Block {
  const [marker = "", bullet = "", checkbox] = /^(\s*(?:[-*+]|\d+[.)])\s*)(\[[ xX]\]\s+)?/.exec(first) ?? [];
  const margin = new RegExp(`^ {0,${bullet.length}}`);
  const text = [first.slice(marker.length), ...rest.map((line) => line.replace(margin, ""))].join("\n").trim();
  return { kind: "item", text, checkbox: checkbox !== undefined };
}

/** The parser's own tables are not used, because they drop the cells of a row that is longer than its header. */
function paragraphOrTable(lines: readonly string[]): Block[] {
  const rule = lines.findIndex((line, index) => index > 0 && line.includes("|") && TABLE_RULE.test(line.trim()));
  if (rule === -1) return [{ kind: "paragraph", text: lines.join("\n") }];
  const stop = lines.findIndex((line, index) => index > rule && !line.includes("|"));
  const end = stop === -1 ? lines.length : stop;
  const around = (part: readonly string[]): Block[] =>
    part.length > 0 ? [{ kind: "paragraph", text: part.join("\n") }] : [];
  const [header = [], , ...rows] = lines.slice(rule - 1, end).map(splitTableRow);
  return [...around(lines.slice(0, rule - 1)), { kind: "table", header, rows }, ...around(lines.slice(end))];
}

export function splitTableRow(line: string): string[] {
  return line
    .trim()
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll("\\|", "|"));
}
