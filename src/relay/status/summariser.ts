// Summarising a relay together with what the summary depends on, and telling later whether it is still valid.

import type { Ledger } from "#ledger";
import { newAuditCache, refsAt } from "#relay/audit";
import { namedUrls } from "#relay/inputs";
import { claimChain } from "#relay/rules";
import { type SyncedRelay, threadOf, tipOf } from "#relay/store";
import { ignoreUnreachable, memo, sha256 } from "#system";
import { affectsAudit, storeChangesReader } from "./store-changes.ts";
import { type RelaySummary, summariseRelay } from "./summary.ts";

export interface CachedSummary {
  summary: RelaySummary;
  store: string;
  /** The e-mail address that made the claim, if there has been one. */
  committer: string | undefined;
  /** The handed branch, the trust branch and the target, each with its tip. */
  tips: [branch: string, tip: string | undefined][];
  /** The remotes that the limits name, and a digest of their refs if those were audited. */
  remotes: { urls: string[]; digest: string | undefined };
}

interface Summariser {
  /** The cached summary with the present tips, or undefined if it may be out of date. */
  revalidate(cached: CachedSummary, options: { offline: boolean }): Promise<CachedSummary | undefined>;
  /** `floor` is a commit from before all the relays of the branch. A summary that is unsafe to cache comes alone. */
  summarise(synced: SyncedRelay, floor: string | undefined): Promise<CachedSummary | { summary: RelaySummary }>;
}

export function createSummariser(ledger: Ledger): Summariser {
  const recall = newAuditCache();
  const storeChanges = storeChangesReader(ledger.repository);
  const knownTips = memo<string | undefined>();
  const digests = memo<string | undefined>();
  const currentTip = (branch: string): Promise<string | undefined> => knownTips(branch, () => tipOf(ledger, branch));
  /** The handed branch is left out, since its changes are judged commit by commit. */
  function digestRefs(urls: readonly string[], handed: string): Promise<string | undefined> {
    return digests(JSON.stringify([urls, handed]), async () => {
      const listings = urls.map(async (url) => {
        const refs = await recall.refs(url, () => refsAt(ledger, url, { justFetched: true }));
        return url === "" ? { ...refs, [`refs/heads/${handed}`]: undefined } : refs;
      });
      return Promise.all(listings).then((all) => sha256(JSON.stringify(all)), ignoreUnreachable);
    });
  }
  return {
    async revalidate(cached, { offline }) {
      const { summary, store, committer, remotes } = cached;
      const { id, branch } = summary;
      const tips: CachedSummary["tips"] = [];
      for (const [name, from] of cached.tips) {
        const to = await currentTip(name);
        tips.push([name, to]);
        if (from === to) continue;
        const changes = await storeChanges({ from, to, store });
        const claim = { id, committer: name === branch ? committer : undefined };
        if (affectsAudit(changes, claim) || changes?.changed.has(id)) return undefined;
      }
      const { urls, digest } = remotes;
      if (!offline && urls.length > 0 && (!digest || digest !== (await digestRefs(urls, branch)))) return undefined;
      return Bun.deepEquals(tips, cached.tips) ? cached : { ...cached, tips };
    },
    async summarise(synced, floor) {
      const { id, relay, branch, tip, stale } = synced;
      const { store, trust_commit, branch: handed } = relay.assignment.payload;
      const { trust_branch } = relay.contract;
      // A claim that was taken over has several, and the shortcuts below follow only one.
      const [committer, anotherCommitter] = new Set(claimChain(synced).map(({ payload }) => payload.committer));
      const trustTip = trust_branch === undefined ? undefined : await currentTip(trust_branch);
      const untouched =
        branch === handed &&
        anotherCommitter === undefined &&
        !affectsAudit(await storeChanges({ from: floor, to: tip, store }), { id, committer }) &&
        (await storeChanges({ from: trust_commit, to: trustTip, store }))?.trustChanged === false;
      const { summary, isClean } = await summariseRelay(synced, { recall, untouched });
      // What blocks a bean changes with other relays, and how it can land with any commit to its branch or target.
      const dependsOnOthers = summary.blockers.length > 0 || (relay.ready !== undefined && summary.target !== null);
      if (
        !isClean ||
        anotherCommitter !== undefined ||
        dependsOnOthers ||
        branch !== handed ||
        tip === undefined ||
        threadOf(relay)
      )
        return { summary };
      const urls = committer === undefined ? [] : namedUrls({ ...relay, exceptions: [] });
      const tips: CachedSummary["tips"] = [[branch, tip]];
      if (trust_branch !== undefined) tips.push([trust_branch, trustTip]);
      const { into } = relay.contract;
      if (into !== undefined && into !== trust_branch) tips.push([into, await currentTip(into)]);
      const digest = stale || urls.length === 0 ? undefined : await digestRefs(urls, branch);
      return { summary, store, committer, tips, remotes: { urls, digest } };
    },
  };
}
