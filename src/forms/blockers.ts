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
/** The words under which reviewers sort their findings. Any other "Tests: none" may well be a finding. */
const GROUP_NAME =
  /^(?:(?:new|old|still|open|previous|prior|earlier|carried|over|remaining|unresolved|resolved|fixed|critical|major|minor|other|blockers?|findings?|issues?|from|since|in|the|this|last|time|round|review)\b[ -]?){1,8}$/i;
const MAX_GROUP_DEPTH = 4;

interface GroupedFinding {
  text: string;
  /** The labels of the groups that it is in, outermost first. */
  groups: string[];
}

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
  const findings = ungroup(splitFindings(blockers), []).map(({ text, groups }) => ({
    text: groups.length > 0 ? `(${groups.join(", ")}) ${text}` : text,
    lacks: missingParts(text),
  }));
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

/** Replaces each group by its items. They may be nested under its label, or follow it as they would a heading. */
function ungroup(findings: readonly string[], outer: readonly string[]): GroupedFinding[] {
  let groups = [...outer];
  return findings.flatMap((text, index) => {
    if (isNone(text)) return [];
    const [first = "", ...below] = text.split("\n");
    const title = first.replace(/[*_]/g, "").trim();
    const label = title.replace(/:$/, "");
    const isPart = first.search(LABEL) === 0 || missingParts(first).length < PARTS.length;
    if (isPart || outer.length === MAX_GROUP_DEPTH) return { text, groups };
    if (below.length === 0) {
      const [, name = "", value] = /^([^:]*):(.*)$/.exec(title) ?? [];
      if (value && GROUP_NAME.test(name) && isNone(value)) return [];
      if (!GROUP_NAME.test(label) && (label === title || index === findings.length - 1)) return { text, groups };
      groups = [...outer, label];
      return [];
    }
    const lines = below.filter((line) => line.trim() !== "");
    if (isNone(lines.join("\n"))) return [];
    const margin = new RegExp(`^[ \\t]{0,${lines[0]?.search(/\S/)}}`, "gm");
    const nested = below.join("\n").replace(margin, "").trim();
    const hasOwnParts = nested.split("\n").some((line) => line.replace(MARKER, "").search(LABEL) === 0);
    const isList = MARKER.test(nested) || nested.startsWith("|");
    const isGroup = label !== title || GROUP_NAME.test(label) || splitFindings(nested).some(isComplete);
    return isList && isGroup && !hasOwnParts ? ungroup(splitFindings(nested), [...groups, label]) : { text, groups };
  });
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

function isComplete(finding: string): boolean {
  return missingParts(finding).length === 0;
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
