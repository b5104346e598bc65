// The run's working tree and branch.

import { join } from "node:path";
import { commitTree } from "../../git/commit.ts";
import { partialTree } from "../../git/diff.ts";
import { isTreePath } from "../../git/names.ts";
import { hasCommit, isAncestor, resolveAll } from "../../git/objects.ts";
import type { Repository } from "../../git/repository.ts";
import { git, tryGit } from "../../git/run.ts";
import { restoreSnapshot } from "../../git/worktree/restore.ts";
import { type Snapshot, takeSnapshot } from "../../git/worktree/snapshot.ts";
import { checkoutOf, currentBranch } from "../../git/worktree/status.ts";
import { withScratch } from "../../system/disk/scratch.ts";
import { stop } from "../../system/error.ts";
import { shellWord } from "../../system/text.ts";
import type { RunLog } from "../log.ts";
import { lastStepCommit, type Run } from "../state.ts";

/** The tree without those of `apart` that git does not track. */
export async function snapshotWithout(repository: Repository, apart: readonly string[]): Promise<Snapshot> {
  const frozen = await takeSnapshot(repository);
  const paths = [...new Set(apart)].filter(isTreePath);
  const ids = await resolveAll(
    repository,
    paths.flatMap((path) => [`${frozen.tree}:${path}`, `${frozen.indexTree}:${path}`]),
  );
  const untracked = paths.filter((_, index) => ids[2 * index] !== undefined && ids[2 * index + 1] === undefined);
  if (untracked.length === 0) return frozen;
  const tree = await withScratch(repository.context, (folder) =>
    partialTree(
      repository,
      { from: frozen.indexTree, to: frozen.tree },
      { paths: [".", ...untracked.map((path) => `:(top,literal,exclude)${path}`)], index: join(folder, "index") },
    ),
  );
  return { ...frozen, tree };
}

/** The plan and the files of results lie in the tree, but are no part of the run's work. */
export function snapshotRunTree({ ledger, run }: RunLog, results?: string): Promise<Snapshot> {
  const apart = [
    run.start.payload.plan_file,
    results,
    ...run.plan.steps.map((step) => step.results),
    ...run.attempts.map(({ event }) => event.payload.results),
  ];
  return snapshotWithout(
    ledger.repository,
    apart.filter((path) => path !== undefined),
  );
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

/** Commits a frozen tree to the branch, after any commits that the agent made. The files stay as they are. */
export async function commitStep(
  { ledger: { repository }, run }: RunLog,
  frozen: Snapshot,
  message: string,
): Promise<string> {
  const boundary = lastStepCommit(run);
  const head = frozen.head ?? boundary;
  // After a reset or a rebase the boundary is a parent too, so that the remote's branch never needs force.
  let parents = [boundary, head];
  if (await isAncestor(repository, boundary, head)) parents = [head];
  else if (await isAncestor(repository, head, boundary)) parents = [boundary];
  const isCommitted = frozen.tree === frozen.headTree && parents[0] === head;
  const commit = isCommitted ? head : await commitTree(repository, frozen.tree, { parents, message });
  await moveBranch(repository, run, { from: head, to: commit });
  await git(repository, ["read-tree", "--reset", "-i", frozen.tree]);
  await tryGit(repository, ["update-index", "-q", "--refresh"]);
  return commit;
}

/** Puts the files, the index and the branch at the last finished step. `frozen` must be in a snapshot by now. */
export async function resetToLastStep(
  { ledger: { repository }, run }: RunLog,
  frozen: Snapshot,
): Promise<string[] | undefined> {
  const boundary = lastStepCommit(run);
  const tree = await git(repository, ["rev-parse", `${boundary}^{tree}`]);
  // Told that all of it is committed, `thaw` guards only what the snapshot lacks.
  const obstacle = await restoreSnapshot(
    repository,
    { ...frozen, headTree: frozen.tree, indexTree: frozen.tree },
    { tree, indexTree: tree },
  );
  if (obstacle === undefined) await moveBranch(repository, run, { from: frozen.head, to: boundary });
  return obstacle?.reasons;
}

export async function moveBranch(
  repository: Repository,
  { id, branch }: Run,
  move: { from: string | undefined; to: string },
): Promise<void> {
  await git(repository, ["update-ref", "-m", `baton: run ${id}`, `refs/heads/${branch}`, move.to, move.from ?? ""]);
}
