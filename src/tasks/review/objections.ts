// What stops `verify` and `land` on a review's account.

import { hasCommit } from "#git";
import { commitToCheck, type WorkObjection } from "#relay/acts";
import { nameIn } from "#relay/rules";
import { findMergedWork, hasNewCode, type RelayInClone, type SyncedRelay, tipOf } from "#relay/store";
import { asCaptured, briefId, type Revision } from "#review";
import { renderCommand } from "#system";
import { holdsOn, type ReviewHold, submittedRevision, uncapturedHold } from "./holds.ts";
import { loadRelayReviews } from "./load.ts";

/** Everything that a review holds against the bean's work. It reads only this clone. */
async function findHolds(synced: SyncedRelay): Promise<ReviewHold[]> {
  const { relay } = synced;
  const loaded = await loadRelayReviews(synced);
  const holds = holdsOn(relay, loaded);
  const revision = submittedRevision(
    relay,
    loaded.reviews.map((each) => each.revision),
  );
  if (revision === undefined || (await isMerged(synced))) return holds;
  // With a target, code that came after the evidence sends the bean back. Without one, the tip is what gets closed.
  const work = relay.contract.into === undefined ? await commitToCheck(synced) : relay.ready?.payload.commits[0];
  if (work !== undefined && (await holdsWork(synced, revision, work.commit))) return holds;
  return [
    uncapturedHold(relay, `its branch has code that ${briefId("rev", revision.id)} lacks`),
    ...holds.filter(({ kind }) => kind !== "unreviewed"),
  ];
}

export async function findObjections(synced: SyncedRelay): Promise<WorkObjection[]> {
  const holds = await findHolds(synced);
  // Work that is merged already cannot be captured again, and its relay must still be able to end.
  const isPastReview = holds.length > 0 && (await isMerged(synced));
  return holds.map(({ id, message, isRequired, turn }) => ({
    id,
    message,
    hint: `${turn.of === "executor" ? nameIn(synced.relay, "executor") : "a reviewer"} has to ${turn.why}: ${commandList(turn)}`,
    mayOverrule: !isRequired || isPastReview,
  }));
}

export function commandList({ commands }: ReviewHold["turn"]): string {
  return commands.map((command) => `\`${renderCommand(command)}\``).join(", then ");
}

/** Whether the commit has the revision's code and no other. Clean merges of the target are no other code. */
export async function holdsWork(local: RelayInClone, revision: Revision, commit: string): Promise<boolean> {
  const { ledger, relay } = local;
  const target = relay.contract.into && (await tipOf(ledger, relay.contract.into));
  for (const { payload } of revision.captures) {
    const checked = payload.target.commit;
    if (checked === undefined || !(await hasCommit(ledger.repository, checked))) continue;
    // Only the tree is part of the revision's id, so the commit that a capture names has to be compared with it.
    if ((await asCaptured(ledger.repository, revision, checked)) !== payload.target.tree) continue;
    if (!(await hasNewCode(local, { checked, tip: commit, target: target || checked }))) return true;
  }
  return false;
}

async function isMerged(synced: SyncedRelay): Promise<boolean> {
  return synced.branch !== synced.relay.assignment.payload.branch || (await findMergedWork(synced)) !== undefined;
}
