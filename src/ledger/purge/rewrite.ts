// Making commits of the ledger from which purged events cannot be reached.
//
// No commit deletes a purged file and keeps the history that had it. So if a commit's tree is clean, its whole history
// is, and a commit whose tree is not clean must never become a parent of a clean one.

import { commitTree, type FileToCommit, statePath, tipRef, tryGit, writeCommit } from "#git";
import { removePath } from "#system";
import { type Ledger, trackedLedger, usesBranches } from "../ledger.ts";

export interface CleanCommitPlan {
  /** The commit whose tree is the starting point. */
  from: string;
  added: readonly FileToCommit[];
  removed: readonly string[];
  /** Only commits that are clean. */
  parents: readonly string[];
}

export async function writeCleanCommit(ledger: Ledger, plan: CleanCommitPlan): Promise<string> {
  const { repository } = ledger;
  const { from, added, removed, parents } = plan;
  const message = "Leave out what was purged";
  const files = [...added, ...removed.map((path) => ({ path, deleted: true as const }))];
  const draft = await writeCommit(repository, { parents: [from], files, message });
  return commitTree(repository, `${draft}^{tree}`, { parents, message, onBranch: usesBranches(ledger) });
}

/** Removes this clone's other ways to the purged text, so that `git gc` can delete it. */
export async function forgetPurgedText(ledger: Ledger): Promise<void> {
  const { repository, remote, ref } = ledger;
  const copies = remote ? [trackedLedger(ledger, remote).tracking, tipRef(remote, ref.replace("refs/heads/", ""))] : [];
  // This fails for a ref that has no reflog, as most of these have none.
  for (const each of [ref, ...copies]) await tryGit(repository, ["reflog", "expire", "--expire=all", each]);
  removePath(statePath(repository, "cache"), { recursive: true, force: true });
}
