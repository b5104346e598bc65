import type { Repository } from "#git";
import { shortActor } from "#identity";
import { closeOpenBlock, code, fenced, inline, listItem, splitSections } from "#markdown";
import {
  type BodyWording,
  type Contract,
  demoteHeadings,
  FRESH,
  IN_PLACE,
  markGenerated,
  parseSource,
  readSections,
} from "#relay/contract";
import { allowsPush, type FailedAttempt, formatSentence, type Sentence } from "#relay/rules";
import { lowerClaimedBy } from "#relay/store";
import { fillTemplate, oneLine, runsWithoutInstalling, shellWord } from "#system";
import briefText from "../../../../templates/brief.md" with { type: "text" };
import keptText from "../../../../templates/kept-brief.md" with { type: "text" };
import standardText from "../../../../templates/standing-terms.md" with { type: "text" };

export interface BriefOptions extends Sentence {
  path: string;
  title: string;
  contract: Contract;
  attempts: readonly FailedAttempt[];
  hasRemote: boolean;
}

/** The terms that every contract has, from `templates/standing-terms.md`. */
export function standardTerms(
  { top }: Repository,
  id: string,
): Omit<BodyWording, "brief"> & Pick<Contract, "limits" | "fails_if"> {
  const { terms, roleRows, remarks } = readSections(
    splitSections(fillTemplate({ name: "standing-terms.md", text: standardText }, { id }, top)),
  );
  const writes = Object.fromEntries(roleRows.map(({ role, words }) => [role, words]));
  return { writes, formats: remarks.report.join("\n\n"), limits: terms.limits ?? [], fails_if: terms.fails_if ?? [] };
}

export function writeBrief(repository: Repository, options: BriefOptions): string {
  const { contract, attempts } = options;
  const id = shellWord(options.id);
  const actor = (role: "coordinator" | "verifier" | "owner"): string => code(shortActor(contract[role]));
  const prose = contract.inputs.filter(({ source }) => parseSource(source) === undefined).map(({ name }) => name);
  const { install } = repository.config;
  const values = {
    coordinator: actor("coordinator"),
    verifier: actor("verifier"),
    owner: actor("owner"),
    because: contract.because && clause(contract.because),
    repo: code(options.repo),
    checkout: contract.checkout && code(contract.checkout),
    notCheckout: codeList(contract.not_checkout),
    branch: code(options.branch),
    id: code(options.id),
    path: code(options.path),
    install: install && installText(install),
    runner: install && runsWithoutInstalling(install) && code(install.trim()),
    start: shellBlock([
      ...(contract.checkout ? [`cd ${shellWord(contract.checkout)}`] : []),
      `baton claim ${shellWord(formatSentence(options))}${prose.map((name) => ` --confirm ${shellWord(name)}`).join("")}`,
    ]),
    confirm: codeList(prose),
    fresh: codeList(contract.inputs.flatMap(({ name, copy }) => (copy === FRESH ? name : []))),
    title: lowerClaimedBy(clause(options.title)),
    lastAttempt: lastAttemptValues(attempts),
    report: shellBlock([
      `baton progress ${id} "what is finished so far"`,
      `baton report ${id} refused "what you will not do, with the numbers"`,
      `baton report ${id} blocked "the step, and its error"`,
    ]),
    read: shellBlock([`baton gate ${id}`]),
    wait: code(`baton wait ${id}`),
    push: code(`baton push ${id} REFSPEC`),
    ask: code(`baton exception request ${id} --allow force:REF --why "the reason, with the numbers"`),
    release: code(`baton release ${id} --why "the reason"`),
    failsIf: contract.fails_if.map(listItem).join("\n"),
    pushTo: codeList(contract.push_to),
    limits: contract.limits.map(listItem).join("\n"),
    finish: shellBlock([`baton ready ${id} --push -m "what you did, in a sentence"`]),
    pushes: options.hasRemote && allowsPush(contract, { url: "", ref: options.branch }),
    into: contract.into && code(contract.into),
    review: contract.review !== undefined,
    proof: contract.proof && {
      refactor: contract.proof === "refactor",
      mayChange: codeList(contract.may_change ?? []),
      explain: code(`baton ready ${id} --explain "the reason"`),
    },
    checkPlace: contract.check_on === IN_PLACE ? "in your working tree" : "on a fresh clone of what you pushed",
  };
  return markGenerated(demoteHeadings(fillTemplate({ name: "brief.md", text: briefText }, values, repository.top)));
}

export function lastAttemptValues(attempts: readonly FailedAttempt[]): object | undefined {
  const last = attempts.at(-1);
  return last && { number: attempts.length, failing: codeList(last.failing), cause: last.cause && clause(last.cause) };
}

/** What follows a Brief that was written by hand, and does not say how to finish. */
export function keptBriefNote({ top }: Repository, id: string): string {
  return fillTemplate({ name: "kept-brief.md", text: keptText }, { id: shellWord(id) }, top);
}

export function keepBrief(repository: Repository, id: string, brief: string): string {
  const kept = demoteHeadings(brief);
  return /\bbaton ready\b/.test(brief) ? kept : `${closeOpenBlock(kept).trimEnd()}\n\n${keptBriefNote(repository, id)}`;
}

/** `install` is a command, unless it has its own code spans or ends like a sentence. */
function installText(install: string): string {
  return /`|[a-z]\.$/.test(install) ? oneLine(install) : `\n\n${shellBlock([install.trim()])}`;
}

export function clause(text: string): string {
  return inline(text).replace(/[.\s]+$/, "");
}

export function codeList(values: readonly string[]): string {
  return values.map(code).join(", ");
}

function shellBlock(lines: readonly string[]): string {
  return fenced(lines.join("\n"), "sh");
}
