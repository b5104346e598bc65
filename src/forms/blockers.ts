// The contract of a review's blockers: each has its Evidence, its Impact and its Alternative.
import { listItem } from "../beans/markdown.ts";
import { oneLine } from "../system/text.ts";
import { isNone } from "./types.ts";

const PARTS = ["Evidence", "Impact", "Alternative"];
const MARKER = /^(?:[-*+•]|\d+[.)]|#{1,6})[ \t]+/;
const LABEL = /(?<![\p{L}])[*_]*(evidence|impact|alternative)s?[*_]*[ \t]*(?::|[—–]| - )[*_]*/giu;

export interface Sorted {
  blockers: string;
  nonBlockers: string;
  demoted: { title: string; lacks: string[] }[];
}

export function sortBlockers(blockers: string, nonBlockers: string): Sorted {
  const entries = entriesOf(blockers).map((text) => ({
    text,
    lacks: PARTS.filter((part) => !partsOf(text).has(part.toLowerCase())),
  }));
  const weak = entries.filter(({ lacks }) => lacks.length > 0);
  if (weak.length === 0) return { blockers, nonBlockers, demoted: [] };
  const others = entriesOf(nonBlockers);
  return {
    blockers: entries.flatMap(({ text, lacks }) => (lacks.length === 0 ? listItem(text) : [])).join("\n") || "none",
    nonBlockers: [...others, ...weak.map(({ text }) => `needs confirmation: ${text}`)].map(listItem).join("\n"),
    demoted: weak.map(({ text, lacks }) => ({ title: oneLine(text.split("\n")[0] ?? ""), lacks })),
  };
}

/** Each entry's text, without its own marker. Its parts may be under it, beside it, or on its line. */
function entriesOf(value: string): string[] {
  const entries: string[] = [];
  let margin = 0;
  let fenced = false;
  let afterBlank = false;
  for (const line of isNone(value) ? [] : value.split("\n")) {
    const marker = MARKER.exec(line)?.[0] ?? "";
    const [lead] = line.slice(marker.length).matchAll(LABEL);
    const part = lead?.index === 0 ? lead[1]?.toLowerCase() : undefined;
    const last = entries.at(-1);
    const isRepeat =
      part !== undefined && [...(last ?? "").matchAll(LABEL)].some(([, name]) => name?.toLowerCase() === part);
    const begins =
      !fenced &&
      /^\S/.test(line) &&
      !/^(```|~~~)/.test(line) &&
      (part === undefined ? marker !== "" || afterBlank : isRepeat);
    if (last === undefined || begins) {
      entries.push(line.slice(marker.length));
      margin = marker.startsWith("#") ? 0 : marker.length;
    } else entries[entries.length - 1] = `${last}\n${line.replace(new RegExp(`^ {0,${margin}}`), "")}`;
    if (/^\s*(```|~~~)/.test(line)) fenced = !fenced;
    afterBlank = line.trim() === "";
  }
  return entries.map((entry) => entry.trim());
}

/** The parts that have something after their label. */
function partsOf(entry: string): Set<string> {
  const labels = [...entry.matchAll(LABEL)];
  const filled = labels.filter((label, index) =>
    /[\p{L}\p{N}]/u.test(entry.slice(label.index + label[0].length, labels[index + 1]?.index).replace(/\bTBD\b/g, "")),
  );
  return new Set(filled.map(([, name = ""]) => name.toLowerCase()));
}
