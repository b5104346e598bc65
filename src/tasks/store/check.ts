// What `check` finds in a store, by the store's own rules and the relay's.

import {
  type Bean,
  configErrors,
  fileFaults,
  isClosed,
  type LinkIssues,
  linkIssues,
  readAllBeans,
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

export interface StoreReport {
  beans: number;
  contracts: number;
  /** Null when there are none, as the `beans` program has it. */
  config_errors: string[] | null;
  bean_issues: LinkIssues;
  file_issues: { code: string; message: string; remedy: string }[];
  value_issues: ValueIssue[];
  contract_issues: ({ bean_id: string } & LintFinding)[];
}

/** `only` is a full id. `otherConfigErrors` are reported with those of the store's own config. */
export function checkStore(
  context: Context,
  store: Store,
  { only, otherConfigErrors }: { only: string | undefined; otherConfigErrors: string[] },
): StoreReport {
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
  const { broken_links, self_links, cycles } = linkIssues(contents);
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
  };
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
