// Reads a form as agents write one in markdown: with plain labels, as a list, in bold, or under headings.
import { markFencedLines } from "#markdown";
import { isBlockerPart, isFindingTitle } from "./blockers.ts";
import { type Form, type FormField, findField, normalizeName } from "./types.ts";

export interface FormProblem {
  line: number;
  message: string;
  /** Without one, the hint lists the form's fields. */
  hint?: string;
}

export interface ParsedForm {
  entries: { field: FormField; value: string; line: number }[];
  problems: FormProblem[];
}

interface FieldLabel {
  name: string;
  rest: string;
  /** The marks before the name: `##`, `-`, `**`, `-**` or nothing. */
  style: string;
  /** Whether a colon, a heading or bold type marks it as a label. */
  isExplicit: boolean;
}

const BULLET = /^(?:[-*+•]|\d+[.)])[ \t]+/;
const HORIZONTAL_RULE = /^(?:-{3,}|\*{3,}|_{3,})\s*$/;

interface FieldMatch {
  field: FormField | undefined;
  label: FieldLabel;
  line: number;
  /** The value's further lines. */
  below: string[];
  hasValue: boolean;
}

export function readText(form: Form, text: string): ParsedForm {
  const lines = text.split("\n");
  const isFenced = markFencedLines(lines);
  const labels = lines.map((line, index) => (isFenced[index] ? undefined : parseLabel(line)));
  const fields = labels.map((label) => label && findField(form, label.name));
  const styles = new Map<FormField | undefined, Set<string>>();
  for (const [index, label] of labels.entries())
    if (label?.isExplicit) styles.getOrInsert(fields[index], new Set()).add(label.style);
  const lastField = fields.findLastIndex((field, index) => field !== undefined && labels[index]?.isExplicit);
  const problems: FormProblem[] = [];
  const found: FieldMatch[] = [];
  const given = new Set<FormField>();
  // A horizontal rule below the last field ends the form.
  let isAfterClosingRule = false;
  for (const [index, line] of lines.entries()) {
    const label = labels[index];
    const field = fields[index];
    const last = found.at(-1);
    const isSameStyle = label !== undefined && label.style === (last?.label.style ?? label.style);
    const inFindings = /blockers$/i.test(last?.field?.name ?? "");
    const isPartOfFinding = inFindings && (isFindingTitle(line) || isBlockerPart(label?.name ?? ""));
    const fieldStyles = [...(styles.get(field) ?? [])];
    if (label && field && (isSameStyle || (!given.has(field) && opensField(label, last, fieldStyles)))) {
      found.push(startField(field, label, index));
      given.add(field);
      isAfterClosingRule = false;
    } else if (line.trim() === "") last?.below.push("");
    else if (!isFenced[index] && HORIZONTAL_RULE.test(line)) isAfterClosingRule = index > lastField;
    else if (last === undefined && label !== undefined && isFormTitle(form, label)) continue;
    else if (label?.isExplicit && isSameStyle && !isPartOfFinding && !isUnindentedItem(last, label)) {
      problems.push({ line: index + 1, message: `"${label.name}" is not a field of a ${form.title}` });
      found.push(startField(undefined, label, index));
    } else if (last !== undefined && (isPartOfFinding || (inFindings && /^#{3,} /.test(line)))) {
      addLine(last, line);
      isAfterClosingRule = false;
    } else if (last === undefined || isAfterClosingRule || (!isFenced[index] && isProseAfter(last, line))) {
      if (problems.at(-1)?.line !== index) {
        const message = `prose outside the form: "${line.trim().slice(0, 60)}"`;
        problems.push({ line: index + 1, message, hint: "take the prose out, or indent it under its field" });
      }
    } else addLine(last, line);
  }
  const entries = found.flatMap(({ field, label, line, below }) =>
    field ? { field, line, value: joinValue(label.rest, below) } : [],
  );
  return { entries, problems };
}

function startField(field: FormField | undefined, label: FieldLabel, index: number): FieldMatch {
  return { field, label, line: index + 1, below: [], hasValue: label.rest !== "" };
}

function addLine(found: FieldMatch, line: string): void {
  found.below.push(line);
  found.hasValue = true;
}

/**
 * Whether a label whose style differs from the previous field's starts a field, or is part of that field's value.
 * `fieldStyles` has the style of every label in the form that names this field.
 */
function opensField(label: FieldLabel, last: FieldMatch | undefined, fieldStyles: readonly string[]): boolean {
  if (!label.isExplicit) return false;
  // Where a field has a heading of its own, a line that merely begins with its name is text.
  if (label.style[0] !== "#" && fieldStyles.some((style) => style[0] === "#")) return false;
  if (last === undefined || label.style[0] !== "-" || last.label.style[0] === "-") return true;
  // Among fields without bullets, `- Coverage: 93%` is a list item if it continues a list, or the field appears
  // elsewhere.
  return !BULLET.test(last.below.at(-1) ?? "") && !fieldStyles.includes(last.label.style);
}

function isFormTitle(form: Form, { name, rest }: FieldLabel): boolean {
  return rest === "" && normalizeName(name).replace(/^handoff/, "") === normalizeName(form.title);
}

/**
 * In a list of fields, `- src/a.ts: fixed` below a field with no value is an item that lost its indent, not a field.
 */
function isUnindentedItem(last: FieldMatch | undefined, label: FieldLabel): boolean {
  return last?.label.rest === "" && label.style === "-" && !/^\p{Lu}[\p{L} /-]*$/u.test(label.name);
}

/**
 * Whether `line` is stray prose. A value ends at a blank line, unless it is under a heading or continues as a list or
 * block.
 */
function isProseAfter({ label, below, hasValue }: FieldMatch, line: string): boolean {
  const continuesValue = /^[\s|>`~]|^#{3,} /.test(line) || BULLET.test(line) || isBlockerPart(line.split(":")[0] ?? "");
  return label.style[0] !== "#" && hasValue && below.at(-1) === "" && !continuesValue;
}

function parseLabel(line: string): FieldLabel | undefined {
  const heading = /^(#{1,6})[ \t]+/.exec(line);
  const bullet = heading ? null : BULLET.exec(line);
  const content = line.slice((heading ?? bullet)?.[0].length ?? 0).trimEnd();
  const bold = /^(\*\*|__)(.{1,80}?)[:：]?\1[ \t]*(?:\([^)]*\))?[:：]?[ \t]*(.*)$/s.exec(content);
  const colon = /^((?:[^\s:：(][^:：(]{0,40}?)(?:\([^)]*\)[^:：]{0,20})?)[ \t]*[:：](?:\s+|$|(?=[^\s/\d]))(.*)$/s.exec(
    content,
  );
  const [name = content, rest = ""] = bold ? bold.slice(2) : (colon?.slice(1) ?? []);
  if (/^[\s|]|^$/.test(content) || (!heading && name.replace(/\(.*/, "").trim().split(/\s+/).length > 5))
    return undefined;
  const style = heading?.[1] ?? `${bullet ? "-" : ""}${bold ? "**" : ""}`;
  const isExplicit = Boolean(heading || bold || (colon && /[:：](?:\s|$)/.test(content)));
  return { name: name.trim(), rest: rest.trim(), style, isExplicit };
}

function joinValue(first: string, below: readonly string[]): string {
  const indent = commonIndent(below);
  const rest = below.map((line) => line.slice(indent).trimEnd()).join("\n");
  // A form that is read as markdown may still open a value with YAML's `|` or `>`.
  const block = rest.trim() === "" ? undefined : /^([|>])[1-9+-]{0,2}$/.exec(first)?.[1];
  const value = block === ">" ? rest.replace(/(?<=\S)\n(?=\S)/g, " ") : block ? rest : `${first}\n${rest}`;
  return value.replace(/^\n+/, "").trimEnd();
}

export function commonIndent(lines: readonly string[]): number {
  return lines.reduce((least, line) => (line.trim() === "" ? least : Math.min(least, line.search(/\S/))), Infinity);
}
