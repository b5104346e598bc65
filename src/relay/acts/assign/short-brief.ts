// What `claim` prints in place of the whole bean: all that a person wrote, and of the rest what an executor acts on.

import type { BeanDocument } from "#beans";
import { DEFAULT_CHECK_TIMEOUT } from "#checks";
import { shortActor } from "#identity";
import { code, joinSections, listItem, newSection, type Section, splitSections, table } from "#markdown";
import {
  formatInputRow,
  IN_PLACE,
  isUneditedGenerated,
  itemText,
  LEDGER,
  labelledLines,
  readSections,
  type SectionTerms,
  sectionKind,
  TITLES,
  textOfKind,
} from "#relay/contract";
import { allowsPush, counted } from "#relay/rules";
import { logSectionsToRead, type SyncedRelay, withPostedLines, worksHere } from "#relay/store";
import { fillTemplate, oneLine, readTemplateOverride, shellWord } from "#system";
import claimText from "../../../../templates/claim.md" with { type: "text" };
import { clause, codeList, keptBriefNote, lastAttemptValues, standardTerms } from "./brief.ts";

/** The terms are the relay's, so they have the amendments that the file lacks. */
export function writeShortBrief(
  synced: SyncedRelay,
  { fields, body }: BeanDocument,
  { provisional }: { provisional: boolean },
): string {
  const { id, branch, relay, ledger } = synced;
  const { contract } = relay;
  const { repository } = ledger;
  const sections = splitSections(body);
  const written = readSections(sections);
  const { remarks } = written;
  const standard = standardTerms(repository, id);
  // Wording that the repository has put in place of Baton's was written by hand too.
  const isReworded = (name: string): boolean => readTemplateOverride(name, repository.top) !== undefined;
  const usualStops = !isReworded("standing-terms.md");
  const stops = contract.fails_if.filter((text) => !usualStops || !standard.fails_if.includes(text)).map(listItem);
  const brief = textOfKind(sections, "brief");
  const here = worksHere(synced);
  const isOnline = !provisional && ledger.remote !== undefined;
  const mayPushBranch = allowsPush(contract, { url: "", ref: branch });
  const values = {
    id: shellWord(id),
    title: oneLine(fields.title),
    brief:
      (!isUneditedGenerated(brief) || isReworded("brief.md")) &&
      brief.replace(keptBriefNote(repository, id), "").trim(),
    task: textOfKind(sections, "task"),
    parent: fields.parent && code(oneLine(fields.parent)),
    because: contract.because && clause(contract.because),
    lastAttempt: lastAttemptValues(relay.attempts),
    sections: [
      ...sections.filter((section) => sectionKind(section) === undefined),
      ...rolesSection(written, standard.writes),
      ...inputsSection(synced, remarks.inputs),
      ...logSectionsToRead(withPostedLines(body, counted(synced))),
    ].flatMap((section) => joinSections([section]).trim() || []),
    done: doneLines(synced).join("\n"),
    proof: contract.proof && {
      refactor: contract.proof === "refactor",
      mayChange: codeList(contract.may_change ?? []),
    },
    hasSetup: contract.setup !== undefined && contract.check_on !== IN_PLACE,
    review: contract.review !== undefined,
    doneRemarks: remarks.done,
    here,
    offline: provisional && !here,
    pushTo: codeList(contract.push_to),
    pushesElsewhere: contract.push_to.some((ref) => ref !== branch),
    limits: contract.limits.map(listItem),
    limitRemarks: remarks.limits,
    owner: shortActor(contract.owner),
    channel: contract.report_to !== LEDGER && contract.report_to,
    quietAfter: contract.quiet_after,
    usualStops,
    hasStops: stops.length > 0,
    stops: stops.join("\n"),
    reportRemarks: [...remarks.fails, ...remarks.report.filter((text) => text !== standard.formats)],
    pushes: isOnline && mayPushBranch,
    pushesByHand: isOnline && !mayPushBranch,
    verifier: shortActor(contract.verifier),
    into: contract.into && code(contract.into),
  };
  return fillTemplate({ name: "claim.md", text: claimText }, values, repository.top);
}

/** The items, and how they are run where that is not the default. */
function doneLines({ relay: { contract }, branch }: SyncedRelay): string[] {
  const { check_on, check_with, setup, timeout, test_files } = contract;
  const unusual = {
    check_with,
    setup,
    test_files,
    ...(check_on !== branch && { check_on }),
    ...(timeout !== DEFAULT_CHECK_TIMEOUT && { timeout }),
  };
  return [...contract.items.map((item) => listItem(itemText(item))), ...labelledLines("done", unusual)];
}

function rolesSection({ roleRows, remarks, terms }: SectionTerms, usual: Record<string, string>): Section[] {
  const actors = new Map(Object.entries(terms));
  const rows = roleRows.flatMap(({ role, words, writes }) => {
    const own = [words, writes === usual[role] ? "" : writes].filter(Boolean);
    const actor = actors.get(role);
    const name = typeof actor === "string" ? `${role}, ${shortActor(actor)}` : role;
    return own.length > 0 ? listItem(`${name}: ${own.join("; ")}`) : [];
  });
  return sectionOf(TITLES.roles, [rows.join("\n"), ...remarks.roles]);
}

function inputsSection({ relay }: SyncedRelay, remarks: readonly string[]): Section[] {
  const rows = relay.contract.inputs.map(formatInputRow);
  const pins = rows.length > 0 ? table([["input", "source", "expected", "copy", "notes"], ...rows]) : "";
  return sectionOf(TITLES.inputs, [pins, ...remarks]);
}

function sectionOf(title: string, paragraphs: readonly string[]): Section[] {
  const text = paragraphs.filter(Boolean).join("\n\n");
  return text === "" ? [] : [newSection(title, text)];
}
