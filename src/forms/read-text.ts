// Reading a form as agents write one in markdown: plain, as a list, in bold, or under headings.
import { type Field, type Form, fieldNamed, plainName } from "./types.ts";

export interface Problem {
  line: number;
  message: string;
}

export interface Written {
  entries: { field: Field; value: string; line: number }[];
  problems: Problem[];
}

interface Label {
  name: string;
  rest: string;
  /** The marks before the name: `##`, `-`, `**`, `-**` or nothing. */
  style: string;
  /** Whether it is set apart as a name, by a colon or by markup. */
  marked: boolean;
}

const BULLET = /^(?:[-*+•]|\d+[.)])[ \t]+/;
const BLOCKER_PARTS = ["evidence", "impact", "alternative"];

export function readText(form: Form, text: string): Written {
  const lines = text.split("\n");
  const labels = outsideFences(lines).map((line) => (line === undefined ? undefined : labelOf(line)));
  // Where a field has a heading of its own, a line further on that merely begins with its name is text.
  const headed = new Set(labels.flatMap((label) => (label?.style[0] === "#" && fieldNamed(form, label.name)) || []));
  const problems: Problem[] = [];
  const found: { field: Field | undefined; label: Label; line: number; below: string[] }[] = [];
  for (const [index, line] of lines.entries()) {
    const [label, last] = [labels[index], found.at(-1)];
    const field = label && fieldNamed(form, label.name);
    const isPeer = label !== undefined && label.style === (last?.label.style ?? label.style);
    const isNested =
      last !== undefined && label !== undefined && !isPeer && (label.style[0] === "-" || label.style[0] === "#");
    const isTaken =
      found.some((each) => each.field === field) ||
      (field !== undefined && headed.has(field) && label?.style[0] !== "#");
    if (
      label &&
      field &&
      (label.marked || isPeer) &&
      (isPeer || !(isTaken || (isNested && last?.label.rest === "" && !label.marked)))
    ) {
      found.push({ field, label, line: index + 1, below: [] });
    } else if (line.trim() === "" || /^(?:-{3,}|\*{3,})\s*$/.test(line)) {
      if (line.trim() === "") last?.below.push("");
    } else if (
      last === undefined &&
      label !== undefined &&
      plainName(label.name).replace(/^handoff/, "") === plainName(form.title) &&
      label.rest === ""
    ) {
      // The form's own title.
    } else if (
      label?.marked &&
      isPeer &&
      !(last?.field?.name.match(/blockers$/i) && BLOCKER_PARTS.includes(plainName(label.name))) &&
      !isItemOf(last, label)
    ) {
      problems.push({ line: index + 1, message: `"${label.name}" is not a field of a ${form.title}` });
      found.push({ field: undefined, label, line: index + 1, below: [] });
    } else if (last === undefined || isProseAfter(last, line)) {
      if (problems.at(-1)?.line !== index)
        problems.push({ line: index + 1, message: `prose outside the form: "${line.trim().slice(0, 60)}"` });
    } else last.below.push(line);
  }
  const entries = found.flatMap(({ field, label, line, below }) =>
    field ? { field, line, value: joined(label.rest, below) } : [],
  );
  return { entries, problems };
}

/** In a list of fields, `- src/a.ts: mended` under a field that has no value yet is an item that lost its indent. */
function isItemOf(last: { label: Label } | undefined, label: Label): boolean {
  return last?.label.rest === "" && label.style === "-" && !/^\p{Lu}[\p{L} /-]*$/u.test(label.name);
}

/** Under a heading everything is the value. Otherwise a value ends at a blank line, unless a list or a block goes on. */
function isProseAfter({ label, below }: { label: Label; below: readonly string[] }, line: string): boolean {
  const inFence = below.filter((each) => /^\s*(```|~~~)/.test(each)).length % 2 === 1;
  const hasValue = label.rest !== "" || below.some((each) => each !== "");
  const goesOn =
    /^[\s|>`~]|^#{3,} /.test(line) || BULLET.test(line) || BLOCKER_PARTS.includes(plainName(line.split(":")[0] ?? ""));
  return label.style[0] !== "#" && !inFence && hasValue && below.at(-1) === "" && !goesOn;
}

function labelOf(line: string): Label | undefined {
  const heading = /^(#{1,6})[ \t]+/.exec(line);
  const bullet = heading ? null : BULLET.exec(line);
  const content = line.slice((heading ?? bullet)?.[0].length ?? 0).trimEnd();
  const bold = /^(\*\*|__)(.{1,80}?)[:：]?\1[ \t]*(?:\([^)]*\))?[:：]?[ \t]*(.*)$/.exec(content);
  const colon = /^((?:[^\s:：(][^:：(]{0,40}?)(?:\([^)]*\)[^:：]{0,20})?)[ \t]*[:：](?:\s+|$|(?=[^\s/\d]))(.*)$/.exec(
    content,
  );
  const [name = content, rest = ""] = bold ? bold.slice(2) : (colon?.slice(1) ?? []);
  if (/^\s|^$/.test(content) || (!heading && name.replace(/\(.*/, "").trim().split(/\s+/).length > 5)) return undefined;
  const style = heading?.[1] ?? `${bullet ? "-" : ""}${bold ? "**" : ""}`;
  return {
    name: name.trim(),
    rest: rest.trim(),
    style,
    marked: Boolean(heading || bold || (colon && /[:：](?:\s|$)/.test(content))),
  };
}

function outsideFences(lines: readonly string[]): (string | undefined)[] {
  let fence: string | undefined;
  return lines.map((line) => {
    const marks = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    const inside = fence !== undefined || marks !== undefined;
    if (marks !== undefined) fence = fence === undefined ? marks : marks.startsWith(fence) ? undefined : fence;
    return inside ? undefined : line;
  });
}

function joined(first: string, below: readonly string[]): string {
  const indent = below.reduce(
    (least, line) => (line === "" ? least : Math.min(least, line.search(/\S/))),
    Number.POSITIVE_INFINITY,
  );
  return [first, ...below.map((line) => line.slice(indent).trimEnd())].join("\n").replace(/^\n+/, "").trimEnd();
}
