// Reading markdown as CommonMark does, and writing text into it so that the text stays text.
import type { Node } from "commonmark";
import { oneLine, stripControls } from "../system/text.ts";
import { parseMarkdown } from "./commonmark.ts";

export type Block =
  | { kind: "item"; text: string; checkbox: boolean }
  | { kind: "table"; header: string[]; rows: string[][] }
  | { kind: "paragraph" | "other"; text: string };

const TABLE_RULE = /^\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?$/;

export function splitLines(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

export function topBlocks(text: string): Node[] {
  return childrenOf(parseMarkdown(text));
}

/** A node's text without its markup. */
export function plainText(node: Node): string {
  if (node.type === "softbreak" || node.type === "linebreak") return " ";
  return node.literal ?? childrenOf(node).map(plainText).join("");
}

/** The top-level blocks as written, with a list given as its items and GitHub's tables recognised. */
export function readBlocks(text: string): Block[] {
  const lines = splitLines(text).map((line) => line.trimEnd());
  const linesOf = (node: Node): string[] => lines.slice(node.sourcepos[0][0] - 1, node.sourcepos[1][0]);
  const blocks: Block[] = [];
  let end = 0;
  // Link definitions are in no node, so the lines between nodes are taken too.
  function takeUpTo(line: number): void {
    const between = lines.slice(end, line).join("\n").trim();
    if (between !== "") blocks.push({ kind: "other", text: between });
  }
  for (const node of topBlocks(text)) {
    takeUpTo(node.sourcepos[0][0] - 1);
    end = node.sourcepos[1][0];
    if (node.type === "list") for (const item of childrenOf(node)) blocks.push(itemOf(linesOf(item)));
    else if (node.type === "paragraph") blocks.push(...paragraphOrTable(linesOf(node)));
    else blocks.push({ kind: "other", text: linesOf(node).join("\n") });
  }
  takeUpTo(lines.length);
  return blocks;
}

export function formatBlock(block: Block): string {
  if (block.kind === "table") return table([block.header, ...block.rows]);
  return block.kind === "item" ? listItem(`${block.checkbox ? "[ ] " : ""}${block.text}`) : block.text;
}

/** The running text: what is left without code, block quotations and comments. */
export function extractProse(text: string): string {
  const walker = parseMarkdown(text).walker();
  let prose = "";
  for (let step = walker.next(); step !== null; step = walker.next()) {
    const { node, entering } = step;
    if (node.type === "block_quote" && entering) walker.resumeAt(node, false);
    else if (["text", "html_inline", "html_block"].includes(node.type)) prose += node.literal ?? "";
    else if (node.type === "code") prose += " ";
    else if (["softbreak", "linebreak", "paragraph", "heading"].includes(node.type)) prose += "\n";
  }
  return withoutComments(prose);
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
  const ticks = "`".repeat(longestTicks(text) + 1);
  const pad = /^[` ]|[` ]$/.test(text) ? " " : "";
  return `${ticks}${pad}${text.replace(/[\r\n]+/g, " ")}${pad}${ticks}`;
}

export function fenced(text: string, language = "text"): string {
  const ticks = "`".repeat(Math.max(3, longestTicks(text) + 1));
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

/** Words for the middle of a line: they open no tag and no comment. */
export function inline(text: string): string {
  return oneLine(text).replace(/<(?=[!/?a-z])/gi, "&lt;");
}

export function table(rows: readonly (readonly string[])[]): string {
  const lines = rows.map(
    (row) => `| ${row.map((cell) => cell.replace(/(?<!\s)[^\S\n]*\n\s*/g, " ").replaceAll("|", "\\|")).join(" | ")} |`,
  );
  return lines.toSpliced(1, 0, `|${"---|".repeat(rows[0]?.length ?? 0)}`).join("\n");
}

function longestTicks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

function childrenOf(node: Node): Node[] {
  const children = [];
  for (let child = node.firstChild; child !== null; child = child.next) children.push(child);
  return children;
}

function itemOf([first = "", ...rest]: readonly string[]): Block {
  const [marker = "", bullet = "", checkbox] = /^(\s*(?:[-*+]|\d+[.)])\s*)(\[[ xX]\]\s+)?/.exec(first) ?? [];
  const margin = new RegExp(`^ {0,${bullet.length}}`);
  const text = [first.slice(marker.length), ...rest.map((line) => line.replace(margin, ""))].join("\n").trim();
  return { kind: "item", text, checkbox: checkbox !== undefined };
}

function paragraphOrTable(lines: readonly string[]): Block[] {
  const rule = lines.findIndex((line, index) => index > 0 && line.includes("|") && TABLE_RULE.test(line.trim()));
  if (rule === -1) return [{ kind: "paragraph", text: lines.join("\n") }];
  const stop = lines.findIndex((line, index) => index > rule && !line.includes("|"));
  const end = stop === -1 ? lines.length : stop;
  const around = (part: readonly string[]): Block[] =>
    part.length > 0 ? [{ kind: "paragraph", text: part.join("\n") }] : [];
  return [
    ...around(lines.slice(0, rule - 1)),
    { kind: "table", header: cellsOf(lines[rule - 1] ?? ""), rows: lines.slice(rule + 1, end).map(cellsOf) },
    ...around(lines.slice(end)),
  ];
}

function cellsOf(line: string): string[] {
  return line
    .trim()
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll("\\|", "|"));
}
