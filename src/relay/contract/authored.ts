// Tells what a bean's author wrote from what `assign` and the relay added around it.
import { joinSections, splitSections } from "#markdown";
import { hasGeneratedMark } from "./brief-mark.ts";
import { sectionKind, sectionsOfKind, TERM_KINDS, textOfKind } from "./headings.ts";

/** The body that the bean had before it was assigned. A Brief written by hand stands in for a task that is empty. */
export function authoredBody(body: string): string {
  const sections = splitSections(body);
  const brief = textOfKind(sections, "brief");
  const isGenerated = hasGeneratedMark(brief);
  if (!isGenerated && TERM_KINDS.some((kind) => sectionsOfKind(sections, kind).length === 0)) return body;
  const [preamble, ...others] = sections.filter((section) => sectionKind(section) === undefined);
  const task = textOfKind(sections, "task") || (isGenerated ? "" : brief);
  return [preamble?.content.trim(), task, joinSections(others).trim()].filter(Boolean).join("\n\n");
}
