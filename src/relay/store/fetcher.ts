// One command's dealings with the remote. Once it has failed to answer, it is not waited for again.

import type { Ledger } from "../../ledger/ledger.ts";
import { fetchLedger } from "../../ledger/sync/exchange.ts";
import { type BatonError, isKind } from "../../system/error.ts";

export interface Fetcher {
  ledger: Ledger;
  /** Why the remote is no longer asked. */
  stale: BatonError | undefined;
  /** Undefined where the remote did not answer, now or before. */
  ask<T>(question: () => Promise<T>): Promise<T | undefined>;
  /** Fetches the ledger with those of `branches` that are not yet fetched. Returns whether there was such an exchange. */
  fetch(branches: readonly (string | undefined)[]): Promise<boolean>;
}

/** Without `allowStale`, a remote that does not answer is an error. Use it under the repository's lock. */
export function createFetcher(ledger: Ledger, { allowStale }: { allowStale: boolean }): Fetcher {
  const fetched = new Set<string>();
  let hasPulled = false;
  const contact: Fetcher = {
    ledger,
    stale: undefined,
    async ask(question) {
      try {
        return contact.stale === undefined ? await question() : undefined;
      } catch (error) {
        if (!allowStale || !isKind(error, "unreachable")) throw error;
        contact.stale = error;
        return undefined;
      }
    },
    async fetch(branches) {
      const wanted = branches.filter((branch) => branch !== undefined).filter((branch) => !fetched.has(branch));
      if (hasPulled && wanted.length === 0) return false;
      await contact.ask(() => fetchLedger(ledger, wanted));
      hasPulled = true;
      for (const branch of wanted) fetched.add(branch);
      return contact.stale === undefined;
    },
  };
  return contact;
}
