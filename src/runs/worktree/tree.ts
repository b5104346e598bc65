// The run's working tree and branch.

import { join } from "node:path";
import {
  checkoutOf,
  commitTree,
  currentBranch,
  git,
  hasCommit,
  isAncestor,
  isTreePath,
  partialTree,
  type Repository,
  resolveAll,
  restoreSnapshot,
  type Snapshot,
  takeSnapshot,
  tryGit,
} from "#git";
import { shellWord, stop, withScratch } from "#system";
import type { RunLog } from "../log.ts";
import { lastStepCommit, type Run } from "../state.ts";

/** A snapshot of the working tree, without those of the `excluded` paths that git does not track. */
export async function snapshotWithout(repository: Repository, excluded: readonly string[]): Promise<Snapshot> {
  const snapshot = await takeSnapshot(repository);
  const paths = [...new Set(excluded)].filter(isTreePath);
  const ids = await resolveAll(
    repository,
    paths.flatMap((path) => [`${snapshot.tree}:${path}`, `${snapshot.indexTree}:${path}`]),
  );
  const untracked = paths.filter((_, index) => ids[2 * index] !== undefined && ids[2 * index + 1] === undefined);
  if (untracked.length === 0) return snapshot;
  const tree = await withScratch(repository.context, (folder) =>
    partialTree(
      repository,
      { from: snapshot.indexTree, to: snapshot.tree },
      { paths: [".", ...untracked.map((path) => `:(top,literal,exclude)${path}`)], index: join(folder, "index") },
    ),
  );
  return { ...snapshot, tree };
}

/** The plan and the results files are in the working tree, but are not part of the run's work. */
export function snapshotRunTree({ ledger, run }: RunLog, results?: string): Promise<Snapshot> {
  const excluded = [
    run.start.payload.plan_file,
    results,
    ...run.plan.steps.map((step) => step.results),
    ...run.attempts.map(({ event }) => event.payload.results),
  ].filter((path) => path !== undefined);
  return snapshotWithout(ledger.repository, excluded);
}

export async function isOnBranch({ ledger, run }: RunLog): Promise<boolean> {
  return (await currentBranch(ledger.repository)) === run.branch;
}

export async function requireBranch(log: RunLog): Promise<void> {
  const { ledger, run } = log;
  if ((await isOnBranch(log)) && (await hasCommit(ledger.repository, lastStepCommit(run)))) return;
  const elsewhere = await checkoutOf(ledger.repository, run.branch);
  throw stop("WRONG_CHECKOUT", `${run.id} works on ${run.branch}, which is not checked out here as the run left it`, {
    hint:
      elsewhere && elsewhere !== ledger.repository.top
        ? `add \`-C ${shellWord(elsewhere)}\`, where it is checked out`
        : `\`baton run restore ${run.id}\` checks it out`,
  });
}

/** Commits the snapshot's tree to the branch, on top of any commits that the agent made. No file changes. */
export async function commitStep(
  { ledger: { repository }, run }: RunLog,
  snapshot: Snapshot,
  message: string,
): Promise<string> {
  const lastStep = lastStepCommit(run);
  const head = snapshot.head ?? lastStep;
  // After a reset or a rebase the last step's commit is a parent too, so that the remote's branch never needs force.
  let parents = [lastStep, head];
  if (await isAncestor(repository, lastStep, head)) parents = [head];
  else if (await isAncestor(repository, head, lastStep)) parents = [lastStep];
  const isCommitted = snapshot.tree === snapshot.headTree && parents[0] === head;
  const commit = isCommitted ? head : await commitTree(repository, snapshot.tree, { parents, message });
  await moveBranch(repository, run, { from: head, to: commit });
  await git(repository, ["read-tree", "--reset", "-i", snapshot.tree]);
  await tryGit(repository, ["update-index", "-q", "--refresh"]);
  return commit;
}

/** Resets the files, the index and the branch, or returns what is in the way. `snapshot` must be saved first. */
export async function resetToLastStep(
  { ledger: { repository }, run }: RunLog,
  snapshot: Snapshot,
): Promise<string[] | undefined> {
  const lastStep = lastStepCommit(run);
  const tree = await git(repository, ["rev-parse", `${lastStep}^{tree}`]);
  // The snapshot is saved, so it is passed as committed, and only files that it lacks can block the reset.
  const saved = { ...snapshot, headTree: snapshot.tree, indexTree: snapshot.tree };
  const obstacle = await restoreSnapshot(repository, saved, { tree, indexTree: tree });
  if (obstacle === undefined) await moveBranch(repository, run, { from: snapshot.head, to: lastStep });
  return obstacle?.reasons;
}

export async function moveBranch(
  repository: Repository,
  { id, branch }: Run,
  move: { from: string | undefined; to: string },
): Promise<void> {
  await git(repository, ["update-ref", "-m", `baton: run ${id}`, `refs/heads/${branch}`, move.to, move.from ?? ""]);
}
