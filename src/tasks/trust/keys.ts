import {
  DEFAULT_KEY,
  enrolKey,
  enrolledKeys,
  enrolments,
  keyCustody,
  localKeys,
  SIGNERS_PATH,
  shortActor,
  type Trust,
} from "#identity";
import { currentTrust, type Ledger } from "#ledger";
import { batonCommand, type Context } from "#system";
import { trustCommitCommands } from "./branch.ts";

/** The keys on this machine, and those that the trust branch enrols or revokes. */
export function listKeys(context: Context, trust: Trust) {
  const { revoked = {} } = trust.signers;
  const local = localKeys(context);
  const all = [
    ...local,
    ...enrolments(trust),
    ...Object.entries(revoked).flatMap(([did, { actors }]) => actors.map((actor) => ({ actor, did }))),
  ];
  return [...new Map(all.map((key) => [key.actor + key.did, key])).values()].map(({ actor, did }) => {
    const here = local.find((key) => key.actor === actor && key.did === did);
    const name = here ? (here.name ?? DEFAULT_KEY) : null;
    const state = { enrolled: enrolledKeys(trust, actor).includes(did), revoked: revoked[did] !== undefined };
    return {
      actor,
      did,
      ...state,
      name,
      default: name === DEFAULT_KEY,
      custody: here ? keyCustody(context, here) : null,
    };
  });
}

/** `next` is null if the key is enrolled already. */
export async function stageEnrolment(ledger: Ledger, key: { actor: string; did: string }, trustBranch?: string) {
  const { actor, did } = key;
  const path = SIGNERS_PATH;
  const { branch, trust } = await currentTrust(ledger, trustBranch);
  if (enrolledKeys(trust, actor).includes(did))
    return { ...key, path, added: false, next: null, next_if_protected: null };
  const other = enrolments(trust).find((each) => each.did === did)?.actor;
  if (other)
    ledger.context.progress.warn(`${did} is already the key of ${shortActor(other)}, who could then sign as both`);
  const added = await enrolKey(ledger.repository, key);
  const subject = `Enrol a key for ${shortActor(actor)}`;
  const restage = batonCommand("key", "enroll", "--signer", did, "--actor", shortActor(actor));
  return { ...key, path, added, ...(await trustCommitCommands(ledger, branch, { path, subject, restage })) };
}
