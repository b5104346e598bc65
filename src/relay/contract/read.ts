// Reads the terms from a bean's sections, whether `assign` or a person wrote them.

import { type Block, formatBlock, readBlocks, type Section, withoutComments } from "#markdown";
import { parseDuration, parseTime } from "#system";
import { channelsInValue, distinctChannels, findChannels, findShortThreads } from "./channels.ts";
import { TERM_KINDS, type TermKind, textOfKind } from "./headings.ts";
import { readLabelled, setLabelled } from "./labels.ts";
import { readActorCell, readInputItem, readInputRow, readItem } from "./rows.ts";
import { ANY, addTo, BASE, type DoneItem, type Input, ROLES, type Terms } from "./terms.ts";

export interface RoleRow {
  role: string;
  /** What the `who` cell says beside the actor, or in place of one. */
  words: string;
  writes: string;
}

/** The terms, and the other text of their sections, which `assign` writes back with them. */
export interface SectionTerms {
  terms: Terms;
  roleRows: RoleRow[];
  /** Every channel that Report to names. A valid contract has exactly one. */
  channels: string[];
  remarks: Record<TermKind, string[]>;
}

/** The start of the base row's source cell. `assign` regenerates that row, so reading skips it. */
export const BASE_SOURCE = "the handed branch";
const MAX_ITEM_DEPTH = 16;

/** `hasChannel` says that the front matter names a channel. */
export function readSections(sections: readonly Section[], { hasChannel = false } = {}): SectionTerms {
  const remarks = { roles: [], report: [], inputs: [], limits: [], fails: [], done: [] };
  const result: SectionTerms = { terms: {}, roleRows: [], channels: [], remarks };
  for (const kind of TERM_KINDS) {
    for (const block of readBlocks(textOfKind(sections, kind))) {
      const rest = extractLabelled(result, kind, block);
      if (rest !== undefined && !readTermBlock(result, kind, rest)) result.remarks[kind].push(formatBlock(rest));
    }
  }
  const { terms } = result;
  const named = [...result.channels, ...result.remarks.report.flatMap(findChannels)];
  // Beside a channel that is named outright, `#12` in a sentence only mentions an issue.
  result.channels = distinctChannels(
    named.length > 0 || hasChannel ? named : result.remarks.report.flatMap(findShortThreads),
  );
  terms.report_to = result.channels[0];
  terms.due ??= findExpiry([...result.remarks.report, ...result.remarks.fails, ...(terms.fails_if ?? [])]);
  if (terms.items === undefined) useProseAsItem(result);
  return result;
}

/** Takes the `Label: value` lines out of a block, and returns what is left of it. */
function extractLabelled(result: SectionTerms, kind: TermKind, block: Block): Block | undefined {
  if (block.kind === "table" || block.kind === "other" || (block.kind === "item" && block.checkbox)) return block;
  const left = (block.kind === "item" ? [block.text] : block.text.split("\n")).flatMap((line) => {
    const found = readLabelled(kind, line);
    if (found?.label.key === "report_to") result.channels.push(...found.values.flatMap(channelsInValue));
    // A second value for a single-valued term is kept as prose, so that it is not silently lost.
    else if (found === undefined || (found.label.form !== "list" && found.label.key in result.terms)) return line;
    else setLabelled(result.terms, found.label, found.values);
    return found.rest || [];
  });
  return left.length === 0 ? undefined : { ...block, text: left.join("\n") };
}

/** Returns false if the block states no term, and so is a remark. */
function readTermBlock(result: SectionTerms, kind: TermKind, block: Block): boolean {
  const { terms } = result;
  if (kind === "roles") return readRoles(result, block);
  if (kind === "inputs" && block.kind === "table") {
    for (const row of block.rows) addInput(terms, readInputRow(block.header, row));
  } else if (kind === "done" && block.kind === "table") {
    const items: DoneItem[] = block.rows.map((row) => ({ text: row.filter(Boolean).join(" — ") }));
    addTo(terms, "items", items);
  } else if (
    kind === "limits" &&
    (block.kind === "item" || (block.kind === "paragraph" && !block.text.endsWith(":")))
  ) {
    addTo(terms, "limits", [block.text]);
  } else if (block.kind !== "item" || kind === "report") return false;
  else if (kind === "inputs") addInput(terms, readInputItem(block.text, terms.inputs?.length ?? 0));
  else if (kind === "fails") addTo(terms, "fails_if", [block.text]);
  else addTo(terms, "items", readDoneItems(block));
  return true;
}

/** A check with a list nested under it is still a check, and each nested item becomes an item of its own. */
function readDoneItems({ text, checkbox }: Extract<Block, { kind: "item" }>, depth = 0): DoneItem[] {
  const [first = "", ...below] = text.split("\n");
  const toItem = (words: string): DoneItem => (checkbox ? readItem(words) : { text: words });
  if (depth === MAX_ITEM_DEPTH) return [toItem(text)];
  const nested = readBlocks(below.join("\n"));
  const items = nested.filter((block) => block.kind === "item");
  const found = [toItem(first), ...items.flatMap((item) => readDoneItems(item, depth + 1))];
  return items.length === nested.length && found.some((item) => "command" in item) ? found : [toItem(text)];
}

function readRoles(result: SectionTerms, block: Block): boolean {
  const named = new RegExp(`^[*\`]*(${ROLES.join("|")})[*\`]*:[*]*\\s*(.*)$`, "is");
  const lines = block.kind === "item" ? [block.text] : block.kind === "paragraph" ? block.text.split("\n") : [];
  const rows = block.kind === "table" ? block.rows : lines.map((line) => named.exec(line)?.slice(1));
  if (rows.length === 0 || rows.includes(undefined)) return block.kind === "table";
  for (const [name = "", who = "", ...writes] of rows.filter((row) => row !== undefined)) {
    const role = ROLES.find((each) => new RegExp(`^[*\`]*(the )?${each}\\b`, "i").test(name));
    const isFirst = role !== undefined && !result.roleRows.some((row) => row.role === role);
    const { actor, words } = isFirst ? readActorCell(who, role) : { actor: undefined, words: who };
    if (isFirst && (actor !== ANY || role === "executor")) result.terms[role] = actor;
    result.roleRows.push({ role: isFirst ? role : name, words, writes: writes.filter(Boolean).join("; ") });
  }
  return true;
}

function addInput(terms: Terms, input: Input): void {
  if (input.name === BASE && input.source.startsWith(BASE_SOURCE)) return;
  addTo(terms, "inputs", [input.name === BASE ? { ...input, name: `${BASE}-as-written` } : input]);
}

/**
 * Finds a time or duration in a sentence about the expiry. A time in a named zone is returned too, so that lint refuses
 * it.
 */
function findExpiry(texts: readonly string[]): string | undefined {
  const value =
    /\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)? ?(?:Z\b|[A-Z]{2,5}\b|[+-]\d\d:?\d\d)?)?|\b\d+ ?[smhd](?=\b|our|ay|in)/g;
  return texts
    .filter((text) => /\b(?:due|expir\w+|deadline)\b|\bstarted\b.{0,400}\b(?:by|within)\b/is.test(text))
    .flatMap((text) => withoutComments(text).match(value) ?? [])
    .map((found) => found.trim())
    .find((found) => /[A-Z]{2}$/.test(found) || parseTime(found) !== undefined || parseDuration(found) !== undefined);
}

/** If Done when has only prose, that prose becomes one item for the verifier to confirm. */
function useProseAsItem(result: SectionTerms): void {
  const prose = result.remarks.done.filter((remark) => withoutComments(remark).trim() !== "");
  if (prose.length === 0) return;
  result.terms.items = [{ text: prose.join("\n\n") }];
  result.remarks.done = result.remarks.done.filter((remark) => withoutComments(remark).trim() === "");
}
