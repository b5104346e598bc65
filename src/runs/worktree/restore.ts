// Bringing a run's branch, and the work that it had not finished, into this working tree.

import {
  addedPaths,
  admitFiles,
  advanceBranch,
  changedPaths,
  changesBetween,
  hasCommit,
  interruptedCheckoutPaths,
  isAncestor,
  mergedTree,
  type Obstacle,
  prepareLfsRestore,
  resolve,
  restoreSnapshot,
  shortId,
  switchTo,
  tipRef,
} from "#git";
import { shortActor } from "#identity";
import { fetchSnapshotIfMissing, hasSnapshot, purgedSnapshots, readSnapshot, wasMadeHere } from "#ledger";
import { BatonError, stop } from "#system";
import type { RunLog } from "../log.ts";
import { attemptsAt, currentStep, lastStepCommit, type Run } from "../state.ts";
import { isOnBranch, localBranch, moveBranch } from "./branch.ts";
import { recordIgnoredFiles } from "./ignored.ts";
import { isLastStepDropped, snapshotRunTree } from "./tree.ts";

/** The snapshot that the stop saved or, while the run is going, that of the current step's last attempt. */
export function unfinishedSnapshot(run: Run): string | undefined {
  if (run.stop) return run.stop.disposition === "discard" ? undefined : run.stop.uncertified?.snapshot;
  return attemptsAt(run, currentStep(run)).at(-1)?.event.payload.snapshot;
}

/** Checks out the run's branch, with the files of `snapshot` on it if one is given. It overwrites nothing. */
export async function restoreRun(log: RunLog, wanted: string | undefined): Promise<void> {
  const { ledger, run } = log;
  const { repository, remote } = ledger;
  const snapshot = wanted && (await purgedSnapshots(ledger)).has(wanted) ? undefined : wanted;
  if (snapshot !== wanted)
    ledger.context.progress.warn("the uncertified work was purged, so only the finished steps are restored");
  const actor = run.attempts.at(-1)?.event.actor ?? run.start.actor;
  // Release 0.1 may have put this tree's own ignored files into a snapshot that never left it.
  const isForeign = snapshot && !(wasMadeHere(repository, run.start.id) && (await hasSnapshot(ledger, snapshot)));
  if (snapshot) await fetchSnapshotIfMissing(ledger, [{ commit: snapshot, actor }]);
  const lastStep = lastStepCommit(run);
  if (!(await hasCommit(repository, lastStep))) {
    throw new BatonError("COMMIT_MISSING", `${run.id} got as far as ${shortId(lastStep)}, which is not in this clone`, {
      hint: `${shortActor(actor)} has to run \`baton run deliver ${run.id}\` where it was made`,
    });
  }
  // The branch is checked out before the snapshot's files are written, so the LFS objects of both are got first.
  const saved = snapshot ? await readSnapshot(ledger, snapshot) : undefined;
  const trees = [...(saved ? [saved.tree, saved.indexTree] : []), lastStep];
  await prepareLfsRestore(repository, { from: await resolve(repository, "HEAD"), trees });
  const branch = await localBranch(log);
  await recordIgnoredFiles(log);
  if (!(await isOnBranch(log))) {
    const halfWritten = await interruptedCheckoutPaths(repository);
    const changed = (await changedPaths(repository, { untracked: false })).filter((path) => !halfWritten.has(path));
    if (changed.length > 0) throw localChangesError(run, { reasons: changed });
    if (!(await resolve(repository, `refs/heads/${branch}`))) await moveBranch(log, { from: undefined, to: lastStep });
  }
  // Someone may have added to the branch while the run stood stopped.
  const published = await resolve(repository, tipRef(remote, run.branch));
  const isCurrent =
    published && ((await isAncestor(repository, lastStep, published)) || (await isLastStepDropped(log)));
  const commit = isCurrent ? published : lastStep;
  const obstacle =
    (await advanceBranch(repository, { branch, commit, remote })) ?? (await switchTo(repository, remote, branch));
  if (obstacle) throw localChangesError(run, obstacle);
  if (snapshot === undefined) return;
  await restoreFiles(log, snapshot);
  if (isForeign) admitFiles(repository, addedPaths(await changesBetween(repository, lastStep, snapshot)));
  else await recordIgnoredFiles(log);
}

export async function restoreFiles(log: RunLog, snapshot: string): Promise<void> {
  const { ledger, run } = log;
  const { repository } = ledger;
  const [now, saved] = await Promise.all([snapshotRunTree(log), readSnapshot(ledger, snapshot)]);
  const ours = now.head ?? "";
  const theirs = saved.head ?? "";
  const isBehind = await isAncestor(repository, ours, theirs);
  const tree = isBehind
    ? saved.tree
    : await mergedTree(repository, { base: lastStepCommit(run), ours, theirs: snapshot });
  if (tree === undefined) {
    throw stop("CONFLICT", `the uncertified work of ${run.id} conflicts with later commits on ${run.branch}`, {
      hint: `\`git merge --squash ${snapshot}\` brings it in with the conflicts marked`,
    });
  }
  const obstacle = await restoreSnapshot(repository, now, {
    tree,
    indexTree: isBehind ? saved.indexTree : now.indexTree,
  });
  if (obstacle) throw localChangesError(run, obstacle);
  if (isBehind) await moveBranch(log, { from: ours, to: theirs });
}

function localChangesError({ id }: Run, { reasons }: Obstacle): BatonError {
  return stop("LOCAL_CHANGES", `the tree of ${id} cannot be restored over what is here`, {
    details: reasons.slice(0, 10),
    hint: "commit that work or move it aside, or use a fresh clone, and run the command again",
  });
}
