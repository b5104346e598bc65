// Writes an assigned bean's body, with the sections in their standard order and all of the original text kept.
import {
  closeOpenBlock,
  code,
  joinSections,
  listItem,
  newSection,
  type Section,
  sectionText,
  splitSections,
  table,
  withText,
} from "#markdown";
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
  /** The default for each role's `writes` cell in the Roles table. */
  writes: Partial<Record<Role, string>>;
  /** The formats of the report lines, added to Report to if it does not list them. */
  formats: string;
}

export interface BodyOptions {
  contract: Contract;
  branch: string;
  base: string;
  wording: BodyWording;
}

export function writeBody(bean: BeanTerms, options: BodyOptions): string {
  const { sections } = bean;
  function section(kind: SectionKind, text: string): Section {
    const [existing] = sectionsOfKind(sections, kind);
    return existing === undefined ? newSection(TITLES[kind], text) : withText(existing, text);
  }
  const [preamble, ...headed] = sections;
  const task = joinParagraphs([preamble ? withoutGuidance(sectionText(preamble)) : "", textOfKind(sections, "task")]);
  const evidence = bean.evidence.filter((text) => !textOfKind(sections, "evidence").includes(text));
  const body = joinSections([
    section("brief", options.wording.brief),
    section("task", task),
    // Sections that Baton does not know describe the task, so they follow it unchanged.
    ...headed.filter((each) => sectionKind(each) === undefined).map((each) => withText(each, sectionText(each))),
    ...TERM_KINDS.map((kind) => section(kind, joinParagraphs(termsText(kind, bean, options)))),
    ...headed.filter(isLogSection).map((each) => withText(each, sectionText(each))),
    ...(evidence.length > 0 ? [newSection(TITLES.evidence, evidence.map(listItem).join("\n"))] : []),
  ]);
  return `\n${body.trimEnd()}`;
}

/** Turns second-level headings into third-level ones, so that the text fits inside one section. */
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

function termsText(kind: TermKind, bean: BeanTerms, options: BodyOptions): string[] {
  const { contract, wording } = options;
  const labelled = labelledLines(kind, contract).join("\n");
  const remarks = bean.remarks[kind];
  switch (kind) {
    case "roles":
      return [rolesTable(bean, options), labelled, ...remarks];
    case "report":
      return [labelled, ...remarks, remarks.some((text) => /: blocked\b/.test(text)) ? "" : wording.formats];
    case "inputs":
      return [inputsTable(options), ...remarks];
    case "limits":
      return [[labelled, ...contract.limits.map(listItem)].join("\n"), ...remarks];
    case "fails":
      return [contract.fails_if.map(listItem).join("\n"), ...remarks];
    case "done":
      return [labelled, ...remarks, contract.items.map((item) => listItem(`[ ] ${itemText(item)}`)).join("\n")];
  }
}

function rolesTable({ roleRows }: BeanTerms, { contract, wording }: BodyOptions): string {
  const firstRows = ROLES.map((role) => roleRows.find((row) => row.role === role));
  return table([
    ["role", "who", "writes"],
    ...ROLES.map((role, index) => [
      role,
      formatActorCell(contract[role], firstRows[index]?.words ?? ""),
      firstRows[index]?.writes || (wording.writes[role] ?? ""),
    ]),
    ...roleRows.filter((row) => !firstRows.includes(row)).map(({ role, words, writes }) => [role, words, writes]),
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
