// Pushing the ledger.

import {
  type CommitForRef,
  commitTree,
  gitList,
  isAncestor,
  isSwitchedOn,
  LOG,
  pushCommits,
  pushEach,
  type Remote,
  shortRef,
  startPushRetry,
  statePath,
  withKnownCommit,
} from "#git";
import { readIfPresent, removePath, writeAtomically } from "#system";
import type { StoredEvent } from "../event.ts";
import { eventPath, type LedgerFile } from "../layout.ts";
import { type Ledger, ledgerTip, remoteLedgerTip, trackedLedger, usesBranches } from "../ledger.ts";
import { moveLedger, withLocalLock } from "../write.ts";
import { fetchLedger, ifReachable, type RemoteLock, tryRefresh } from "./exchange.ts";
import { awaitLaterWriter, isBusy } from "./follow.ts";
import {
  areInboxesPermanent,
  forgetInboxes,
  type Inbox,
  noticeRefusedDeletion,
  pathsInInboxes,
  pathsLacking,
  recordPushedInbox,
  spentInboxes,
  writeInbox,
} from "./inbox.ts";
import { eventsLacking, readEventsLacking } from "./merge.ts";

export interface LedgerPushOptions {
  /** The ids of the events that may be left in an inbox. */
  mayWait?: readonly string[];
  /** Set where many agents may post at once. If the ledger is busy, the inbox then goes with the first push. */
  mayBeInCrowd?: boolean;
  /** A branch to try once in the same connection. Its tracking ref shows whether it was accepted. */
  alongside?: CommitForRef | undefined;
}

/**
 * Pushes the local ledger, merging in whatever others push meanwhile. After a lost race the events go into an inbox, so
 * that the next winner takes them along. If they are all among `mayWait`, they are left there: an older Baton reads no
 * inbox, so every other event is followed until it is in the ledger itself.
 */
export async function pushLedger(lock: RemoteLock, options: LedgerPushOptions = {}): Promise<void> {
  const { mayWait = [], mayBeInCrowd = false, alongside } = options;
  const { ledger } = lock;
  const { repository, remote, context } = ledger;
  if (remote === undefined) return;
  const retry = startPushRetry(context, ledger.ref);
  let early = mayBeInCrowd && (await isBusy(ledger)) ? (await inboxOfUnsent(ledger, remote, mayWait)).inbox : undefined;
  let followed: Inbox | undefined;
  let hasTriedInbox = false;
  let others = alongside ? [alongside] : [];
  let undeletable: string[] = [];
  for (;;) {
    await signUnsentCommits(ledger);
    const [commit, before] = await Promise.all([ledgerTip(ledger), remoteLedgerTip(ledger)]);
    if (commit === undefined || commit === before) return;
    const deletions = undeletable.length > 0 || areInboxesPermanent(ledger) ? [] : await spentInboxes(ledger);
    const updates = [{ ...trackedLedger(ledger, remote), commit }, ...others, ...(early ? [early] : [])];
    const began = performance.now();
    // A ledger that goes alone is not packed at all once it is out of date.
    const pushing =
      before !== undefined && updates.length > 1
        ? await withKnownCommit(repository, { remote, commit: before, ownBranches: shortRef(ledger.prefix) })
        : repository;
    const result = await pushEach(pushing, remote, { updates, deletions });
    const extras = [...deletions, ...(early ? [early.ref] : [])];
    if (early && result.accepted.has(early.ref)) {
      recordPushedInbox(ledger, early);
      followed = early;
    }
    early = undefined;
    if (result.accepted.has(ledger.ref)) {
      removePath(statePath(repository, "ledger-refused"), { force: true });
      const deleted = deletions.filter((ref) => result.accepted.has(ref));
      const left = [...deletions, ...undeletable];
      if (deleted.length === 0 && left.length > 0)
        await fetchLedger(lock).then(() => noticeRefusedDeletion(ledger, left));
      return forgetInboxes(ledger, remote, deleted);
    }
    // A pre-receive hook that objects to an inbox or a deletion refuses the whole push, so the ledger goes again alone.
    if (extras.length > 0 && [ledger.ref, ...extras].every((ref) => result.refused.has(ref))) {
      undeletable = deletions;
      continue;
    }
    others = [];
    if (!followed && !hasTriedInbox && !result.timedOut) {
      hasTriedInbox = true;
      const { inbox, isFollowed } = await inboxOfUnsent(ledger, remote, mayWait);
      if (inbox && (await pushCommits(repository, remote, [inbox])).exitCode === 0) {
        recordPushedInbox(ledger, inbox);
        if (!isFollowed) return;
        followed = inbox;
      }
    }
    await retry.pause();
    if (followed === undefined) await fetchLedger(lock);
    else if (await awaitLaterWriter(lock, followed, began)) return;
    retry.recordRejection(result, { before: [before], after: [await remoteLedgerTip(ledger)] });
  }
}

/** Writes an inbox for the events that the remote had nowhere when it was last seen. */
async function inboxOfUnsent(
  ledger: Ledger,
  remote: Remote,
  mayWait: readonly string[],
): Promise<{ inbox: Inbox | undefined; isFollowed: boolean }> {
  const [from, sent] = await Promise.all([ledgerTip(ledger), remoteLedgerTip(ledger)]);
  const inInboxes = pathsInInboxes(ledger);
  const lacking = from === undefined ? [] : await readEventsLacking(ledger.repository, { from, in: sent });
  const unsent = lacking.filter((event) => !inInboxes.has(eventPath(event)));
  const isFollowed = !unsent.every(({ id }) => mayWait.includes(id));
  return { inbox: await writeInbox(ledger, remote, unsent, { isFollowed }), isFollowed };
}

/** Deletes the inboxes whose events the remote's ledger has, as far as the remote answers and allows it. */
export async function deleteSpentInboxes(lock: RemoteLock): Promise<void> {
  const { ledger } = lock;
  // Only a cache knows the inboxes, and a purge has just emptied the caches.
  const { stale } = await tryRefresh(ledger, () => fetchLedger(lock));
  if (stale !== undefined) return;
  const { repository, remote } = ledger;
  const spent = await spentInboxes(ledger);
  if (remote === undefined || spent.length === 0) return;
  const { accepted } = await pushEach(repository, remote, { updates: [], deletions: spent });
  await forgetInboxes(ledger, remote, [...accepted]);
}

/** Commits from before signing was turned on, or from a bundle, would block every push. One signed commit replaces them. */
async function signUnsentCommits(ledger: Ledger): Promise<void> {
  const { repository } = ledger;
  if (!usesBranches(ledger) || !isSwitchedOn(repository, "commit.gpgsign")) return;
  await withLocalLock(ledger, async (lock) => {
    const [from, sent] = await Promise.all([ledgerTip(ledger), remoteLedgerTip(ledger)]);
    if (from === undefined || (sent !== undefined && !(await isAncestor(repository, sent, from)))) return;
    const unsent = await gitList(repository, [...LOG, "-z", "--format=raw", from, ...(sent ? [`^${sent}`] : []), "--"]);
    if (unsent.every((commit) => /^gpgsig/m.test(commit))) return;
    const plan = { parents: sent ? [sent] : [], message: "Sign the events that were not sent", onBranch: true };
    await moveLedger(lock, { from, to: await commitTree(repository, `${from}^{tree}`, plan) });
  });
}

/** Pushes where the remote answers, and otherwise warns. Returns whether it did push. */
export function pushIfReachable(ledger: Ledger): Promise<boolean> {
  return ifReachable(ledger, pushLedger, "the record is kept here, and `baton sync` sends it");
}

/** Whether the remote had the event when it was last seen, in its ledger or in an inbox. */
export async function isOnRemote(ledger: Ledger, event: Pick<StoredEvent, "subject" | "id">): Promise<boolean> {
  const path = eventPath(event);
  return (
    pathsInInboxes(ledger).has(path) || (await pathsLacking(ledger, await remoteLedgerTip(ledger), [path])).size === 0
  );
}

/** The events of the ledger commit `from` that the remote lacked when it was last seen. */
export async function lackingOnRemote(ledger: Ledger, from: string | undefined): Promise<LedgerFile[]> {
  const lacking = await eventsLacking(ledger.repository, { from, in: await remoteLedgerTip(ledger) });
  const inInboxes = pathsInInboxes(ledger);
  return lacking.filter(({ folder, event }) => !inInboxes.has(`${folder}/${event}.json`));
}

/** Finding out that the remote refuses the ledger takes seconds, so that is remembered until a push succeeds. */
export function rememberRefusal({ repository, ref }: Ledger): void {
  writeAtomically(statePath(repository, "ledger-refused"), ref);
}

export function isLedgerRefused({ repository, ref }: Ledger): boolean {
  return readIfPresent(statePath(repository, "ledger-refused"))?.toString() === ref;
}
