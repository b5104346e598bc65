// Sending what a review command has recorded.

import { heldSnapshotsError, type Ledger, localSnapshots, pushLedger, sendSnapshots, withRemoteLock } from "#ledger";
import { loadCatalogue } from "#review";
import { type BatonError, keepOwnError } from "#system";

/** Sends the ledger and the revisions' snapshots, and leaves those of handoffs and runs. Returns why not all of it went. */
export function sendReviews(ledger: Ledger): Promise<BatonError | undefined> {
  return send(ledger).catch(keepOwnError);
}

async function send(ledger: Ledger): Promise<BatonError | undefined> {
  await withRemoteLock(ledger, pushLedger);
  const captures = (await loadCatalogue(ledger)).flatMap((revision) => revision.captures);
  const captured = new Set(captures.map(({ payload }) => payload.snapshot));
  const only = (await localSnapshots(ledger)).filter((snapshot) => captured.has(snapshot));
  return heldSnapshotsError((await sendSnapshots(ledger, { allow: [], only })).held, {});
}
