// Work that builds on commits which a force push removed from the handed branch.

import { type DroppedHistory, droppedFromBranch, leaveDroppedHint, localBranchFor, shortId } from "#git";
import { type BatonError, plural, stop } from "#system";
import type { SyncedRelay } from "../open.ts";

/** The commits in the history of `commit` that `branch` has lost on the remote, if there are any. */
export async function droppedHistory(
  { ledger: { repository, remote }, relay }: SyncedRelay,
  commit: string,
  branch: string,
): Promise<DroppedHistory | undefined> {
  if (remote === undefined) return undefined;
  // A clone that delivers a bundle may never have fetched the dropped commits, but the relay's events name them.
  const { payload } = relay.assignment;
  const formerTips = branch === payload.branch ? [payload.base, relay.claim?.payload.tip ?? payload.base] : [];
  return droppedFromBranch(repository, commit, { remote, branch, formerTips });
}

export async function droppedHistoryError(
  { ledger: { repository, remote }, id }: SyncedRelay,
  dropped: DroppedHistory,
  branch: string,
): Promise<BatonError> {
  const local = await localBranchFor(repository, branch);
  const lost = `${plural(dropped.commits.length, "commit")} that a force push removed from ${branch}`;
  return stop("DROPPED_HISTORY", `the work here has ${lost}`, {
    details: dropped.commits.slice(0, 10).map(shortId),
    hint: `${leaveDroppedHint(dropped, { local, onto: `${remote?.name}/${branch}` })}; then run the command again`,
    facts: { id, dropped: dropped.commits.slice(0, 100) },
  });
}
