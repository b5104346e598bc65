// Writing an assigned bean's body: every section in its place, and nothing that the file said left out.
import { code, listItem, table } from "../../markdown/blocks.ts";
import {
  closeOpenBlock,
  joinSections,
  newSection,
  type Section,
  sectionText,
  splitSections,
  withText,
} from "../../markdown/sections.ts";
import type { BeanTerms } from "./gather.ts";
import {
  isLogSection,
  type SectionKind,
  sectionKind,
  sectionsOfKind,
  TERM_KINDS,
  type TermKind,
  TITLES,
  textOfKind,
  withoutGuidance,
} from "./headings.ts";
import { labelledLines } from "./labels.ts";
import { BASE_SOURCE } from "./read.ts";
import { formatActorCell, formatInputRow, itemText } from "./rows.ts";
import { BASE, type Contract, ROLES, type Role } from "./terms.ts";

export interface BodyWording {
  brief: string;
  /** What each role writes, for a table that does not say. */
  writes: Partial<Record<Role, string>>;
  /** The report lines, for a section that does not give them. */
  formats: string;
}

export interface BodyOptions {
  contract: Contract;
  branch: string;
  base: string;
  wording: BodyWording;
}

export function writeBody(gathered: BeanTerms, assembly: BodyOptions): string {
  const { sections } = gathered;
  function section(kind: SectionKind, text: string): Section {
    const [existing] = sectionsOfKind(sections, kind);
    return existing === undefined ? newSection(TITLES[kind], text) : withText(existing, text);
  }
  const [above, ...headed] = sections;
  const task = joinParagraphs([above ? withoutGuidance(sectionText(above)) : "", textOfKind(sections, "task")]);
  const evidence = gathered.evidence.filter((text) => !textOfKind(sections, "evidence").includes(text));
  const body = joinSections([
    section("brief", assembly.wording.brief),
    section("task", task),
    // The rest of the bean as it was: it describes the task, so it follows it.
    ...headed.filter((each) => sectionKind(each) === undefined).map((each) => withText(each, sectionText(each))),
    ...TERM_KINDS.map((kind) => section(kind, joinParagraphs(termsText(kind, gathered, assembly)))),
    ...headed.filter(isLogSection).map((each) => withText(each, sectionText(each))),
    ...(evidence.length > 0 ? [newSection(TITLES.evidence, evidence.map(listItem).join("\n"))] : []),
  ]);
  return `\n${body.trimEnd()}`;
}

/** Text from a front-matter key, made fit to be one section: its own second-level headings go down a level. */
export function demoteHeadings(text: string): string {
  return splitSections(text)
    .map(({ title, content }) => (title === "" ? content : `### ${title}\n${content}`))
    .join("");
}

function joinParagraphs(texts: readonly string[]): string {
  return texts
    .filter((text) => text !== "")
    .map((text) => closeOpenBlock(text).trimEnd())
    .join("\n\n");
}

function termsText(kind: TermKind, gathered: BeanTerms, assembly: BodyOptions): string[] {
  const { contract, wording } = assembly;
  const labelled = labelledLines(kind, contract).join("\n");
  const remarks = gathered.remarks[kind];
  switch (kind) {
    case "roles":
      return [rolesTable(gathered, assembly), labelled, ...remarks];
    case "report":
      return [labelled, ...remarks, remarks.some((text) => /: blocked\b/.test(text)) ? "" : wording.formats];
    case "inputs":
      return [inputsTable(assembly), ...remarks];
    case "limits":
      return [[labelled, ...contract.limits.map(listItem)].join("\n"), ...remarks];
    case "fails":
      return [contract.fails_if.map(listItem).join("\n"), ...remarks];
    case "done":
      return [labelled, ...remarks, contract.items.map((item) => listItem(`[ ] ${itemText(item)}`)).join("\n")];
  }
}

function rolesTable({ roleRows }: BeanTerms, { contract, wording }: BodyOptions): string {
  const own = ROLES.map((role) => roleRows.find((row) => row.role === role));
  return table([
    ["role", "who", "writes"],
    ...ROLES.map((role, index) => [
      role,
      formatActorCell(contract[role], own[index]?.words ?? ""),
      own[index]?.writes || (wording.writes[role] ?? ""),
    ]),
    ...roleRows.filter((row) => !own.includes(row)).map(({ role, words, writes }) => [role, words, writes]),
  ]);
}

function inputsTable({ contract, branch, base }: BodyOptions): string {
  const rows = [
    ["input", "source", "expected", "copy", "notes"],
    [BASE, `${BASE_SOURCE}, ${code(branch)}`, code(`contains ${base}`), "your checkout", ""],
    ...contract.inputs.map(formatInputRow),
  ];
  return table(contract.inputs.some((input) => input.note) ? rows : rows.map((row) => row.slice(0, -1)));
}
