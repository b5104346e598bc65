// Merging a delivery's work into the handed branch.

import { commitTree, filesBetween, isAncestor, mergeBase, mergeCommits, writeCommit } from "#git";
import { sinceAssignment } from "#relay/rules";
import { deliveryPath, type SyncedRelay } from "#relay/store";

/** Undefined on a conflict. The merge has no delivery of this bean, even if a pull request brought one. */
export async function mergeDeliveredWork(
  synced: SyncedRelay,
  { tip, work }: Record<"tip" | "work", string>,
): Promise<string | undefined> {
  const { repository } = synced.ledger;
  const theirs = await onEarlierDelivery(synced, work);
  const base = await mergeBase(repository, tip, theirs);
  const merged = base && (await mergeCommits(repository, { base, ours: tip, theirs }));
  if (!merged || merged.conflicts.length > 0) return undefined;
  const changes = await filesBetween(repository, { from: tip, to: merged.tree });
  return writeCommit(repository, {
    parents: [tip, work],
    files: [...changes, { path: deliveryPath(synced.id), deleted: true }],
    message: `Merge the delivered work on ${synced.id}`,
    onBranch: true,
  });
}

/** A second delivery has all of the first one's changes again, and would conflict wherever it has corrected them. */
async function onEarlierDelivery(synced: SyncedRelay, work: string): Promise<string> {
  const { ledger, relay } = synced;
  const evidence = sinceAssignment(synced).findLast((event) => event.type === "relay.ready")?.payload;
  const earlier = evidence?.content && evidence.claim === relay.claim?.payload.claim && evidence.commits[0]?.commit;
  if (!earlier || (await isAncestor(ledger.repository, earlier, work))) return work;
  return commitTree(ledger.repository, `${work}^{tree}`, { parents: [earlier], message: "The corrected work" });
}
