// Working out a relay's standing with all that it rests on, and telling later whether it still holds.

import type { Ledger } from "../../ledger/ledger.ts";
import { ignoreUnreachable } from "../../system/error.ts";
import { memo } from "../../system/memo.ts";
import { sha256 } from "../../system/token.ts";
import { refsAt } from "../audit/baseline.ts";
import { newAuditCache } from "../audit/cache.ts";
import { namedUrls } from "../inputs/addresses.ts";
import { sinceAssignment } from "../rules/replay.ts";
import { tipOf } from "../store/load.ts";
import type { SyncedRelay } from "../store/open.ts";
import { threadOf } from "../store/thread/remarks.ts";
import { affectsAudit, storeChangesReader } from "./store-changes.ts";
import { type RelaySummary, summariseRelay } from "./summary.ts";

export interface CachedSummary {
  standing: RelaySummary;
  store: string;
  /** The address that made the claim, where there has been one. */
  committer: string | undefined;
  /** The handed branch and then the trust branch, each with its tip. */
  tips: [branch: string, tip: string | undefined][];
  /** The remotes that the limits name, and a digest of their refs if those were audited. */
  remotes: { urls: string[]; digest: string | undefined };
}

interface Summariser {
  /** The same standing at the present tips, or undefined if it may no longer hold. */
  carryOver(kept: CachedSummary, options: { offline: boolean }): Promise<CachedSummary | undefined>;
  /** `floor` is a commit that the branch had before any of its relays. `basis` is undefined if it cannot be kept. */
  workOut(
    synced: SyncedRelay,
    floor: string | undefined,
  ): Promise<{ standing: RelaySummary; basis: Omit<CachedSummary, "standing"> | undefined }>;
}

export function createSummariser(ledger: Ledger): Summariser {
  const recall = newAuditCache();
  const movementOf = storeChangesReader(ledger.repository);
  const tips = memo<string | undefined>();
  const digests = memo<string | undefined>();
  const tipNow = (branch: string): Promise<string | undefined> => tips(branch, () => tipOf(ledger, branch));
  /** The handed branch is left out, since its movement is judged commit by commit. */
  function digestOf(urls: readonly string[], handed: string): Promise<string | undefined> {
    return digests(JSON.stringify([urls, handed]), async () => {
      const listings = await Promise.all(urls.map((url) => recall.refs(url, () => refsAt(ledger, url)))).catch(
        ignoreUnreachable,
      );
      const others = listings?.map((refs, index) =>
        urls[index] === "" ? { ...refs, [`refs/heads/${handed}`]: undefined } : refs,
      );
      return others && sha256(JSON.stringify(others));
    });
  }
  return {
    async carryOver(kept, { offline }) {
      const { standing, store, committer, remotes } = kept;
      const { id, branch } = standing;
      const now: CachedSummary["tips"] = [];
      for (const [name, from] of kept.tips) {
        const to = await tipNow(name);
        now.push([name, to]);
        if (from === to) continue;
        const movement = await movementOf({ from, to, store });
        if (
          affectsAudit(movement, { id, committer: name === branch ? committer : undefined }) ||
          movement?.changed.has(id)
        )
          return undefined;
      }
      const hasRemotesToAsk = !offline && remotes.urls.length > 0;
      if (
        hasRemotesToAsk &&
        (remotes.digest === undefined || remotes.digest !== (await digestOf(remotes.urls, branch)))
      )
        return undefined;
      return Bun.deepEquals(now, kept.tips) ? kept : { ...kept, tips: now };
    },
    async workOut(synced, floor) {
      const { id, relay, branch, tip, stale } = synced;
      const { store, trust_commit, branch: handed } = relay.assignment.payload;
      const { trust_branch } = relay.contract;
      const committer = sinceAssignment(synced).findLast((event) => event.type === "relay.claim")?.payload.committer;
      const trustTip = trust_branch === undefined ? undefined : await tipNow(trust_branch);
      const untouched =
        branch === handed &&
        !affectsAudit(await movementOf({ from: floor, to: tip, store }), { id, committer }) &&
        (await movementOf({ from: trust_commit, to: trustTip, store }))?.trustChanged === false;
      const { standing, isClean } = await summariseRelay(synced, { recall, untouched });
      if (!isClean || branch !== handed || tip === undefined || threadOf(relay)) return { standing, basis: undefined };
      const urls = committer === undefined ? [] : namedUrls({ ...relay, exceptions: [] });
      const tips: CachedSummary["tips"] = [[branch, tip]];
      if (trust_branch !== undefined) tips.push([trust_branch, trustTip]);
      return {
        standing,
        basis: {
          store,
          committer,
          tips,
          remotes: { urls, digest: stale || urls.length === 0 ? undefined : await digestOf(urls, branch) },
        },
      };
    },
  };
}
