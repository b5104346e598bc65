// Reading a form as agents write one in markdown: plain, as a list, in bold, or under headings.
import { markFencedLines } from "../markdown/fences.ts";
import { isFindingTitle } from "./blockers.ts";
import { type Form, type FormField, findField, normalizeName } from "./types.ts";

export interface FormProblem {
  line: number;
  message: string;
  /** By default, how the form is laid out. */
  hint?: string | undefined;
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
  /** Whether it is set apart as a name, by a colon or by markup. */
  isExplicit: boolean;
}

const BULLET = /^(?:[-*+•]|\d+[.)])[ \t]+/;
const BLOCKER_PARTS = ["evidence", "impact", "alternative"];
const HORIZONTAL_RULE = /^(?:-{3,}|\*{3,}|_{3,})\s*$/;

interface FieldMatch {
  field: FormField | undefined;
  label: FieldLabel;
  line: number;
  below: string[];
  hasValue: boolean;
}

export function readText(form: Form, text: string): ParsedForm {
  const lines = text.split("\n");
  const isFenced = markFencedLines(lines);
  const labels = lines.map((line, index) => (isFenced[index] ? undefined : parseLabel(line)));
  const fields = labels.map((label) => label && findField(form, label.name));
  const styles = new Map(
    form.fields.map((field) => [
      field,
      [...new Set(labels.flatMap((label, index) => (label?.isExplicit && fields[index] === field ? label.style : [])))],
    ]),
  );
  const lastField = fields.findLastIndex((field, index) => field !== undefined && labels[index]?.isExplicit);
  const problems: FormProblem[] = [];
  const found: FieldMatch[] = [];
  const given = new Set<FormField>();
  let isRuledOff = false;
  for (const [index, line] of lines.entries()) {
    const label = labels[index];
    const field = fields[index];
    const last = found.at(-1);
    const isPeer = label !== undefined && label.style === (last?.label.style ?? label.style);
    const inFindings = /blockers$/i.test(last?.field?.name ?? "");
    const isOfFinding =
      inFindings && (isFindingTitle(line) || BLOCKER_PARTS.includes(normalizeName(label?.name ?? "")));
    const elsewhere = (field && styles.get(field)) ?? [];
    if (label && field && (isPeer || (!given.has(field) && opensField(label, { last, elsewhere })))) {
      found.push(startField(label, { field, line: index + 1 }));
      given.add(field);
      isRuledOff = false;
    } else if (line.trim() === "") last?.below.push("");
    else if (!isFenced[index] && HORIZONTAL_RULE.test(line)) isRuledOff = index > lastField;
    else if (last === undefined && label !== undefined && isFormTitle(form, label)) continue;
    else if (label?.isExplicit && isPeer && !isOfFinding && !isUnindentedItem(last, label)) {
      problems.push({ line: index + 1, message: `"${label.name}" is not a field of a ${form.title}` });
      found.push(startField(label, { field: undefined, line: index + 1 }));
    } else if (last !== undefined && (isOfFinding || (inFindings && /^#{3,} /.test(line)))) {
      addLine(last, line);
      isRuledOff = false;
    } else if (last === undefined || isRuledOff || (!isFenced[index] && isProseAfter(last, line))) {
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

function startField(label: FieldLabel, place: Pick<FieldMatch, "field" | "line">): FieldMatch {
  return { ...place, label, below: [], hasValue: label.rest !== "" };
}

function addLine(found: FieldMatch, line: string): void {
  found.below.push(line);
  found.hasValue = true;
}

/** Whether a field's name, in another style than the field before it, is that field and not part of a value. */
function opensField(
  label: FieldLabel,
  { last, elsewhere }: { last: FieldMatch | undefined; elsewhere: readonly string[] },
): boolean {
  if (!label.isExplicit) return false;
  // Where a field has a heading of its own, a line that merely begins with its name is text.
  if (label.style[0] !== "#" && elsewhere.some((style) => style[0] === "#")) return false;
  if (last === undefined || label.style[0] !== "-" || last.label.style[0] === "-") return true;
  // Among fields without bullets, `- Coverage: 93%` is an item if it goes on a list, or the field is there besides.
  return !BULLET.test(last.below.at(-1) ?? "") && !elsewhere.includes(last.label.style);
}

function isFormTitle(form: Form, { name, rest }: FieldLabel): boolean {
  return rest === "" && normalizeName(name).replace(/^handoff/, "") === normalizeName(form.title);
}

/** In a list of fields, `- src/a.ts: mended` under a field that has no value yet is an item that lost its indent. */
function isUnindentedItem(last: { label: FieldLabel } | undefined, label: FieldLabel): boolean {
  return last?.label.rest === "" && label.style === "-" && !/^\p{Lu}[\p{L} /-]*$/u.test(label.name);
}

/** Under a heading everything is the value. Otherwise a value ends at a blank line, unless a list or a block goes on. */
function isProseAfter({ label, below, hasValue }: FieldMatch, line: string): boolean {
  const goesOn =
    /^[\s|>`~]|^#{3,} /.test(line) ||
    BULLET.test(line) ||
    BLOCKER_PARTS.includes(normalizeName(line.split(":")[0] ?? ""));
  return label.style[0] !== "#" && hasValue && below.at(-1) === "" && !goesOn;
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
  return {
    name: name.trim(),
    rest: rest.trim(),
    style,
    isExplicit: Boolean(heading || bold || (colon && /[:：](?:\s|$)/.test(content))),
  };
}

function joinValue(first: string, below: readonly string[]): string {
  const indent = below.reduce(
    (least, line) => (line === "" ? least : Math.min(least, line.search(/\S/))),
    Number.POSITIVE_INFINITY,
  );
  const rest = below.map((line) => line.slice(indent).trimEnd()).join("\n");
  // YAML's signs for a block, in a form that as a whole cannot be read as YAML without loss.
  const block = rest.trim() === "" ? undefined : /^([|>])[1-9+-]{0,2}$/.exec(first)?.[1];
  const value = block === ">" ? rest.replace(/(?<=\S)\n(?=\S)/g, " ") : block ? rest : `${first}\n${rest}`;
  return value.replace(/^\n+/, "").trimEnd();
}
