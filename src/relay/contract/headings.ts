import { type Section, sectionText } from "#markdown";

/** The sections that Baton knows, in the order in which it writes them. */
export const TITLES = {
  brief: "Brief",
  task: "Task",
  roles: "Roles",
  report: "Report to",
  inputs: "Inputs",
  limits: "Limits",
  fails: "Fails if",
  done: "Done when",
  progress: "Progress",
  evidence: "Evidence",
  attempts: "Attempts",
} as const;

export type SectionKind = keyof typeof TITLES;

/** The sections that state terms. */
export const TERM_KINDS = ["roles", "report", "inputs", "limits", "fails", "done"] as const;
export type TermKind = (typeof TERM_KINDS)[number];

/** The sections that are appended to during the work. Every other section of an assigned bean is fixed. */
export const LOG_KINDS = ["progress", "evidence", "attempts"] as const;
export type LogKind = (typeof LOG_KINDS)[number];

const ALL_KINDS: readonly SectionKind[] = ["brief", "task", ...TERM_KINDS, ...LOG_KINDS];

/** A heading matches by its leading words, in any case. */
export function sectionKind({ title }: Pick<Section, "title">): SectionKind | undefined {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const heading = `${words.join(" ")} `.replace(/^boundaries /, "limits ");
  return ALL_KINDS.find((kind) => heading.startsWith(`${TITLES[kind].toLowerCase()} `));
}

export function isLogSection(section: Pick<Section, "title">): boolean {
  return LOG_KINDS.some((kind) => kind === sectionKind(section));
}

export function sectionsOfKind(sections: readonly Section[], kind: SectionKind): Section[] {
  return sections.filter((section) => sectionKind(section) === kind);
}

/** The text of every section of one kind, without the guidance that `create --handoff` put there. */
export function textOfKind(sections: readonly Section[], kind: SectionKind): string {
  return withoutGuidance(sectionsOfKind(sections, kind).map(sectionText).join("\n\n"));
}

export function withoutGuidance(text: string): string {
  return text
    .replace(/^<!-- baton: [\s\S]*?(?:(-->)\n*|$(?![\s\S]))/gm, (comment, closed) => (closed ? "" : comment))
    .replace(/^\n+/, "")
    .trimEnd();
}
