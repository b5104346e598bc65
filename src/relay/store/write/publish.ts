// Publishing a bean: one commit on the remote's tip of the handed branch, pushed without force. That push alone decides.
import { type FileToCommit, writeCommit } from "../../../git/commit.ts";
import { isAncestor } from "../../../git/objects.ts";
import { startPushRetry } from "../../../git/remote/push-retry.ts";
import { pushCommits, type Remote, trackedBranch } from "../../../git/remote/remote.ts";
import { withRepositoryLock } from "../../../git/repository.ts";
import { advanceBranch, type PublishedDraft } from "../../../git/worktree/advance-branch.ts";
import type { StoredEvent } from "../../../ledger/event.ts";
import { append, commitEvents, type Ledger, ledgerTip, trackedLedger } from "../../../ledger/ledger.ts";
import { fetchLedger, isLedgerRefused, pushLedger } from "../../../ledger/sync/exchange.ts";
import { putInOutbox, takeFromOutbox } from "../../../ledger/sync/outbox.ts";
import { trailersFor } from "../../../ledger/sync/trailers.ts";
import { BatonError, isKind, stop } from "../../../system/error.ts";
import type { ProgramResult } from "../../../system/process.ts";
import { relayEvents, subjectOf } from "../../rules/events.ts";
import { begin } from "../../rules/state.ts";
import { followPublication } from "../after-publish.ts";
import { type LocalRelay, loadRelay, tipOf } from "../load.ts";
import { announce, pushBesideThread, queueComments } from "../thread/post.ts";
import { threadOf } from "../thread/remarks.ts";

export interface Publication {
  /** The branch's tip, on which this was decided. */
  parent: string;
  files: readonly FileToCommit[];
  subject: string;
  /** The event that the commit carries. */
  entry: StoredEvent | undefined;
  /** Events that are recorded with it, and are too long for a commit's message. */
  companions?: readonly StoredEvent[];
  absorbed?: readonly PublishedDraft[];
}

export interface PublishTarget {
  ledger: Ledger;
  id: string;
  branch: string;
  /** The local branch does not follow, because more is about to be published. */
  stays?: boolean;
}

/** Judges the relay as it stands. It is asked again after every lost race, and throws to give up. */
export type DecidePublication<T> = (view: LocalRelay) => Promise<{ publication?: Publication; result: T }>;

export function publish<T>(target: PublishTarget, decide: DecidePublication<T>): Promise<T> {
  return withRepositoryLock(target.ledger.repository, async () => {
    const result = await pushUntilAccepted(target, decide);
    await announce(target);
    return result;
  });
}

async function pushUntilAccepted<T>(target: PublishTarget, decide: DecidePublication<T>): Promise<T> {
  const { ledger, id, branch } = target;
  const { repository, remote, context } = ledger;
  const race = startPushRetry(context, `the commit to ${branch}`);
  let withLedger = !isLedgerRefused(ledger);
  for (;;) {
    const view = await loadRelay(ledger, id, [branch]);
    await append(ledger, view.unrecorded);
    const { publication, result } = await decide(view);
    if (publication === undefined) return result;
    const { parent, files, subject, entry, companions = [], absorbed = [] } = publication;
    const entries = [...(entry ? [entry] : []), ...companions];
    const assigned = relayEvents(entries).find((event) => event.type === "relay.assign");
    const relay = assigned ? begin(id, assigned) : view.relay;
    if (entry && relay) queueComments({ ledger, relay }, [entry]);
    const message = `${subject}\n\n${trailersFor(subjectOf(id), entry)}`;
    const [commit, recorded] = await Promise.all([
      writeCommit(repository, { parents: [parent], files, message }),
      remote && withLedger ? ledgerWith(ledger, entries) : undefined,
    ]);
    const following = { branch, absorbed: [...absorbed], commit };
    if (remote === undefined) {
      const obstacle = await advanceBranch(repository, following);
      if (obstacle === undefined) return append(ledger, entries).then(() => result);
      throw stop("BRANCH_BLOCKED", `${branch} cannot take the bean's commit`, {
        details: obstacle.reasons,
        hint: "commit or move aside what is in the way, and run the command again",
      });
    }
    if (entry !== undefined)
      putInOutbox(repository, { id: entry.id, type: entry.type, subject: entry.subject, ...following });
    const outcome = await pushBoth({ ledger, remote }, { ...following, ...recorded });
    let tip: string | undefined = following.commit;
    if (outcome.exitCode !== 0) {
      await race.pause();
      await fetchLedger(ledger, [branch]).catch((error: unknown) => Promise.reject(inDoubt(error)));
      tip = await tipOf(ledger, branch);
    }
    // A push can be accepted although its answer is lost.
    const accepted = tip !== undefined && (await isAncestor(repository, following.commit, tip));
    if (accepted) {
      if (outcome.exitCode !== 0 || !withLedger)
        await recordAfterwards(ledger, entries, { onThread: Boolean(relay && threadOf(relay)) });
      if (!target.stays) await followPublication(ledger, following);
    }
    // One that timed out may still land, so it stays to be settled.
    if (entry !== undefined && (accepted || !outcome.timedOut)) takeFromOutbox(repository, entry.id);
    if (accepted) return result;
    // If the branch stood still, the ledger was in the way: it is busy, or the remote refuses it or atomic pushes.
    if (withLedger && tip === parent && !outcome.timedOut) withLedger = false;
    else race.judge(outcome, { before: [parent], after: [tip] });
  }
}

/** The ledger's tip, and a commit on it that has `entries`. No ref moves. */
async function ledgerWith(
  ledger: Ledger,
  entries: readonly StoredEvent[],
): Promise<Record<"from" | "to", string | undefined>> {
  const from = await ledgerTip(ledger);
  return { from, to: entries.length > 0 ? await commitEvents(ledger, from, entries) : from };
}

async function pushBoth(
  { ledger, remote }: { ledger: Ledger; remote: Remote },
  { branch, commit, from, to }: { branch: string; commit: string; from?: string | undefined; to?: string | undefined },
): Promise<ProgramResult> {
  const updates = [
    { ...trackedBranch(remote, branch), commit },
    ...(to ? [{ ...trackedLedger(ledger, remote), commit: to }] : []),
  ];
  return pushCommits(
    ledger.repository,
    remote,
    updates,
    to === undefined || to === from ? [] : [{ ref: ledger.ref, from, to }],
  );
}

async function recordAfterwards(
  ledger: Ledger,
  entries: readonly StoredEvent[],
  { onThread }: { onThread: boolean },
): Promise<void> {
  await append(ledger, entries);
  if (onThread) return pushBesideThread(ledger);
  try {
    await pushLedger(ledger);
  } catch (error) {
    if (!isKind(error, "unreachable")) throw error;
    ledger.context.progress.warn(
      `the bean is published, but the ledger is not: ${error.message}. \`baton sync\` tries again`,
    );
  }
}

function inDoubt(error: unknown): unknown {
  if (!isKind(error, "unreachable")) return error;
  return new BatonError(error.code, `${error.message}, so it is not known whether the push was accepted`, {
    kind: "unreachable",
    details: error.details,
    hint: "run the command again when the remote answers: it finds out first",
  });
}
