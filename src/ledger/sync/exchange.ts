// Fetching and pushing the ledger.

import { rmSync } from "node:fs";
import {
  fetchTracked,
  git,
  isAncestor,
  isWritable,
  pushCommits,
  readOnlyError,
  requireNetwork,
  resolve,
  startPushRetry,
  statePath,
  tipRef,
  trackedBranch,
  unreachable,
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
import { folderOf } from "../layout.ts";
import { type Ledger, ledgerTip, trackedLedger } from "../ledger.ts";
import { withLocalLock } from "../write.ts";
import { countLacking, mergeLedger } from "./merge.ts";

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

/** Fetches the remote's ledger into the local one, and `branches` with it. With no remote there is nothing to do. */
export async function fetchLedger({ ledger }: RemoteLock, branches: readonly string[] = []): Promise<void> {
  const { repository, remote, context } = ledger;
  if (remote === undefined) return;
  const before = await remoteLedgerTip(ledger);
  const tracked = [...new Set(branches)].map((branch) => trackedBranch(remote, branch));
  await fetchTracked(repository, remote, [trackedLedger(ledger, remote), ...tracked]);
  const after = await remoteLedgerTip(ledger);
  const lost = await countLacking(repository, { from: before, in: after });
  if (lost > 0) {
    const fate = after === undefined ? "deleted" : "rewritten";
    context.progress.warn(
      `the remote's ledger was ${fate} and lost ${plural(lost, "event")}, which this clone's next push restores`,
    );
  }
  if (after !== undefined && after !== (await ledgerTip(ledger)))
    await withLocalLock(ledger, (lock) => mergeLedger(lock, after));
  writeAtomically(statePath(repository, "last-contact"), formatTime(context.now()));
}

/** Pushes the local ledger, merging in whatever others push meanwhile. */
export async function pushLedger(lock: RemoteLock): Promise<void> {
  const { ledger } = lock;
  const { repository, remote, context } = ledger;
  if (remote === undefined) return;
  const retry = startPushRetry(context, ledger.ref);
  for (;;) {
    const [commit, before] = await Promise.all([ledgerTip(ledger), remoteLedgerTip(ledger)]);
    if (commit === undefined || commit === before) return;
    const result = await pushCommits(repository, remote, [{ ...trackedLedger(ledger, remote), commit }]);
    if (result.exitCode === 0) return rmSync(statePath(repository, "ledger-refused"), { force: true });
    await retry.pause();
    await fetchLedger(lock);
    retry.recordRejection(result, { before: [before], after: [await remoteLedgerTip(ledger)] });
  }
}

/** Fetches where the remote answers, and otherwise warns. Returns whether it did fetch. */
export function fetchIfReachable(ledger: Ledger, branches: readonly string[] = []): Promise<boolean> {
  return ifReachable(ledger, (lock) => fetchLedger(lock, branches));
}

/** Pushes where the remote answers, and otherwise warns. Returns whether it did push. */
export function pushIfReachable(ledger: Ledger): Promise<boolean> {
  return ifReachable(ledger, pushLedger, "the record is kept here, and `baton sync` sends it");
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

/** The remote's ledger as it was last seen. */
export async function remoteLedgerTip(ledger: Ledger): Promise<string | undefined> {
  return ledger.remote && resolve(ledger.repository, trackedLedger(ledger, ledger.remote).tracking);
}

/** Whether the remote had the event when it was last seen. */
export async function isOnRemote(ledger: Ledger, event: Pick<StoredEvent, "subject" | "id">): Promise<boolean> {
  const tip = await remoteLedgerTip(ledger);
  const path = `${folderOf(event.subject)}/${event.id}.json`;
  return tip !== undefined && (await resolve(ledger.repository, `${tip}:${path}`)) !== undefined;
}

export function lastFetched({ repository }: Ledger): Date | undefined {
  return parseTime(readIfPresent(statePath(repository, "last-contact"))?.toString() ?? "");
}

/** Finding out that the remote refuses the ledger takes seconds, so that is remembered until a push succeeds. */
export function rememberRefusal({ repository, ref }: Ledger): void {
  writeAtomically(statePath(repository, "ledger-refused"), ref);
}

export function isLedgerRefused({ repository, ref }: Ledger): boolean {
  return readIfPresent(statePath(repository, "ledger-refused"))?.toString() === ref;
}
