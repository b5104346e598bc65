// Telling whether the fixed part of an assigned bean still reads as it was assigned.
import { joinSections, type Section, splitSections } from "../../beans/sections.ts";
import { sha256 } from "../../system/token.ts";
import { isRecord, kindOf } from "./headings.ts";

export interface SectionDigest {
  title: string;
  digest: string;
}

/** Blind to what a formatter changes (spacing, table rules, bullets) and to ticks in boxes. */
export function digestOf(text: string): string {
  const plain = text
    .replace(/^[ \t]*\|[-|: \t]+$/gm, "")
    .replace(/^[ \t]*[-*+] +(?:\[[ xX]\])?/gm, "-")
    .replace(/\s+/g, " ")
    .replace(/ ?\| ?/g, "|");
  return sha256(plain.trim());
}

export function digestSections(body: string): SectionDigest[] {
  return splitSections(body)
    .filter((section) => !isRecord(section))
    .map(({ title, content }) => ({ title, digest: digestOf(content) }));
}

/** The headings of the sections that were changed, removed or doubled. A new section of another name is no change. */
export function alteredSections(body: string, assigned: readonly SectionDigest[]): string[] {
  const now = digestSections(body).filter((section) => isFixed(section, assigned));
  const under = (sections: readonly SectionDigest[], title: string): string =>
    sections.flatMap((section) => (section.title === title ? section.digest : [])).join();
  return [...new Set([...assigned, ...now].map(({ title }) => title))]
    .filter((title) => under(assigned, title) !== under(now, title))
    .map((title) => (title === "" ? "the text above the Brief" : `## ${title}`));
}

/** `body` with its fixed sections as `assignedBody` has them. */
export function restoreSections(body: string, assignedBody: string): string {
  const fixed = splitSections(assignedBody).filter((section) => !isRecord(section));
  return joinSections([...fixed, ...splitSections(body).filter((section) => !isFixed(section, fixed))]);
}

function isFixed(section: Pick<Section, "title">, assigned: readonly Pick<Section, "title">[]): boolean {
  return !isRecord(section) && (kindOf(section) !== undefined || assigned.some(({ title }) => title === section.title));
}
