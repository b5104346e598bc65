// All that `check` finds in a store, from the store's own rules and the relay's.
import { fileFaults } from "../beans/faults.ts";
import { isClosed } from "../beans/file/fields.ts";
import {
  configErrors,
  type LinkIssues,
  linkIssues,
  trackerIncompatibilities,
  type ValueIssue,
  valueIssues,
} from "../beans/inspect.ts";
import { type Bean, readAllBeans, type Store } from "../beans/store.ts";
import { topOrHere } from "../git/locate.ts";
import { lintContract } from "../relay/contract/lint.ts";
import type { LintFinding } from "../relay/contract/lint-terms.ts";
import { HANDOFF_TAG } from "../relay/contract/terms.ts";
import { readConfig } from "../system/config.ts";
import type { Context } from "../system/context.ts";
import { BatonError } from "../system/error.ts";
import { oneLine } from "../system/text.ts";
import { termsFromConfig } from "./args/contract.ts";
import { warnIfAbsent } from "./store-reading.ts";

export interface StoreReport {
  beans: number;
  contracts: number;
  /** Null for none, as in `beans`. */
  config_errors: string[] | null;
  bean_issues: LinkIssues;
  file_issues: { code: string; message: string; remedy: string }[];
  value_issues: ValueIssue[];
  contract_issues: ({ bean_id: string } & LintFinding)[];
}

/** `only` is a full id. */
export async function checkStore(store: Store, context: Context, only: string | undefined): Promise<StoreReport> {
  const contents = readAllBeans(store);
  const isMeant = (id: string): boolean => id === (only ?? id);
  const beans = contents.beans.filter(({ id }) => isMeant(id));
  warnIfAbsent(store, context);
  for (const bean of beans) {
    for (const trouble of trackerIncompatibilities(bean))
      context.progress.warn(`${bean.document.name}: ${trouble}, which \`beans\` cannot read`);
  }
  const contracts = only === undefined ? beans.filter(isHandoff) : beans;
  const { broken_links, self_links, cycles } = linkIssues(contents);
  const settings = [...configErrors(store), ...(await ownConfigErrors(context))];
  return {
    beans: beans.length,
    contracts: contracts.length,
    config_errors: settings.length > 0 ? settings : null,
    bean_issues: {
      broken_links: broken_links.filter(({ bean_id }) => isMeant(bean_id)),
      self_links: self_links.filter(({ bean_id }) => isMeant(bean_id)),
      cycles: cycles.filter(({ path }) => path.some(isMeant)),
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

export function findingLines(report: StoreReport): string[] {
  const { broken_links, self_links, cycles } = report.bean_issues;
  return [
    ...(report.config_errors ?? []),
    ...report.file_issues.map(({ message, remedy }) => `${message}: ${remedy}`),
    ...broken_links.map(
      ({ bean_id, link_type, target }) => `${bean_id}: ${link_type} names ${target}, which is no bean's whole id`,
    ),
    ...self_links.map(({ bean_id, link_type }) => `${bean_id}: ${link_type} names the bean itself`),
    ...cycles.map(({ link_type, path }) => `a cycle of ${link_type} links: ${path.join(" → ")}`),
    ...report.value_issues.map(
      ({ bean_id, key, value, expected }) => `${bean_id}: ${key} is "${value}", not ${expected}`,
    ),
    ...report.contract_issues.map(({ bean_id, message, remedy }) => `${bean_id}: ${message}: ${remedy}`),
  ].map(oneLine);
}

function isHandoff({ document: { fields } }: Bean): boolean {
  return fields.tags.includes(HANDOFF_TAG) && !isClosed(fields.status);
}

async function ownConfigErrors(context: Context): Promise<string[]> {
  try {
    termsFromConfig(await readConfig(context, topOrHere(context.directory)));
    return [];
  } catch (error) {
    if (error instanceof BatonError) return [error.message];
    throw error;
  }
}
