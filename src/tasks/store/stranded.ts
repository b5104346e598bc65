// An open bean under a closed one is never offered as ready, so whatever leaves one there says so.

import { type Bean, type BeanUpdate, isClosed, lookUpBean, readListing, type Store, statusOf } from "#beans";
import { oneLine, plural, shellWord, unlessOwnError } from "#system";
import { withStandings } from "../standing/standing.ts";

const MAX_NAMED = 5;
const PARENT_TYPES = ["milestone", "epic", "feature"];

export function mayHaveChildren({ document }: Bean): boolean {
  return PARENT_TYPES.includes(document.fields.type);
}

/** One warning for each closed bean that has open ones under it. `only` keeps those that concern that bean. */
export function strandedWarnings(beans: readonly Bean[], only?: string): string[] {
  const children = Map.groupBy(beans, ({ document }) => document.fields.parent);
  return beans.flatMap((closed) => {
    if (!children.has(closed.id) || !isClosed(statusOf(closed))) return [];
    const open = new Set<string>();
    const addChildren = (id: string): void => {
      for (const child of children.get(id) ?? []) if (!isClosed(statusOf(child))) open.add(child.id);
    };
    addChildren(closed.id);
    for (const id of open) addChildren(id);
    const isWanted = only === undefined || only === closed.id || open.has(only);
    return open.size > 0 && isWanted ? describeStranded(closed, [...open]) : [];
  });
}

/** For a bean that was just created, or changed by `change`. The whole store is read only if there may be a warning. */
export async function warnIfStranded(
  store: Store,
  bean: Bean,
  change: Pick<BeanUpdate, "status" | "parent">,
): Promise<void> {
  const mayStrand = isClosed(bean.document.fields.status)
    ? change.status && mayHaveChildren(bean)
    : (change.status || change.parent) && hasClosedAncestor(store, bean);
  if (!mayStrand) return;
  const { beans } = await withStandings(store, readListing(store));
  for (const warning of strandedWarnings(beans, bean.id)) store.context.progress.warn(warning);
}

function hasClosedAncestor(store: Store, bean: Bean): boolean {
  const ancestors = new Set([bean.document.fields.parent]);
  for (const id of ancestors) {
    const fields = id === "" ? undefined : unlessOwnError(() => lookUpBean(store, [id]))?.document.fields;
    if (fields && isClosed(fields.status)) return true;
    if (fields) ancestors.add(fields.parent);
  }
  return false;
}

function describeStranded(closed: Bean, open: readonly string[]): string {
  const more = open.length > MAX_NAMED ? ` and ${open.length - MAX_NAMED} more` : "";
  const reopen = `\`baton update ${shellWord(closed.id)} -s todo\``;
  return oneLine(
    `${closed.id} is ${statusOf(closed)}, so \`list --ready\` leaves out ${plural(open.length, "open bean")} under it: ${open.slice(0, MAX_NAMED).join(", ")}${more}; close or move that work, or run ${reopen}`,
  );
}
