// Reads and writes the table rows and list items of a contract's sections.

import { expandActor, shortActor } from "#identity";
import { code, leadingCode } from "#markdown";
import { oneLine } from "#system";
import { parseSource } from "./source.ts";
import { ANY, type DoneItem, FRESH, type Input, isCheckName, isName, type Role } from "./terms.ts";

const FRESH_CELL = "a fresh clone";
const EMPTY_CELL = /^(?:|[-–—]|none|n\/a)$/i;
/** The titles of the columns for the source, the expected value and the copy. */
const INPUT_COLUMNS = [/source|from|where|repo|url/i, /expect|revision|pin|commit|version|sha/i, /copy|use/i];

/** Splits a table cell or front-matter value into the actor that it names, if any, and the remaining words. */
export function readActorCell(written: string, role?: Role): { actor: string | undefined; words: string } {
  const cell = written.replace(/^\[([^[\]]+)\]\((?:mailto:([^\s()]+)|[^\s()]+)\)/, (_, text, email) => email ?? text);
  const [, word, remark = ""] = /^([\w@.:+*-]+)\s+(\(.*\)|[—–-] .*)$/s.exec(cell) ?? [];
  const span = leadingCode(cell);
  const name = span?.code ?? withoutMarkup(word ?? cell);
  const words = (span?.rest ?? remark).replace(/^[—–,:-]\s*/, "");
  if (/^any(one|body| agent)?$/i.test(name)) return { actor: ANY, words };
  const unclear = /^(?:[-–—?]*|coordinator|you|me|<.*>)$/i.test(name);
  const actor = unclear ? undefined : expandActor(name);
  const embedded = /actor:[^\s`,;)]+|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+/.exec(cell)?.[0];
  // The owner is a person, so in `Dana (dana@example.com)` the address is the actor. An agent's may be its user's.
  const isNickname = role === "owner" && span === undefined && embedded !== undefined && !name.includes(embedded);
  if (actor !== undefined && !isNickname) return { actor, words };
  return { actor: embedded && expandActor(embedded), words: cell };
}

/** A name without its emphasis, a `mailto:` before it, or a full stop after it. */
function withoutMarkup(name: string): string {
  return name
    .replace(/(?<=[\w*])\.$/, "")
    .replace(/^(\*{1,2}|_{1,2})(.+)\1$/, "$2")
    .replace(/^mailto:/i, "");
}

export function formatActorCell(actor: string, words: string): string {
  return [code(actor === ANY ? ANY : shortActor(actor)), words].filter(Boolean).join(" — ");
}

/** `header` says which cells are the source, the expected value and the copy. Other cells become the note. */
export function readInputRow(header: readonly string[], row: readonly string[]): Input {
  const column = (pattern: RegExp): number => header.findIndex((title, index) => index > 0 && pattern.test(title));
  const columns = [0, ...INPUT_COLUMNS.map(column)];
  const [name = "", source = "", expected = "", copy = ""] = columns.map((index) => row[index] ?? "");
  const notes = row.filter((cell, index) => !columns.includes(index) && cell !== "");
  const nameSpan = leadingCode(name);
  const plainName = nameSpan?.rest === "" ? nameSpan.code : name;
  const sourceCell = cellValue(source);
  if (parseSource(sourceCell.value) === undefined)
    return withNotes({ name: plainName, source, expected }, [copy, ...notes]);
  const pin = cellValue(expected);
  const path = leadingCode(copy) ?? (/^[~./]\S*$/.test(copy) ? { code: copy, rest: "" } : undefined);
  const fresh = /^`?(?:a )?fresh\b/i.test(copy);
  const copyWords = fresh ? copy.replace(/^`?(?:a )?fresh(?: clone)?`?/i, "").trim() : (path?.rest ?? copy);
  const input = { name: plainName, source: sourceCell.value, expected: decodeValue(pin.value) };
  const remarks = [sourceCell.rest, pin.rest, copyWords, ...notes];
  return withNotes(fresh || path ? { ...input, copy: fresh ? FRESH : path?.code } : input, remarks);
}

/** `NAME: SOURCE` or `NAME=SOURCE`, then perhaps the expected value in a code span. Otherwise prose. */
export function readInputItem(text: string, index: number): Input {
  const [, name = "", rest = ""] = /^[`*]*([^\s:=`*]+)[`*]*\s*[:=]\s*(.*)$/s.exec(text) ?? [];
  const source = cellValue(rest);
  if (isName(name) && parseSource(source.value) !== undefined) {
    const pin = leadingCode(source.rest.replace(/^[,\s]*(?:=|@|at|expected:?)?\s*/, ""));
    return withNotes({ name, source: source.value, expected: pin?.code ?? "" }, [pin?.rest ?? source.rest]);
  }
  const revision = /\b(?=[a-f]*\d)[0-9a-f]{7,64}\b|\bv?\d+(?:\.\d+)+\b/.exec(text)?.[0] ?? "";
  return { name: isName(name) ? name : `input-${index + 1}`, source: oneLine(text), expected: revision };
}

export function formatInputRow({ name, source, expected, copy, note }: Input): string[] {
  if (parseSource(source) === undefined) return [name, source, expected, "", note ?? ""];
  const copyCell = copy === FRESH ? FRESH_CELL : copy === undefined ? "—" : code(copy);
  return [name, code(source), expected === "" ? "" : code(encodeValue(expected)), copyCell, note ?? ""];
}

/** An item is a command only if it is exactly ``NAME: `COMMAND` ``, because prose has code spans too. */
export function readItem(text: string): DoneItem {
  const [, name = "", rest = ""] = /^(?:\*\*)?([^\s`*]+?)(?:\*\*)?:(?:\*\*)?\s+(.*)$/s.exec(text) ?? [];
  const span = leadingCode(rest);
  return span?.rest === "" && isCheckName(name) ? { name, command: span.code } : { text };
}

export function itemText(item: DoneItem): string {
  return "name" in item ? `${item.name}: ${code(item.command)}` : item.text;
}

function cellValue(cell: string): { value: string; rest: string } {
  const span = leadingCode(cell);
  if (span !== undefined) return { value: span.code, rest: span.rest };
  return { value: /^contains\s/i.test(cell) ? cell.replaceAll("`", "") : cell, rest: "" };
}

function withNotes(input: Input, notes: readonly string[]): Input {
  const note = notes.filter((each) => !EMPTY_CELL.test(each)).join("; ");
  return note === "" ? input : { ...input, note };
}

/** A table cell holds one line, and a command's output may have several, so such a value is written as JSON. */
function encodeValue(value: string): string {
  return /^"|\p{Cc}/u.test(value) ? JSON.stringify(value) : value;
}

function decodeValue(written: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: JSON's grammar for a string
  return /^"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*"$/.test(written) ? JSON.parse(written) : written;
}
