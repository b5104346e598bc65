// Summarising a relay means checking its signatures and auditing its branch. So the summary of a relay with a clean
// audit is cached with all that it depends on, and is made again only when some of that has changed.

import { cacheIn } from "#git";
import { type Ledger, ledgerTip, subjectsChanged } from "#ledger";
import { RELAY_STREAM } from "#relay/rules";
import { allJournals, foundDeliveries, openRelays, trustBlobs, withoutOldProgress } from "#relay/store";
import { sha256 } from "#system";
import { type CachedSummary, createSummariser } from "./summariser.ts";
import type { RelaySummary, RelaySummaryList } from "./summary.ts";

interface StatusCache {
  ledger: string | undefined;
  /** Every trust branch that any assignment names, and the blobs of their trust files. A key can end or reopen a relay. */
  trust: { branches: string[]; blobs: string };
  cached: CachedSummary[];
  /** The ids of the open relays that must be summarised every time. */
  uncached: string[];
}

export async function summariseOpenRelays(ledger: Ledger): Promise<RelaySummaryList> {
  const { repository, remote } = ledger;
  const cache = cacheIn<StatusCache>(repository, `status-${sha256(`${remote?.name} ${ledger.ref}`).slice(0, 8)}`);
  const last = cache.read()?.data;
  const summariser = createSummariser(ledger);
  const withOfflineWork = [...allJournals(repository), ...foundDeliveries(repository)].map(({ journal }) => journal.id);
  let cached: CachedSummary[] = [];
  let tip: string | undefined;
  /** Undefined means all. Once the branches are fetched, this also puts the summaries that are still valid in `cached`. */
  async function beansToRead(when: { fetched: boolean; offline: boolean }): Promise<string[] | undefined> {
    tip = await ledgerTip(ledger);
    const changed = last && (await subjectsChanged(ledger, RELAY_STREAM.kind, { from: last.ledger, to: tip }));
    if (!last || !changed || last.trust.blobs !== (await trustBlobs(ledger, last.trust.branches))) return undefined;
    const ids = new Set([...changed, ...last.uncached, ...withOfflineWork]);
    for (const each of when.fetched ? last.cached : []) {
      const valid = ids.has(each.summary.id) ? undefined : await summariser.revalidate(each, when);
      if (valid === undefined) ids.add(each.summary.id);
      else cached.push(valid);
    }
    return [...ids];
  }
  const branches = last === undefined ? [] : branchesIn(last);
  const { relays, stale, landed, trustBranches, read, floors } = await openRelays(withoutOldProgress(ledger), {
    branches,
    beansToRead,
  });
  cached = cached.filter(({ summary }) => !read.has(summary.id));
  const uncached: RelaySummary[] = [];
  for (const [index, synced] of relays.entries()) {
    ledger.context.progress.doing(`Looking at relay ${index + 1} of ${relays.length}`);
    const result = await summariser.summarise(synced, floors.get(synced.branch));
    if ("tips" in result && !withOfflineWork.includes(synced.id)) cached.push(result);
    else uncached.push(result.summary);
  }
  if (last === undefined || tip !== last.ledger || read.size > 0 || !areSame(cached, last.cached)) {
    const named = [...new Set([...(last?.trust.branches ?? []), ...trustBranches])].sort();
    const trust = { branches: named, blobs: await trustBlobs(ledger, named) };
    cache.write({ ledger: tip, trust, cached, uncached: [...uncached.map(({ id }) => id), ...landed] });
  }
  return { summaries: [...cached.map(({ summary }) => summary), ...uncached], stale };
}

function branchesIn({ cached, trust }: StatusCache): string[] {
  return [...new Set([...cached.flatMap(({ tips }) => tips.map(([name]) => name)), ...trust.branches])];
}

/** Compared by identity, since `revalidate` returns the same object when nothing has changed. */
function areSame(now: readonly CachedSummary[], before: readonly CachedSummary[]): boolean {
  return now.length === before.length && now.every((each, index) => each === before[index]);
}
