// A bean with all that is under it, as this clone knows them.
import { type Bean, candidateIds, findStore, lookUpBean, readListing, sortBeans, statusOf } from "#beans";
import { type Context, silent, unlessOwnError } from "#system";
import { mayHaveChildren } from "../store/stranded.ts";
import { loadRecords } from "./load-records.ts";
import { withStandings } from "./standing.ts";

export interface EpicTree {
  root: Bean;
  /** The root and its descendants, in the order of `list`. */
  beans: Bean[];
  /** The work itself: the beans that have no children, and are not scrapped. */
  leaves: Bean[];
  /** Whether the root was handed over as a whole, and so has a relay of its own. */
  hasRelay: boolean;
}

/** Undefined unless the bean has children. The whole store is read only for a bean that may have. */
export async function loadEpicTree(context: Context, input: string): Promise<EpicTree | undefined> {
  const store = unlessOwnError(() => findStore(silent(context)));
  if (store === undefined) return undefined;
  const ids = candidateIds(input, store.prefix);
  const records = await loadRecords(store.context);
  const file = unlessOwnError(() => lookUpBean(store, ids));
  const isAncestor = records.relays.some(({ ancestors }) => ancestors.some((id) => ids.includes(id)));
  if (!isAncestor && !(file && mayHaveChildren(file))) return undefined;
  const { beans } = await withStandings(store, readListing(store), records);
  const children = Map.groupBy(beans, ({ document }) => document.fields.parent);
  const root = beans.find(({ id }) => (file ? id === file.id : ids.includes(id)));
  if (root === undefined || !children.has(root.id)) return undefined;
  const found = new Set([root]);
  for (const { id } of found) for (const child of children.get(id) ?? []) found.add(child);
  return {
    root,
    beans: sortBeans([...found]),
    leaves: [...found].filter((bean) => !children.has(bean.id) && statusOf(bean) !== "scrapped"),
    hasRelay: records.relays.some(({ id, state }) => id === root.id && state !== "cancelled"),
  };
}
