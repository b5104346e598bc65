import type { BatonError } from "../system/error.ts";
import { conflictIn } from "./conflict.ts";
import { duplicateId, type Store, type StoreContents } from "./store.ts";

/** What is wrong with the store's files: unreadable ones, conflicted ones, and those that share an id. */
export function fileFaults(store: Store, { beans, unreadable }: StoreContents): BatonError[] {
  const shared = [...Map.groupBy([...beans, ...unreadable], ({ id }) => id)].filter(([, files]) => files.length > 1);
  return [
    ...unreadable.map(({ error }) => error),
    ...beans.flatMap(({ document }) => conflictIn(document) ?? []),
    ...shared.map(([id, files]) => duplicateId(store, id, files)),
  ];
}
