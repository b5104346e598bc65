// Publishing a bean: one commit on the remote's tip of the handed branch, pushed without force. That push alone decides.
import {
  advanceBranch,
  type BranchUpdate,
  type CommitForRef,
  type FileToCommit,
  git,
  isAncestor,
  type PublishedDraft,
  type PushRetry,
  pushCommits,
  startPushRetry,
  trackedBranch,
  wasBehind,
  writeCommit,
} from "#git";
import {
  commitEvents,
  fetchLedger,
  importEvents,
  isLedgerRefused,
  type Ledger,
  lackingOnRemote,
  ledgerTip,
  mergeLedger,
  moveLedger,
  pushLedger,
  putInOutbox,
  type RemoteLock,
  recordPushedInbox,
  remoteLedgerTip,
  type StoredEvent,
  takeFromOutbox,
  trackedLedger,
  trailersFor,
  withLocalLock,
  withRemoteLock,
  writeInbox,
} from "#ledger";
import { begin, RELAY_STREAM, type RelayEvent } from "#relay/rules";
import { type BatonError, onUnreachable, stop } from "#system";
import { followPublication } from "../after-publish.ts";
import { type LocalRelay, loadRelay, tipOf } from "../load.ts";
import { postQueued, pushLedgerIfTaken, queueComment } from "../thread/post.ts";
import { threadOf } from "../thread/remarks.ts";

export interface Publication {
  /** The tip of the branch on which this was decided. */
  parent: string;
  files: readonly FileToCommit[];
  /** The first line of the commit's message. */
  subject: string;
  /** The event that the commit carries. */
  event: RelayEvent | undefined;
  /** Events that are recorded with it, and are too long for a commit's message. */
  extraEvents?: readonly StoredEvent[];
  /** Earlier events that the commit carries as well, for a reader that has no ledger. */
  carried?: readonly StoredEvent[];
  absorbed?: readonly PublishedDraft[];
  /** Another branch to move in the same push, or not at all. */
  alsoMove?: { branch: string; from: string; commit: string };
  /** Records the events, and makes no commit. */
  ledgerOnly?: boolean;
}

export interface PublishTarget {
  ledger: Ledger;
  id: string;
  branch: string;
  /** Leaves the local branch where it is, because more is about to be published. */
  keepLocalBranch?: boolean;
  /** The branches that `decide` reads, besides the one that is published to. */
  alsoFetch?: readonly string[];
}

/** Says what to publish for the relay as it is now. It is called again after every lost race, and throws to give up. */
export type DecidePublication<T> = (local: LocalRelay) => Promise<{ publication?: Publication; result: T }>;

export function publish<T>(target: PublishTarget, decide: DecidePublication<T>): Promise<T> {
  return withRemoteLock(target.ledger, async (lock) => {
    const result = await pushUntilAccepted(lock, target, decide);
    await postQueued(lock, target).catch(warnUnsent(target.ledger, "its line on the channel"));
    return result;
  });
}

async function pushUntilAccepted<T>(lock: RemoteLock, target: PublishTarget, decide: DecidePublication<T>): Promise<T> {
  const { ledger, id, branch, alsoFetch = [] } = target;
  const { repository, remote, context } = ledger;
  const retry = startPushRetry(context, `the commit to ${branch}`);
  let withLedger = remote !== undefined && !isLedgerRefused(ledger);
  let isFirstTry = true;
  for (;;) {
    const local = await loadRelay(ledger, id, [branch]);
    await importEvents(ledger, local.unrecorded);
    const { publication, result } = await decide(local);
    if (publication === undefined) return result;
    const { parent, files, subject, event, extraEvents = [], absorbed = [], alsoMove } = publication;
    const events = [...(event ? [event] : []), ...extraEvents];
    const relay = event?.type === "relay.assign" ? begin(id, event) : local.relay;
    if (event && relay) queueComment({ ledger, relay }, event);
    if (publication.ledgerOnly) {
      if (await recordAlone(lock, events, retry)) return result;
      continue;
    }
    const before = await tipOf(ledger, branch);
    const message = `${subject}\n\n${trailersFor(RELAY_STREAM.subject(id), event, ...(publication.carried ?? []))}`;
    const from = await ledgerTip(ledger);
    const [commit, to] = await Promise.all([
      writeCommit(repository, { parents: [parent], files, message, onBranch: true }),
      withLedger && (events.length > 0 ? commitEvents(ledger, from, events) : from),
    ]);
    const update = { branch, absorbed: [...absorbed], commit };
    if (remote === undefined) return publishLocally(ledger, update, events).then(() => result);
    if (event) putInOutbox(repository, { id: event.id, type: event.type, subject: event.subject, ...update });
    const onBranch = { ...trackedBranch(remote, branch), commit };
    const pushed = await pushCommits(repository, remote, [
      onBranch,
      ...(alsoMove ? [{ ...trackedBranch(remote, alsoMove.branch), commit: alsoMove.commit }] : []),
      ...(to ? [{ ...trackedLedger(ledger, remote), commit: to }] : []),
    ]);
    const mayUseInbox = isFirstTry && withLedger && event?.type === "relay.claim" && !pushed.timedOut;
    isFirstTry = false;
    if (
      pushed.exitCode !== 0 &&
      mayUseInbox &&
      !wasBehind(pushed, branch) &&
      (await pushWithInbox(ledger, onBranch, events))
    ) {
      if (!target.keepLocalBranch) await followPublication(ledger, update);
      takeFromOutbox(repository, event.id);
      return result;
    }
    if (pushed.exitCode !== 0) {
      await retry.pause();
      await fetchLedger(lock, [branch, ...alsoFetch]).catch(onUnreachable(throwOutcomeUnknown));
    }
    // A push can be accepted although its answer is lost.
    const tip = pushed.exitCode === 0 ? commit : await tipOf(ledger, branch);
    const accepted = tip !== undefined && (await isAncestor(repository, commit, tip));
    if (accepted) {
      const tookLedger = pushed.exitCode === 0 && withLedger;
      if (!tookLedger) {
        await importEvents(ledger, events);
        await (relay && threadOf(relay) ? pushLedgerIfTaken : pushLedger)(lock).catch(warnUnsent(ledger, "the ledger"));
      }
      await Promise.all([
        tookLedger && to && to !== from && takePushedLedger(ledger, { from, to }),
        !target.keepLocalBranch && followPublication(ledger, update),
      ]);
    }
    // A push that timed out may still land, so it stays in the outbox for a later command to settle.
    if (event && (accepted || !pushed.timedOut)) takeFromOutbox(repository, event.id);
    if (accepted) return result;
    // If the branch did not move, the ledger was in the way: it is busy, or the remote refuses it or atomic pushes.
    const tips = { before: [before, alsoMove?.from], after: [tip, alsoMove && (await tipOf(ledger, alsoMove.branch))] };
    if (Bun.deepEquals(tips.before, tips.after)) withLedger = false;
    retry.recordRejection(pushed, tips);
  }
}

/**
 * Claims on different branches race only for the ledger, which decides nothing. So one that is rejected is sent again at
 * once, with its events in an inbox. Its commit carries the claim for the readers that know no inboxes.
 */
async function pushWithInbox(ledger: Ledger, branch: CommitForRef, events: readonly StoredEvent[]): Promise<boolean> {
  const { repository, remote } = ledger;
  if (remote === undefined || (await lackingOnRemote(ledger, await ledgerTip(ledger))).length > 0) return false;
  const inbox = await writeInbox(ledger, remote, events);
  if (inbox === undefined || (await pushCommits(repository, remote, [branch, inbox])).exitCode !== 0) return false;
  await importEvents(ledger, events);
  recordPushedInbox(ledger, inbox);
  return true;
}

/** The ledger's own push decides here. Returns false if it lost a race, so that the decision has to be made again. */
async function recordAlone(lock: RemoteLock, events: readonly StoredEvent[], retry: PushRetry): Promise<boolean> {
  const { ledger } = lock;
  const { repository, remote } = ledger;
  if (remote === undefined || events.length === 0) return importEvents(ledger, events).then(() => true);
  const [from, before] = await Promise.all([ledgerTip(ledger), remoteLedgerTip(ledger)]);
  const to = await commitEvents(ledger, from, events);
  const pushed = await pushCommits(repository, remote, [{ ...trackedLedger(ledger, remote), commit: to }]);
  if (pushed.exitCode === 0) return takePushedLedger(ledger, { from, to }).then(() => true);
  await retry.pause();
  await fetchLedger(lock).catch(onUnreachable(throwOutcomeUnknown));
  const after = await remoteLedgerTip(ledger);
  if (after !== undefined && (await isAncestor(repository, to, after))) return true;
  retry.recordRejection(pushed, { before: [before], after: [after] });
  return false;
}

/** With no remote, the local branch decides. */
async function publishLocally(ledger: Ledger, update: BranchUpdate, events: readonly StoredEvent[]): Promise<void> {
  const isNew = (await tipOf(ledger, update.branch)) === undefined;
  if (isNew) await git(ledger.repository, ["update-ref", `refs/heads/${update.branch}`, update.commit, ""]);
  const obstacle = await advanceBranch(ledger.repository, update);
  if (obstacle === undefined) return importEvents(ledger, events);
  throw stop("BRANCH_BLOCKED", `${update.branch} cannot take the bean's commit`, {
    details: obstacle.reasons,
    hint: "commit or move aside what is in the way, and run the command again",
  });
}

/** A local command may have added to the ledger during the push. Usually none has, and no merge is needed. */
export function takePushedLedger(ledger: Ledger, move: { from: string | undefined; to: string }): Promise<void> {
  return withLocalLock(ledger, async (lock) =>
    (await ledgerTip(ledger)) === move.from ? moveLedger(lock, move) : mergeLedger(lock, move.to),
  );
}

/** For `.catch()`. The publication stands whether or not the rest can be sent. */
function warnUnsent({ context }: Ledger, what: string): (error: unknown) => void {
  return onUnreachable(({ message, hint }) =>
    context.progress.warn(`the bean is published, but ${what} is not: ${message}; ${hint}. \`baton sync\` tries again`),
  );
}

export function throwOutcomeUnknown(error: BatonError): never {
  throw error.with({
    message: `${error.message}, so it is not known whether the push was accepted`,
    hint: "run the command again when the remote answers: it finds out first",
  });
}
