import { heldSnapshotsError, type Ledger, sendSnapshots, withholdSnapshots } from "#ledger";
import { sync } from "#relay/offline";
import { combineErrors } from "./combine-errors.ts";

/** Exchanges events, delivers offline work, and then sends snapshots. `failure` has every step that was refused. */
export async function syncAll(ledger: Ledger, snapshots: { allow: string[]; withhold: string[] }) {
  await withholdSnapshots(ledger, snapshots.withhold);
  const { synced, refusals } = await sync(ledger);
  const isUnreachable = refusals.some(({ kind }) => kind === "unreachable");
  const sent = isUnreachable ? { snapshots: [], held: [] } : await sendSnapshots(ledger, { allow: snapshots.allow });
  const report = { ...synced, ...sent };
  return { report, failure: combineErrors(refusals.concat(heldSnapshotsError(sent.held, {}) ?? []), report) };
}
