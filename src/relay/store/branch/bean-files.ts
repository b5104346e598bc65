// In a partial clone: fetching the files that relays are judged by, all at once.

import { fetchMissingObjects, isPartialClone, resolveAll, tipRef } from "#git";
import type { Ledger, StoredEvent } from "#ledger";
import { assignmentsIn } from "../load.ts";

/** `relays` has the events of each. Their branches must have been fetched. */
export async function fetchBeanFiles(ledger: Ledger, relays: Iterable<readonly StoredEvent[]>): Promise<void> {
  const { repository, remote } = ledger;
  if (!isPartialClone(repository)) return;
  const folders = new Set<string>();
  for (const { payload } of [...relays].flatMap((events) => assignmentsIn(events).slice(-1))) {
    const { branch, store, contract } = payload;
    folders.add(`${tipRef(remote, branch)}:${store === "." ? "" : store}`);
    if (contract.trust_branch) folders.add(`${tipRef(remote, contract.trust_branch)}:.baton`);
  }
  const trees = await resolveAll(repository, [...folders]);
  await fetchMissingObjects(
    repository,
    remote,
    trees.filter((tree) => tree !== undefined),
  );
}
