// Edits front matter by splicing its text at offsets from the syntax tree. Printing the tree again would reformat lines
// that nobody asked to change.
import { isCollection, isMap, isScalar, isSeq, type Pair, type ParsedNode, type YAMLSeq } from "yaml";
import { parseYaml, scalarText } from "#system";
import { FIELD_NAMES } from "./fields.ts";
import { isTimeKey, type Quoting, writeEntry, writeScalar } from "./scalar.ts";

/** The front matter's YAML, as whole lines with LF ends, and the name of its file. */
export interface Header {
  text: string;
  name: string;
}

type HeaderEntry = Pair<ParsedNode, ParsedNode | null>;

export function setText(header: Header, key: string, value: string): Header {
  const entry = findEntry(header, key);
  if (entry === undefined) return addEntry(header, key, value);
  if (nodeText(entry.value) === value) return header;
  return replaceValue(header, entry, writeScalar(value, { quoting: quotingStyle(entry.value), time: isTimeKey(key) }));
}

/** Items that stay keep their lines. An empty list removes the key. */
export function setList(header: Header, key: string, items: readonly string[]): Header {
  const entry = findEntry(header, key);
  if (entry === undefined) return items.length === 0 ? header : addEntry(header, key, items);
  if (!isSeq(entry.value)) return items.length === 0 ? removeKey(header, key) : startList(header, entry, items);
  const dropped: number[] = [];
  let kept = 0;
  for (const [index, item] of entry.value.items.entries()) {
    if (kept < items.length && nodeText(item) === items[kept]) kept++;
    else dropped.push(index);
  }
  let edited = appendItems(header, entry.value, items.slice(kept));
  // Removing from the end keeps the offsets of the earlier items valid.
  const list = dropped.length > 0 ? findEntry(edited, key)?.value : undefined;
  if (list && isSeq(list)) for (const index of dropped.reverse()) edited = removeItem(edited, list, index);
  return items.length === 0 ? removeKey(edited, key) : edited;
}

export function removeKey(header: Header, key: string): Header {
  return parseEntries(header)
    .filter((entry) => nodeText(entry.key) === key)
    .reduceRight((edited, entry) => splice(edited, entryLineRange(header, entry), ""), header);
}

function addEntry(header: Header, key: string, value: string | readonly string[]): Header {
  const entries = parseEntries(header);
  const earlier = FIELD_NAMES.slice(0, FIELD_NAMES.indexOf(key));
  const above = entries.findLast((entry) => earlier.includes(nodeText(entry.key) ?? ""));
  const [first] = entries;
  const at = above ? entryLineRange(header, above)[1] : first ? entryLineRange(header, first)[0] : header.text.length;
  return splice(header, [at, at], keyIndent(header) + writeEntry(key, value, newItemPrefix(header)));
}

function replaceValue(header: Header, entry: HeaderEntry, written: string): Header {
  const { value } = entry;
  if (value === null || isBlank(value)) {
    const at = header.text.indexOf(":", entry.key.range[1]) + 1;
    return splice(header, [at, at], ` ${written}`);
  }
  const start = value.range[0];
  const end = nodeEnd(header, value);
  // The first line of a block scalar may hold a comment, which is no part of the value.
  const block = isScalar(value) && value.type?.startsWith("BLOCK");
  const comment = block ? (/^\S+([ \t]+#.*)/.exec(header.text.slice(start, end))?.[1] ?? "") : "";
  return splice(header, [start, end], written + comment);
}

function startList(header: Header, entry: HeaderEntry, items: readonly string[]): Header {
  if (entry.value !== null && !isBlank(entry.value)) {
    return replaceValue(header, entry, `[${items.map((item) => writeScalar(item, { flow: true })).join(", ")}]`);
  }
  const [, at] = entryLineRange(header, entry);
  const prefix = newItemPrefix(header);
  return splice(header, [at, at], items.map((item) => `${prefix}${writeScalar(item)}\n`).join(""));
}

function appendItems(header: Header, list: YAMLSeq.Parsed, items: readonly string[]): Header {
  const last = list.items.at(-1);
  const written = items.map((item) => writeScalar(item, { quoting: quotingStyle(last), flow: list.flow === true }));
  if (last === undefined) return splice(header, [list.range[0] + 1, list.range[0] + 1], written.join(", "));
  const end = nodeEnd(header, last);
  if (!list.flow) {
    const at = nextLineStart(header, end);
    return splice(header, [at, at], written.map((item) => `${itemPrefix(header, list)}${item}\n`).join(""));
  }
  const before = lineBefore(header, last.range[0]);
  const separator = before.trim() === "" ? `,\n${before}` : ", ";
  return splice(header, [end, end], written.map((item) => separator + item).join(""));
}

function removeItem(header: Header, list: YAMLSeq.Parsed, index: number): Header {
  const previous = list.items[index - 1];
  const item = list.items[index];
  if (item === undefined) return header;
  const start = item.range[0];
  const end = nodeEnd(header, item);
  const before = lineBefore(header, start);
  const after = header.text.slice(end, nextLineStart(header, end));
  if (!list.flow || (before.trim() === "" && /^\s*(?:,\s*)?(?:#.*\s*)?$/.test(after))) {
    return splice(header, [start - before.length, end + after.length], "");
  }
  const comma = /^\s*,[ \t]*/.exec(header.text.slice(end))?.[0];
  if (comma !== undefined) return splice(header, [start, end + comma.length], "");
  return splice(header, [previous ? nodeEnd(header, previous) : start, end], "");
}

function parseEntries(header: Header): HeaderEntry[] {
  const tree = parseYaml({ ...header, firstLine: 2 });
  return tree && isMap(tree) ? tree.items : [];
}

/** Of two equal keys, the last is the one that is read. */
function findEntry(header: Header, key: string): HeaderEntry | undefined {
  return parseEntries(header).findLast((entry) => nodeText(entry.key) === key);
}

function nodeText(node: ParsedNode | null): string | null {
  return node !== null && isScalar(node) ? scalarText(node) : null;
}

function isBlank(node: ParsedNode): boolean {
  return node.range[0] === node.range[1];
}

function quotingStyle(node: ParsedNode | null | undefined): Quoting {
  const type = isScalar(node) ? node.type : undefined;
  return type === "QUOTE_DOUBLE" ? "double" : type === "QUOTE_SINGLE" ? "single" : "plain";
}

/** The indentation of the top-level keys. */
function keyIndent(header: Header): string {
  return /^( *)[^\s#]/m.exec(header.text)?.[1] ?? "";
}

/** A new list is indented as the file's other lists are, or else as `beans` indents them. */
function newItemPrefix(header: Header): string {
  for (const { value } of parseEntries(header)) {
    if (value !== null && isSeq(value) && !value.flow) return itemPrefix(header, value);
  }
  return `${keyIndent(header)}    - `;
}

/** The indentation and dash that begin each item of a block list. */
function itemPrefix(header: Header, list: YAMLSeq.Parsed): string {
  return `${lineBefore(header, list.range[0])}- `;
}

/** The offset after the node's last character. A block's `range` would include the line end and comments below it. */
function nodeEnd(header: Header, node: ParsedNode): number {
  if (isCollection(node) && !node.flow) {
    const last = isSeq(node) ? node.items.at(-1) : (node.items.at(-1)?.value ?? node.items.at(-1)?.key);
    if (last) return nodeEnd(header, last);
  }
  let end = node.range[1];
  while (end > 0 && " \t\n".includes(header.text.charAt(end - 1))) end--;
  return end;
}

function entryLineRange(header: Header, entry: HeaderEntry): [number, number] {
  const start = entry.key.range[0];
  const end = entry.value === null || isBlank(entry.value) ? entry.key.range[1] : nodeEnd(header, entry.value);
  return [start - lineBefore(header, start).length, nextLineStart(header, end)];
}

/** The part of the line that comes before `offset`. */
function lineBefore({ text }: Header, offset: number): string {
  return offset === 0 ? "" : text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset);
}

function nextLineStart({ text }: Header, offset: number): number {
  return text.indexOf("\n", offset) + 1 || text.length;
}

function splice(header: Header, [start, end]: readonly [number, number], text: string): Header {
  return { ...header, text: header.text.slice(0, start) + text + header.text.slice(end) };
}
