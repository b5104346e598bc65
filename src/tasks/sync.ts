import { heldSnapshotsError, type Ledger, sendSnapshots, withholdSnapshots } from "#ledger";
import { type SyncOptions, sync } from "#relay/offline";
import { isKind } from "#system";
import { combineErrors } from "./combine-errors.ts";
import { captureDelivered } from "./review/submit.ts";

/** Exchanges events, delivers offline work, and then sends snapshots. `failure` has every step that was refused. */
export async function syncAll(
  ledger: Ledger,
  snapshots: { allow: string[]; withhold: string[] },
  deliveries: Pick<SyncOptions, "from" | "told"> = {},
) {
  await withholdSnapshots(ledger, snapshots.withhold);
  const { synced, refusals } = await sync(ledger, {
    ...deliveries,
    afterDelivery: (id) => captureDelivered(ledger, id),
  });
  const isUnreachable = refusals.some(({ kind }) => kind === "unreachable");
  const nothing = { snapshots: [], held: [] };
  // A snapshot that cannot go must not hide what happened to the offline work.
  function collect(error: unknown): typeof nothing {
    if (!isKind(error, "stop")) throw error;
    refusals.push(error);
    return nothing;
  }
  const sent = isUnreachable ? nothing : await sendSnapshots(ledger, { allow: snapshots.allow }).catch(collect);
  const report = { ...synced, ...sent };
  return { report, failure: combineErrors(refusals.concat(heldSnapshotsError(sent.held, {}) ?? []), report) };
}
