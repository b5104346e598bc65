// What `check` finds in a store, by the store's own rules and the relay's.

import {
  type Bean,
  configErrors,
  fileFaults,
  fixLinks,
  isClosed,
  type LinkIssues,
  linkIssues,
  readAllBeans,
  readListing,
  type Store,
  trackerIncompatibilities,
  type ValueIssue,
  valueIssues,
} from "#beans";
import {
  HANDOFF_TAG,
  handleWarnings,
  type LintFinding,
  lintContract,
  oversizeError,
  readBeanTerms,
} from "#relay/contract";
import { type Context, unlessOwnError } from "#system";
import { warnIfNoFolder } from "../load.ts";
import { withStandings } from "../standing/standing.ts";
import { relayGuard } from "./guard.ts";
import type { LaggingFile } from "./lagging.ts";
import { strandedWarnings } from "./stranded.ts";
import { surveyStore } from "./survey.ts";

export interface StoreReport {
  beans: number;
  contracts: number;
  /** Null when there are none, as the `beans` program has it. */
  config_errors: string[] | null;
  bean_issues: LinkIssues;
  file_issues: { code: string; message: string; remedy: string }[];
  value_issues: ValueIssue[];
  contract_issues: ({ bean_id: string } & LintFinding)[];
  /** The files that are open although their relays are closed, and that no pull would mend. */
  lagging_files: { bean_id: string; status: string }[];
}

/** `only` is a full id. `otherConfigErrors` are reported with those of the store's own config. */
export async function checkStore(
  context: Context,
  store: Store,
  { only, otherConfigErrors }: { only: string | undefined; otherConfigErrors: string[] },
): Promise<StoreReport> {
  const contents = readAllBeans(store);
  const isSelected = (id: string): boolean => id === (only ?? id);
  const beans = contents.beans.filter(({ id }) => isSelected(id));
  warnIfNoFolder(context, store);
  for (const bean of beans) {
    for (const incompatibility of trackerIncompatibilities(bean))
      context.progress.warn(`${bean.document.name}: ${incompatibility}, which \`beans\` cannot read`);
  }
  const contracts = only === undefined ? beans.filter(isOpenHandover) : beans;
  for (const warning of contracts.flatMap(contractWarnings)) context.progress.warn(warning);
  const { linkable, lagging } = await surveyStore(store);
  const { stuck = [], behind = [] } = Object.groupBy(await laggingFiles(store, lagging, only), ({ corrected }) =>
    corrected ? "stuck" : "behind",
  );
  for (const { bean, branch } of behind)
    context.progress.warn(`${bean.id} is closed, and its file here is older; pulling or merging ${branch} brings it`);
  const standing = await withStandings(store, readListing(store));
  for (const warning of strandedWarnings(standing.beans, only)) context.progress.warn(warning);
  const { broken_links, self_links, cycles } = linkIssues(contents, linkable);
  const errors = [...configErrors(store), ...otherConfigErrors];
  return {
    beans: beans.length,
    contracts: contracts.length,
    config_errors: errors.length > 0 ? errors : null,
    bean_issues: {
      broken_links: broken_links.filter(({ bean_id }) => isSelected(bean_id)),
      self_links: self_links.filter(({ bean_id }) => isSelected(bean_id)),
      cycles: cycles.filter(({ path }) => path.some(isSelected)),
    },
    file_issues: fileFaults(store, only === undefined ? contents : { beans, unreadable: [] }).map(
      ({ code, message, hint }) => ({ code, message, remedy: hint }),
    ),
    value_issues: beans.filter(({ document }) => document.conflictLine === undefined).flatMap(valueIssues),
    contract_issues: contracts.flatMap(({ id, document }) =>
      lintContract(document).map((finding) => ({ bean_id: id, ...finding })),
    ),
    lagging_files: stuck.map(({ bean }) => ({ bean_id: bean.id, status: bean.document.fields.status })),
  };
}

/** What `check --fix` does once conflicts are settled. It removes no link while the ledger cannot be read. */
export async function fixStore(store: Store, only: string | undefined): Promise<{ links: number; corrected: number }> {
  const { context } = store;
  const { linkable, lagging } = await surveyStore(store);
  const files = await laggingFiles(store, lagging, only);
  const corrected = files.length > 0 ? await (await import("./lagging.ts")).correctLagging(store, files) : [];
  for (const id of corrected) context.progress.say(`${id}: its relay is closed, so the file is now completed`);
  if (linkable === undefined) {
    context.progress.warn("no link was fixed, since it may lead to a bean on another branch");
    return { links: 0, corrected: corrected.length };
  }
  const { changes, refusals } = await fixLinks(store, { only, guard: relayGuard(context), linkable });
  for (const { message } of refusals) context.progress.warn(`not fixed: ${message}`);
  for (const change of changes) context.progress.say(change);
  return { links: changes.length, corrected: corrected.length };
}

async function laggingFiles(store: Store, lagging: readonly Bean[], only: string | undefined): Promise<LaggingFile[]> {
  const chosen = lagging.filter(({ id, document }) => id === (only ?? id) && document.conflictLine === undefined);
  return chosen.length > 0 ? (await import("./lagging.ts")).explainLagging(store, chosen) : [];
}

/** These are no findings, because a bean that is already assigned cannot be edited, and can still be finished. */
function contractWarnings({ id, document }: Bean): string[] {
  const oversize = oversizeError(document);
  if (oversize) return [`${oversize.message}; ${oversize.hint}`];
  const { terms = {}, roleRows = [] } = unlessOwnError(() => readBeanTerms(document)) ?? {};
  const warnings = handleWarnings(terms);
  if (terms.owner === undefined && roleRows.some(({ role, words }) => role === "owner" && words !== ""))
    warnings.push("the owner is given only in words, so `assign` takes its default; write the person's e-mail address");
  return warnings.map((warning) => `${id}: ${warning}`);
}

function isOpenHandover({ document: { fields } }: Bean): boolean {
  return fields.tags.includes(HANDOFF_TAG) && !isClosed(fields.status);
}
