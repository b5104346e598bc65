// A review's blocker must give its Evidence, Impact and Alternative. One that does not is moved to Non-blockers.
import { listItem, markFencedLines, splitTableRow } from "#markdown";
import { oneLine } from "#system";
import { isNone, normalizeName } from "./types.ts";

const PARTS = ["Evidence", "Impact", "Alternative"];
const MARKER = /^(?:[-*+•]|\d+[.)]|#{1,6})[ \t]+/;
const LABEL =
  /(?<![\p{L}])[*_]{0,6}(evidence|impact|alternative)s?[*_]*(?:[ \t]*\([^()\n]{0,200}\)[*_]*)?[ \t]*(?::|[—–]| - )[*_]*/giu;
const NUMBERED = /^(?:\*\*|__)?(?:[A-Z]{1,2}-?|#|(?:Blocker|Finding|Issue) #?)\d+[.):]|^(?:\*\*|__)\d+[.):]/;
const ALL_BOLD = /^(\*\*|__)[^*]*[^*:]\1$/;
const TABLE = /^(\|.*)\n\|[ \t:|]*-[ \t:|-]*$((?:\n\|.*)*)/gm;

export interface DemoteResult {
  blockers: string;
  nonBlockers: string;
  demoted: { title: string; lacks: string[] }[];
}

export function isBlockerPart(name: string): boolean {
  return PARTS.some((part) => part.toLowerCase() === normalizeName(name));
}

/** A line that opens a finding without a list's marker: `**1. Slow**`, `B1: Slow` or `**Slow**`. */
export function isFindingTitle(line: string): boolean {
  return NUMBERED.test(line) || (ALL_BOLD.test(line.trimEnd()) && line.search(LABEL) !== 0);
}

export function demoteIncompleteBlockers(blockers = "", nonBlockers = ""): DemoteResult {
  const findings = splitFindings(blockers).map((text) => ({ text, lacks: missingParts(text) }));
  const incomplete = findings.filter(({ lacks }) => lacks.length > 0);
  if (incomplete.length === 0)
    return { blockers: findings.length > 0 || isNone(blockers) ? blockers : "none", nonBlockers, demoted: [] };
  const others = splitFindings(nonBlockers);
  return {
    blockers: findings.flatMap(({ text, lacks }) => (lacks.length === 0 ? listItem(text) : [])).join("\n") || "none",
    nonBlockers: [...others, ...incomplete.map(({ text }) => `needs confirmation: ${text}`)].map(listItem).join("\n"),
    demoted: incomplete.map(({ text, lacks }) => ({ title: oneLine(text.split("\n")[0] ?? ""), lacks })),
  };
}

/**
 * Splits a field's value into findings, without their list markers. A finding's parts may be nested under it, follow it
 * at the same level, or share its line.
 */
function splitFindings(value: string): string[] {
  const findings: string[] = [];
  const seenParts = new Set<string | undefined>();
  let numbered = false;
  let margin = 0;
  let afterBlank = false;
  const lines = isNone(value) ? [] : tablesAsLists(value).split("\n");
  const isFenced = markFencedLines(lines);
  for (const [index, line] of lines.entries()) {
    if (findings.length === 0 && line.trim() === "") continue;
    const marker = MARKER.exec(line)?.[0] ?? "";
    const labels = [...line.slice(marker.length).matchAll(LABEL)];
    const [lead] = labels;
    const part = lead?.index === 0 ? lead[1]?.toLowerCase() : undefined;
    const last = findings.at(-1);
    // Under a numbered title, `- File: a.ts` is one more of its details.
    const isDetail = numbered && margin === 0 && /^[-*+•]/.test(marker);
    const startsFinding =
      !isFenced[index] &&
      /^\S/.test(line) &&
      (part === undefined ? !isDetail && (marker !== "" || afterBlank || isFindingTitle(line)) : seenParts.has(part));
    if (last === undefined || startsFinding) {
      findings.push(line.slice(marker.length));
      seenParts.clear();
      numbered = NUMBERED.test(line.slice(marker.length));
      margin = marker.startsWith("#") ? 0 : marker.length;
    } else findings[findings.length - 1] = `${last}\n${line.replace(new RegExp(`^ {0,${margin}}`), "")}`;
    for (const [, name] of labels) seenParts.add(name?.toLowerCase());
    afterBlank = line.trim() === "";
  }
  return findings.map((finding) => finding.trim());
}

/** Rewrites a table of findings as a list. A table that is one finding's evidence is left as it is. */
function tablesAsLists(value: string): string {
  return value.replace(TABLE, (table: string, header: string, rows: string, offset: number) => {
    const parts = splitTableRow(header).map((name) =>
      PARTS.find((part) => name.toLowerCase().includes(part.toLowerCase())),
    );
    if (offset > 0 && !parts.includes("Evidence")) return table;
    const items = rows.split("\n").slice(1).map(splitTableRow);
    return items.flatMap((cells) => (cells.every((cell) => isNone(cell)) ? [] : rowToItem(cells, parts))).join("\n");
  });
}

function rowToItem(cells: readonly string[], parts: readonly (string | undefined)[]): string {
  const title = cells.filter((cell, index) => cell !== "" && parts[index] === undefined).join(", ");
  const details = parts.flatMap((part, index) => (part ? `${part}: ${cells[index] ?? ""}`.trimEnd() : []));
  const [first, ...rest] = title === "" ? details : [title, ...details];
  return listItem([first, ...rest.map(listItem)].join("\n"));
}

/** The parts that have no label, or nothing after it. */
function missingParts(finding: string): string[] {
  const labels = [...finding.matchAll(LABEL)];
  const filled = labels.filter((label, index) => {
    const text = finding.slice(label.index + label[0].length, labels[index + 1]?.index);
    return /[\p{L}\p{N}]/u.test(text.replace(/\bTBD\b/g, ""));
  });
  return PARTS.filter((part) => !filled.some(([, name]) => name?.toLowerCase() === part.toLowerCase()));
}
