// Detects edits to the fixed sections of an assigned bean. The digests are stored in events, so they must never change.
import { joinSections, type Section, splitSections } from "#markdown";
import { sha256 } from "#system";
import { isLogSection, sectionKind } from "./headings.ts";

export interface SectionDigest {
  title: string;
  digest: string;
}

/** Ignores what a formatter changes (spacing, table rules, bullets), and whether checkboxes are ticked. */
export function digestText(text: string): string {
  const plain = text
    .replace(/^[ \t]*\|[-|: \t]+$/gm, "")
    .replace(/^[ \t]*[-*+] +(?:\[[ xX]\])?/gm, "-")
    .replace(/\s+/g, " ")
    .replace(/ ?\| ?/g, "|");
  return sha256(plain.trim());
}

export function digestSections(body: string): SectionDigest[] {
  return splitSections(body)
    .filter((section) => !isLogSection(section))
    .map(({ title, content }) => ({ title, digest: digestText(content) }));
}

/** The headings of the sections that were changed, removed or doubled. A new section of another name is no change. */
export function alteredSections(body: string, assigned: readonly SectionDigest[]): string[] {
  const before = digestsByTitle(assigned);
  const now = digestsByTitle(digestSections(body).filter((section) => isFixed(section, before)));
  return [...new Set([...before.keys(), ...now.keys()])]
    .filter((title) => before.get(title) !== now.get(title))
    .map((title) => (title === "" ? "the text above the Brief" : `## ${title}`));
}

/** `body` with its fixed sections as `assignedBody` has them. */
export function restoreSections(body: string, assignedBody: string): string {
  const fixed = splitSections(assignedBody).filter((section) => !isLogSection(section));
  const titles = new Set(fixed.map(({ title }) => title));
  return joinSections([...fixed, ...splitSections(body).filter((section) => !isFixed(section, titles))]);
}

function digestsByTitle(sections: readonly SectionDigest[]): Map<string, string> {
  const groups = [...Map.groupBy(sections, ({ title }) => title)];
  return new Map(groups.map(([title, group]) => [title, group.map(({ digest }) => digest).join()]));
}

function isFixed(section: Pick<Section, "title">, assigned: { has(title: string): boolean }): boolean {
  return !isLogSection(section) && (sectionKind(section) !== undefined || assigned.has(section.title));
}
