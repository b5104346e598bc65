// Fetching the ledger.

import {
  cacheIn,
  currentListing,
  deleteTracking,
  fetchEnds,
  fetchMissingObjects,
  fetchTracked,
  git,
  gitList,
  isAncestor,
  isPromisor,
  isWritable,
  type Remote,
  readOnlyError,
  requireNetwork,
  resolve,
  resolveEach,
  statePath,
  tipRef,
  trackedBranch,
  unreachable,
  unseenBranches,
  withRepositoryLock,
} from "#git";
import {
  type BatonError,
  formatTime,
  isKind,
  onUnreachable,
  parseTime,
  plural,
  randomToken,
  readIfPresent,
  writeAtomically,
} from "#system";
import type { StoredEvent } from "../event.ts";
import { eventPath } from "../layout.ts";
import { type Ledger, ledgerTip, remoteLedgerTip, trackedLedger } from "../ledger.ts";
import { eventTombstones } from "../purge/load.ts";
import {
  cleanRemoteLedger,
  dropPurgedSnapshots,
  fetchKeysOfNewTombstones,
  purgedSnapshotRefs,
} from "../purge/remote.ts";
import { withLocalLock } from "../write.ts";
import { takeInboxes } from "./inbox.ts";
import { eventsLacking, mergeLedger } from "./merge.ts";

const HELD = Symbol("remote lock");

/**
 * Proof that no other process of this clone is fetching the ledger or publishing. It is held across the network, so
 * nothing that works offline takes it. Take it before the local lock, never after.
 */
export interface RemoteLock {
  readonly [HELD]: true;
  readonly ledger: Ledger;
}

/** If the remote timed out on the command that held the lock, those that waited fail too, without a wait of their own. */
export async function withRemoteLock<T>(ledger: Ledger, work: (lock: RemoteLock) => Promise<T>): Promise<T> {
  const { repository, remote } = ledger;
  if (remote !== undefined) requireNetwork(repository, remote.url);
  const timeoutFile = statePath(repository, "last-timeout");
  const lastTimeout = (): string | undefined => readIfPresent(timeoutFile)?.toString();
  const beforeWaiting = lastTimeout();
  return withRepositoryLock(repository, "remote", async () => {
    if (remote && lastTimeout() !== beforeWaiting) throw unreachable(remote.url, { timedOut: true, stderr: "" });
    return work({ [HELD]: true, ledger }).catch((error: unknown) => {
      if (isKind(error, "unreachable") && error.facts.timed_out) writeAtomically(timeoutFile, randomToken(8));
      throw error;
    });
  });
}

/** Runs `refresh`, or says in `stale` why this clone cannot be brought up to date now. */
export async function tryRefresh<T>(
  { repository, context }: Ledger,
  refresh: () => Promise<T>,
): Promise<{ value?: T; stale?: BatonError }> {
  if (!context.settings.offline && !isWritable(repository)) return { stale: readOnlyError(repository) };
  return refresh().then(
    (value) => ({ value }),
    onUnreachable((stale) => ({ stale })),
  );
}

/**
 * Fetches the remote's ledger and its inboxes into the local ledger, and `branches` with it. With no remote there is
 * nothing to do. With `listsAll`, the same connection lists all branches and tags for `currentListing`.
 */
export async function fetchLedger(
  { ledger }: RemoteLock,
  branches: readonly string[] = [],
  { listsAll = false } = {},
): Promise<void> {
  const { repository, remote, context } = ledger;
  if (remote === undefined) return;
  const before = await remoteLedgerTip(ledger);
  const own = trackedLedger(ledger, remote);
  const withInboxes = { ref: `${own.ref}*`, tracking: `${own.tracking}*` };
  const tracked = [...new Set(branches)].map((branch) => trackedBranch(remote, branch));
  const purged = await purgedSnapshotRefs(ledger, remote);
  const unseen = await unseenBranches(repository, tracked);
  const wanted = [withInboxes, ...tracked.filter((branch) => !unseen.includes(branch)), ...purged];
  const listing = await fetchTracked(repository, remote, wanted, { listsAll: listsAll || unseen.length > 0 });
  await fetchEnds(repository, remote, unseen);
  if (before !== undefined && !listing.refs.has(own.ref)) await deleteTracking(repository, [own]);
  const after = await remoteLedgerTip(ledger);
  if (after !== undefined) await takeFetchedLedger(ledger, remote, after);
  await takeInboxes(ledger, remote, listing);
  await warnOfLostEvents(ledger, { before, after });
  await dropPurgedSnapshots(ledger);
  writeAtomically(statePath(repository, "last-contact"), formatTime(context.now()));
}

/** For branches that are found to be needed after a fetch. If that listed them where this clone has them, no connection is made. */
export async function fetchMoreBranches(lock: RemoteLock, branches: readonly string[]): Promise<void> {
  const { repository, remote } = lock.ledger;
  const listed = remote && currentListing(remote)?.refs;
  if (!remote || !listed) return fetchLedger(lock, branches);
  const tracked = [...new Set(branches)].map((name) => ({ name, ...trackedBranch(remote, name) }));
  const tips = await resolveEach(repository, tracked, ({ tracking }) => tracking);
  const changed = tracked.filter(({ ref }, index) => listed.get(ref) !== tips[index]);
  await deleteTracking(
    repository,
    changed.filter(({ ref }) => !listed.has(ref)),
  );
  const moved = changed.flatMap(({ name, ref }) => (listed.has(ref) ? name : []));
  if (moved.length > 0) await fetchLedger(lock, moved, { listsAll: true });
}

async function takeFetchedLedger(ledger: Ledger, remote: Remote, fetched: string): Promise<void> {
  await fetchLedgerFiles(ledger, remote, fetched);
  await fetchKeysOfNewTombstones(ledger, remote, fetched);
  const { tip, isClean } = await cleanRemoteLedger(ledger, remote, fetched);
  // While the remote's ledger cannot be cleaned, this one has to descend from it, or no push would be accepted.
  if (tip !== (await ledgerTip(ledger)))
    await withLocalLock(ledger, (lock) => mergeLedger(lock, tip, { keepPurged: !isClean }));
}

/** A partial clone may have got commits of the ledger without their files, from `git fetch` or an older Baton. */
async function fetchLedgerFiles({ repository }: Ledger, remote: Remote, tip: string): Promise<void> {
  if (!isPromisor(repository, remote)) return;
  const cache = cacheIn<string>(repository, "ledger-with-files");
  const complete = cache.read()?.data;
  if (complete === tip) return;
  await fetchMissingObjects(repository, remote, [`${tip}^{tree}`, ...(complete ? [`^${complete}^{tree}`] : [])]);
  cache.write(tip);
}

async function warnOfLostEvents(
  ledger: Ledger,
  { before, after }: Record<"before" | "after", string | undefined>,
): Promise<void> {
  const lacking = await eventsLacking(ledger.repository, { from: before, in: after });
  if (lacking.length === 0) return;
  const tombstones = await eventTombstones(ledger, [await ledgerTip(ledger)], () => true);
  const purged = tombstones.flatMap(({ payload }) => [payload.event.id, ...payload.replaces]);
  const lost = lacking.filter(({ event }) => !purged.includes(event)).length;
  if (lost === 0) return;
  const fate = after === undefined ? "deleted" : "rewritten";
  ledger.context.progress.warn(
    `the remote's ledger was ${fate} and lost ${plural(lost, "event")}, which this clone's next push restores`,
  );
}

/** Fetches where the remote answers, and otherwise warns. Returns whether it did fetch. */
export function fetchIfReachable(ledger: Ledger, branches: readonly string[] = []): Promise<boolean> {
  return ifReachable(ledger, (lock) => fetchLedger(lock, branches));
}

export async function ifReachable(
  ledger: Ledger,
  exchange: (lock: RemoteLock) => Promise<void>,
  consequence = "this is what this clone knew",
): Promise<boolean> {
  if (ledger.remote === undefined || ledger.context.settings.offline) return false;
  const { stale } = await tryRefresh(ledger, () => withRemoteLock(ledger, exchange));
  if (stale !== undefined) ledger.context.progress.warn(`${stale.message}; ${consequence}`);
  return stale === undefined;
}

/** In a clone that never reaches the remote, the latest bundle counts as the latest fetch. */
export async function recordBundleAsFetch(
  ledger: Ledger,
  { tip, at }: { tip: string | undefined; at: Date },
): Promise<void> {
  if (ledger.remote === undefined || at < (lastFetched(ledger) ?? at)) return;
  if (tip) await git(ledger.repository, ["update-ref", trackedLedger(ledger, ledger.remote).tracking, tip]);
  writeAtomically(statePath(ledger.repository, "last-contact"), formatTime(at));
}

/** Where the ledger is a branch, a plain `git pull` brings it. This merges it in, without the network. */
export async function mergePulledLedger(ledger: Ledger): Promise<void> {
  const { repository, remote, ref } = ledger;
  const branch = /^refs\/heads\/(.+)/.exec(ref)?.[1];
  const pulled = branch && remote && (await resolve(repository, tipRef(remote, branch)));
  if (pulled && isWritable(repository) && !(await isAncestor(repository, pulled, ref)))
    await withLocalLock(ledger, (lock) => mergeLedger(lock, pulled));
}

/** Whether the event is in a ledger that was fetched from some remote, even one that has since been removed. */
export async function wasOnAnyRemote(
  { repository }: Ledger,
  event: Pick<StoredEvent, "subject" | "id">,
): Promise<boolean> {
  const tips = await gitList(repository, ["for-each-ref", "--format=%(objectname)", "refs/baton-remotes/"]);
  const path = eventPath(event);
  return (await resolveEach(repository, tips, (tip) => `${tip}:${path}`)).some(Boolean);
}

export function lastFetched({ repository }: Ledger): Date | undefined {
  return parseTime(readIfPresent(statePath(repository, "last-contact"))?.toString() ?? "");
}
