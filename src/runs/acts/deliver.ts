// Getting a run out of its sandbox: the events, then the branch, then the snapshots.

import { commitTree } from "../../git/commit.ts";
import { changesBetween, hasCommit, isAncestor, mergeBase, resolve } from "../../git/objects.ts";
import { type Remote, requireNetwork, tipRef, transferTimeout } from "../../git/remote/remote.ts";
import { git, gitErrorLines, tryGit } from "../../git/run.ts";
import { findHazards } from "../../ledger/snapshot/screen.ts";
import { type HeldSnapshot, heldSnapshotsError, sendSnapshots } from "../../ledger/snapshot/send.ts";
import { localSnapshots } from "../../ledger/snapshot/snapshot.ts";
import { pushLedger, withRemoteLock } from "../../ledger/sync/exchange.ts";
import { BatonError, hasCode, isKind } from "../../system/error.ts";
import type { RunLog } from "../log.ts";
import { lastStepCommit } from "../state.ts";
import { unfinishedSnapshot } from "../worktree/restore.ts";

export interface RunDelivery {
  snapshots: string[];
  held: HeldSnapshot[];
  /** The first part that the remote would not take. */
  refusal?: BatonError | undefined;
}

/** With `latest`, the snapshots of earlier attempts are left for a later delivery. */
export async function deliverRun(
  log: RunLog,
  { allow, latest }: { allow: readonly string[]; latest: boolean },
): Promise<RunDelivery> {
  const { ledger, run } = log;
  const { repository, remote } = ledger;
  if (remote === undefined) return { snapshots: [], held: [] };
  requireNetwork(repository, remote.url);
  // Each part is worth having without the others, and a host may refuse just one kind of ref.
  const refusals: BatonError[] = [];
  function unlessRefused(error: unknown): undefined {
    if (!hasCode(error, "PUSH_REFUSED")) throw error;
    refusals.push(error);
  }
  await withRemoteLock(ledger, pushLedger).catch(unlessRefused);
  const boundary = lastStepCommit(run);
  const isAllowed = allow.some((prefix) => boundary.startsWith(prefix));
  const heldBranch = await pushBranch(log, remote, isAllowed).catch(unlessRefused);
  const own = new Set([
    unfinishedSnapshot(run),
    ...(latest ? [] : run.attempts.map(({ event }) => event.payload.snapshot)),
  ]);
  const only = (await localSnapshots(ledger)).filter((commit) => own.has(commit));
  const sent = await sendSnapshots(ledger, {
    allow: allow.filter((prefix) => !boundary.startsWith(prefix)),
    only,
  }).catch(unlessRefused);
  return { snapshots: sent?.snapshots ?? [], held: [heldBranch ?? [], sent?.held ?? []].flat(), refusal: refusals[0] };
}

/** The run goes on whatever the remote does. Returns whether the remote now has all that another clone needs. */
export async function deliverIfPossible(log: RunLog): Promise<boolean> {
  const { ledger, run } = log;
  const { progress, settings } = ledger.context;
  if (ledger.remote === undefined || settings.offline) return false;
  try {
    const delivery = await deliverRun(log, { allow: [], latest: true });
    if (delivery.refusal) throw delivery.refusal;
    const held = heldSnapshotsError(delivery.held, {}, `baton run deliver ${run.id}`);
    if (held) progress.warn(`${held.message}; ${held.hint}`);
    return held === undefined;
  } catch (error) {
    if (!isKind(error, "unreachable")) throw error;
    progress.warn(`${error.message}; the run's record is only here until \`baton run deliver ${run.id}\``);
    return false;
  }
}

/** Only finished steps are pushed, so the remote's branch never has to go back. The user's hooks judge this push. */
async function pushBranch(log: RunLog, remote: Remote, isAllowed: boolean): Promise<HeldSnapshot | undefined> {
  const {
    ledger: { repository },
    run,
  } = log;
  const commit = lastStepCommit(run);
  const tracking = tipRef(remote, run.branch);
  if (!(await hasCommit(repository, commit)) || (await isAncestor(repository, commit, tracking))) return undefined;
  const files = isAllowed ? [] : await findHazards(repository, commit, [`--remotes=${remote.name}`]);
  if (files.length > 0) return { snapshot: commit, files };
  await pushToBranch(log, remote, await commitToPush(log, await resolve(repository, tracking)));
  return undefined;
}

/** The remote's branch may have commits that change no file, which opened its pull request. */
async function commitToPush({ ledger: { repository }, run }: RunLog, published: string | undefined): Promise<string> {
  const commit = lastStepCommit(run);
  const base = published && (await mergeBase(repository, commit, published));
  if (!published || !base || base === published || (await changesBetween(repository, base, published)).length > 0)
    return commit;
  return commitTree(repository, `${commit}^{tree}`, {
    parents: [commit, published],
    message: `Bring ${run.branch} up to its last finished step`,
  });
}

/** A pull request needs a commit, and a run that is stuck at its first step has none. */
export async function pushEmptyCommit(log: RunLog, remote: Remote): Promise<void> {
  const parent = lastStepCommit(log.run);
  const message = `Ask for a decision on ${log.run.id}`;
  await pushToBranch(
    log,
    remote,
    await commitTree(log.ledger.repository, `${parent}^{tree}`, { parents: [parent], message }),
  );
}

async function pushToBranch({ ledger: { repository }, run }: RunLog, remote: Remote, commit: string): Promise<void> {
  const args = ["push", "--quiet", "--no-follow-tags", "--", remote.name, `${commit}:refs/heads/${run.branch}`];
  const outcome = await tryGit(repository, args, { timeout: transferTimeout(repository) });
  if (outcome.exitCode !== 0) {
    throw new BatonError("PUSH_REFUSED", `the remote did not take ${run.branch}`, {
      kind: "unreachable",
      details: gitErrorLines(outcome),
      hint: `put right what git reports, and run \`baton run deliver ${run.id}\``,
    });
  }
  await git(repository, ["update-ref", tipRef(remote, run.branch), commit]);
}
