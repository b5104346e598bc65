// Publishing a tombstone, together with the removal that it describes.

import { gitErrorLines, listRemote, shortId, startPushRetry } from "#git";
import { BatonError, hasCode } from "#system";
import { createEvent, type NewEvent } from "../create.ts";
import type { StoredEvent } from "../event.ts";
import { ledgerTip, remoteLedgerTip } from "../ledger.ts";
import { snapshotRef } from "../snapshot/snapshot.ts";
import { fetchLedger, type RemoteLock } from "../sync/exchange.ts";
import { mergeLedger } from "../sync/merge.ts";
import { pushLedger } from "../sync/push.ts";
import { commitEvents, importEvents, withLocalLock } from "../write.ts";
import { purgedPaths, purgedSnapshots, tombstoneProblem } from "./load.ts";
import { deleteSnapshots, dropPurgedSnapshots, replaceRemoteLedger } from "./remote.ts";
import { writeCleanCommit } from "./rewrite.ts";
import { type EventTombstone, parseTombstone, SNAPSHOTS_NAME, type Tombstone, tombstoneSubject } from "./tombstone.ts";

export type PurgeSigner = Pick<NewEvent, "actor" | "sign"> & { why: string };

/** Nothing changes, here or there, unless the remote accepts the rewritten ledger. Returns the tombstone. */
export async function purgeEvent(
  lock: RemoteLock,
  copy: Omit<EventTombstone["payload"], "why">,
  { why, ...signer }: PurgeSigner,
): Promise<StoredEvent> {
  const { ledger } = lock;
  const { remote, context } = ledger;
  const body = { type: "purge.event", payload: { why }, verbatim: copy, ...signer };
  const tombstone = await signTombstone(lock, copy.event.subject, body);
  const retry = startPushRetry(context, `a force push to ${ledger.ref}`);
  for (;;) {
    const [ours, before] = await Promise.all([ledgerTip(ledger), remoteLedgerTip(ledger)]);
    const from = await commitEvents(ledger, ours, [tombstone]);
    const [removed = []] = await purgedPaths(ledger, [from]);
    const clean = await writeCleanCommit(ledger, { from, added: [], removed, parents: [] });
    const result = remote && (await replaceRemoteLedger(ledger, remote, { from: before, to: clean }));
    if (result === undefined || result.exitCode === 0) {
      await withLocalLock(ledger, (local) => mergeLedger(local, clean));
      return tombstone;
    }
    await retry.pause();
    await fetchLedger(lock);
    try {
      retry.recordRejection(result, { before: [before], after: [await remoteLedgerTip(ledger)] });
    } catch (error) {
      const hint = `nothing was purged. Ask the remote's administrator to allow a force push to ${ledger.ref}, and run the command again. Rotate the secret now`;
      throw hasCode(error, "PUSH_REFUSED") ? error.with({ hint }) : error;
    }
  }
}

/** The tombstone is recorded only once the remote has no ref of the snapshot. Returns the tombstone. */
export async function purgeSnapshot(
  lock: RemoteLock,
  snapshot: string,
  { why, ...signer }: PurgeSigner,
): Promise<StoredEvent> {
  const { ledger } = lock;
  const { repository, remote } = ledger;
  const body = { type: "purge.snapshot", payload: { why }, verbatim: { snapshot }, ...signer };
  const tombstone = (await purgedSnapshots(ledger)).get(snapshot) ?? (await signTombstone(lock, SNAPSHOTS_NAME, body));
  const ref = snapshotRef(ledger, snapshot);
  const isOnRemote = remote && (await listRemote(repository, remote, [ref])).refs.has(ref);
  const deletion = isOnRemote ? await deleteSnapshots(ledger, remote, [snapshot]) : undefined;
  if (deletion && deletion.exitCode !== 0) {
    throw new BatonError("PUSH_REFUSED", `the remote refused to delete the snapshot ${shortId(snapshot)}`, {
      kind: "unreachable",
      details: gitErrorLines(deletion),
      hint: `nothing was purged. Ask the remote's administrator to allow deleting ${ref}, and run the command again. Rotate the secret now`,
    });
  }
  if (!(await purgedSnapshots(ledger)).has(snapshot)) await importEvents(ledger, [tombstone]);
  await dropPurgedSnapshots(ledger);
  await pushLedger(lock);
  return tombstone;
}

/** A failure to sign only warns elsewhere. Here it must stop the purge, since no other clone would accept it. */
async function signTombstone({ ledger }: RemoteLock, name: string, body: NewEvent): Promise<Tombstone> {
  const tombstone = parseTombstone(
    await createEvent(ledger.context, { ...body, subject: tombstoneSubject(name), seen: [] }),
  );
  const problem = tombstone ? await tombstoneProblem(ledger, [await ledgerTip(ledger)], tombstone) : "it is malformed";
  if (tombstone && problem === undefined) return tombstone;
  throw new BatonError("NOT_SIGNED", `nothing was purged, because the tombstone would not count: ${problem}`, {
    kind: "stop",
    hint: "`baton doctor` shows whether your key is enrolled and can sign",
  });
}
