// The standing of every open relay. Working one out means checking its signatures and auditing its branch, so a clean
// one is kept, with all that it rests on, and is worked out again only when some of that has changed.

import { resolveAll } from "../../git/objects.ts";
import { tipRef } from "../../git/remote/remote.ts";
import { cacheIn } from "../../git/repository.ts";
import { TRUST_PATHS } from "../../identity/trust.ts";
import { type Ledger, ledgerTip } from "../../ledger/ledger.ts";
import { subjectsChanged } from "../../ledger/read.ts";
import type { BatonError } from "../../system/error.ts";
import { sha256 } from "../../system/token.ts";
import { RELAY_STREAM } from "../rules/events.ts";
import { allJournals } from "../store/journal.ts";
import { openRelays } from "../store/open-all.ts";
import { type CachedSummary, createSummariser } from "./summariser.ts";
import type { RelaySummary } from "./summary.ts";

interface StatusCache {
  ledger: string | undefined;
  /** Every trust branch that any assignment names, and the blobs of their trust files. A key can end or reopen a relay. */
  trust: { branches: string[]; blobs: string };
  kept: CachedSummary[];
  /** The open relays that are worked out every time. */
  others: string[];
}

export async function summariseOpenRelays(
  ledger: Ledger,
): Promise<{ standings: RelaySummary[]; stale: BatonError | undefined }> {
  const { repository, remote } = ledger;
  const cache = cacheIn<StatusCache>(repository, `status-${sha256(`${remote?.name} ${ledger.ref}`).slice(0, 8)}`);
  const last = cache.read()?.data;
  const appraiser = createSummariser(ledger);
  const journals = allJournals(repository).map(({ journal }) => journal.id);
  let kept: CachedSummary[] = [];
  let tip: string | undefined;
  /** The relays to work out again, or undefined for all. Once the branches are fetched, it puts the rest in `kept`. */
  async function due({ fetched, offline }: { fetched: boolean; offline: boolean }): Promise<string[] | undefined> {
    tip = await ledgerTip(ledger);
    const changed = last && (await subjectsChanged(ledger, RELAY_STREAM.kind, { from: last.ledger, to: tip }));
    if (!last || !changed || last.trust.blobs !== (await trustBlobs(ledger, last.trust.branches))) return undefined;
    const ids = new Set([...changed, ...last.others, ...journals]);
    for (const each of fetched ? last.kept : []) {
      const now = ids.has(each.standing.id) ? undefined : await appraiser.carryOver(each, { offline });
      if (now === undefined) ids.add(each.standing.id);
      else kept.push(now);
    }
    return [...ids];
  }
  const branches = last === undefined ? [] : branchesIn(last);
  const { relays, stale, trustBranches, read, floors } = await openRelays(ledger, { branches, beansToRead: due });
  kept = kept.filter(({ standing }) => !read.has(standing.id));
  const others: RelaySummary[] = [];
  for (const [index, synced] of relays.entries()) {
    ledger.context.progress.doing(`Looking at relay ${index + 1} of ${relays.length}`);
    const { standing, basis } = await appraiser.workOut(synced, floors.get(synced.branch));
    if (basis === undefined || journals.includes(synced.id)) others.push(standing);
    else kept.push({ standing, ...basis });
  }
  const named = [...new Set([...(last?.trust.branches ?? []), ...trustBranches])].sort();
  const memory = {
    ledger: tip,
    trust: { branches: named, blobs: await trustBlobs(ledger, named) },
    kept,
    others: others.map(({ id }) => id),
  };
  const isSame = last !== undefined && tip === last.ledger && read.size === 0 && areSame(kept, last.kept);
  if (!isSame) cache.write(memory);
  return { standings: [...kept.map(({ standing }) => standing), ...others], stale };
}

function branchesIn({ kept, trust }: StatusCache): string[] {
  return [...new Set([...kept.flatMap(({ tips }) => tips.map(([name]) => name)), ...trust.branches])];
}

/** By identity, since a standing that is carried over unchanged is the same object. */
function areSame(now: readonly CachedSummary[], before: readonly CachedSummary[]): boolean {
  return now.length === before.length && now.every((each, index) => each === before[index]);
}

async function trustBlobs({ repository, remote }: Ledger, branches: readonly string[]): Promise<string> {
  const names = branches.flatMap((branch) => TRUST_PATHS.map((path) => `${tipRef(remote, branch)}:${path}`));
  return (await resolveAll(repository, names)).join();
}
