import { revokeKey, SIGNERS_PATH, shortActor, verifiedSigners } from "#identity";
import { currentTrust, type Ledger, readAll, type StoredEvent, shortEventId } from "#ledger";
import { BatonError, batonCommand, findByPrefix } from "#system";
import { trustCommitCommands } from "./branch.ts";

export interface RevokeOptions {
  /** Starts of event ids: the only events that stay valid, or the ones that do not. */
  keep: readonly string[];
  drop: readonly string[];
  keepNone: boolean;
  trustBranch: string | undefined;
}

/** Stages a key's revocation. `events` are those that it signed and that stay valid. */
export async function stageRevocation(ledger: Ledger, did: string, options: RevokeOptions) {
  const { branch, trust } = await currentTrust(ledger, options.trustBranch);
  const signed = (await readAll(ledger)).filter((event) => verifiedSigners(event).includes(did));
  const hint = "without --keep and --drop, the command lists the events that the key signed";
  const find = (prefix: string): StoredEvent =>
    findByPrefix(signed, prefix, { noun: "signed event", hint, code: "NOT_FOUND" });
  const named = options.keep.map(find);
  const dropped = options.drop.map(find);
  const keptBefore = trust.signers.revoked?.[did]?.keep;
  // Revoking again must not make valid what the key has signed since the first time.
  const valid = signed.filter((event) => (keptBefore?.includes(event.id) ?? true) && !dropped.includes(event));
  const events = options.keepNone ? [] : named.length > 0 ? named : valid;
  const keep = events.map(({ id }) => id).sort();
  if (Bun.deepEquals(keptBefore, keep)) {
    throw new BatonError("KEY_REVOKED", `${did} is already revoked on ${branch}`, {
      hint: "to void one of the events that it keeps, add --drop EVENT",
    });
  }
  const actors = await revokeKey(ledger.repository, { did, keep });
  const drops = signed.flatMap(({ id }) => (keep.includes(id) ? [] : ["--drop", shortEventId(id)]));
  const commands = await trustCommitCommands(ledger, branch, {
    path: SIGNERS_PATH,
    subject: `Revoke a key of ${actors.map(shortActor).join(", ")}`,
    restage: batonCommand("key", "revoke", did, ...(keep.length > 0 ? drops : ["--keep-none"])),
  });
  const listed = events.map(({ id, at, type, subject }) => ({ id, at, type, subject }));
  return { did, actors, path: SIGNERS_PATH, keep, events: listed, ...commands };
}
