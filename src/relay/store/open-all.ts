// How a command gets every open relay: refreshed together where the remote answers, and otherwise as known here.

import type { Comment } from "#forge";
import { isWritable, lastListing } from "#git";
import {
  fetchLedger,
  fetchMoreBranches,
  importEvents,
  type Ledger,
  ledgerTip,
  type RemoteLock,
  tryRefresh,
  withRemoteLock,
} from "#ledger";
import { isOpen } from "#relay/rules";
import { type BatonError, memo } from "#system";
import { fetchBeanFiles } from "./branch/bean-files.ts";
import { migrateJournals, withJournal } from "./journal.ts";
import { type LocalRelay, loadRelay, tipOf } from "./load.ts";
import { allTrustBranches, type EventsByBean, loadByBranch, loadEventsByBean, onlyOpen } from "./load-all.ts";
import { type SyncedRelay, withBranch } from "./open.ts";
import { withLanding } from "./target/merged.ts";
import { noticeLanding } from "./target/notice.ts";
import { readThread } from "./thread/read.ts";
import { threadOf } from "./thread/remarks.ts";

/** For a caller that has most relays cached. */
export interface RelayFilter {
  /** The branches of the cached relays, which must be fetched too. */
  branches: readonly string[];
  /** The beans to read, or undefined for all. It is asked before the branches are fetched, and again after. */
  beansToRead(when: { fetched: boolean; offline: boolean }): Promise<string[] | undefined>;
}

export interface OpenRelayList {
  relays: SyncedRelay[];
  stale: BatonError | undefined;
  /** The beans that are left out because their work has landed, although the ledger does not say so yet. */
  landed: string[];
  /** The beans that were read, open or not, and the trust branches that they name. */
  read: ReadonlySet<string>;
  trustBranches: string[];
  /** For each handed branch, a commit from before all of these relays. */
  floors: ReadonlyMap<string, string | undefined>;
}

export async function openRelays(ledger: Ledger, filter?: RelayFilter): Promise<OpenRelayList> {
  const { repository, remote } = ledger;
  await migrateJournals(ledger);
  const all = memo<EventsByBean>();
  async function loadBeans(when: { fetched: boolean; offline: boolean }): Promise<EventsByBean> {
    const ids = await filter?.beansToRead(when);
    if (ids !== undefined) return loadEventsByBean(ledger, ids);
    return all((await ledgerTip(ledger)) ?? "", () => loadEventsByBean(ledger));
  }
  /** Returns the remote's default branch. */
  async function refresh(lock: RemoteLock): Promise<string | undefined> {
    await fetchLedger(lock, [], { listsAll: true });
    const defaultBranch = remote && lastListing(remote)?.defaultBranch;
    const beans = await loadBeans({ fetched: false, offline: false });
    const open = await onlyOpen(ledger, beans);
    const handed = open.flatMap(({ assignment: { payload } }) => [
      payload.branch,
      payload.contract.into ?? payload.branch,
    ]);
    await fetchMoreBranches(
      lock,
      [allTrustBranches(beans), defaultBranch ?? [], filter?.branches ?? [], handed].flat(),
    );
    await fetchBeanFiles(
      ledger,
      open.map(({ events }) => events),
    );
    return defaultBranch;
  }
  const { value: defaultBranch, stale } = remote ? await tryRefresh(ledger, () => withRemoteLock(ledger, refresh)) : {};
  // Whether a relay is open may depend on a key, so it is judged again now that the trust branches are fetched.
  const beans = await loadBeans({ fetched: true, offline: stale !== undefined });
  const open = await onlyOpen(ledger, beans);
  const { relays: loaded, floors } = await loadByBranch(ledger, open);
  const relays = [];
  const landed = [];
  const threads = new Map<string, Promise<Comment[]>>();
  for (const { id, assignment } of open) {
    const { branch: handed, contract } = assignment.payload;
    const branch = (await tipOf(ledger, handed))
      ? handed
      : (contract.into ?? defaultBranch ?? contract.trust_branch ?? handed);
    let local = loaded.get(id) ?? (await loadRelay(ledger, id, [branch]));
    if (remote && !stale) await importEvents(ledger, local.unrecorded);
    if (!stale && (await refreshThread(local, threads))) local = await loadRelay(ledger, id, [branch]);
    if (!stale && isWritable(repository)) local = await noticeLanding(local);
    local = withJournal(local);
    if (local.relay === undefined || !isOpen(local.relay)) continue;
    if ((await withLanding(local)).relay?.state === "closed") landed.push(id);
    else relays.push(await withBranch(local, { branch, stale }));
  }
  return { relays, stale, landed, floors, read: new Set(beans.keys()), trustBranches: allTrustBranches(beans) };
}

/** Returns whether anything was new. One forge that cannot be read must not hide the other relays. */
async function refreshThread(local: LocalRelay, threads: Map<string, Promise<Comment[]>>): Promise<boolean> {
  if (!local.relay || !threadOf(local.relay)) return false;
  const { value = false, stale } = await tryRefresh(local.ledger, () => readThread(local, threads));
  if (stale) local.ledger.context.progress.warn(`the channel of ${local.id} was not read: ${stale.message}`);
  return value;
}
