import type { BatonError } from "#system";
import { conflictError } from "./file/conflict.ts";
import { byPath, duplicateIdError, type Store, type StoreContents } from "./store.ts";

/** What is wrong with the store's files: unreadable ones, conflicted ones, and those that share an id. */
export function fileFaults(store: Store, { beans, unreadable }: StoreContents): BatonError[] {
  const seen = new Set<string>();
  const duplicated = new Set<string>();
  const all: { id: string; path: string }[] = unreadable.length > 0 ? [...beans, ...unreadable] : beans;
  for (const { id } of all) (seen.has(id) ? duplicated : seen).add(id);
  const shared = duplicated.size > 0 ? all.filter(({ id }) => duplicated.has(id)).sort(byPath) : [];
  const conflicted = beans.filter(({ document }) => document.conflictLine !== undefined).sort(byPath);
  return [
    ...unreadable.toSorted(byPath).map(({ error }) => error),
    ...conflicted.flatMap(({ document }) => conflictError(document) ?? []),
    ...[...Map.groupBy(shared, ({ id }) => id)].map(([id, files]) => duplicateIdError(store, id, files)),
  ];
}
