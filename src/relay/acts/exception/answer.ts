// Granting or denying an exception, and the guards that keep an agent from doing so in the owner's name.

import { workingTrees } from "#git";
import { defaultActor, enrolledKeys, givenActor, shortActor, signingKey } from "#identity";
import { fetchLedger, findEvent, type Ledger, shortEventId, tryRefresh, withRemoteLock } from "#ledger";
import { liftsLimit, parseRelayEvent, RELAY_STREAM, type RelayEventOf, requireTurn, trustFor } from "#relay/rules";
import {
  holdsClaim,
  openRelay,
  openRelays,
  type PostResult,
  post,
  requireOwnerPresent,
  requireTextsFit,
  type SyncedRelay,
  send,
} from "#relay/store";
import { BatonError, hasCode, shellWord, stop } from "#system";

export interface AnswerOptions {
  type: "relay.grant" | "relay.deny";
  why: string | undefined;
  /** Undefined where there is no terminal to ask at. */
  confirm(question: string): Promise<boolean | undefined>;
}

export interface AnswerResult extends PostResult {
  request: string;
  allow: string;
  signed: boolean;
}

export async function answerRequest(ledger: Ledger, prefix: string, options: AnswerOptions): Promise<AnswerResult> {
  requireTextsFit({ "--why": options.why });
  const { type, why } = options;
  const request = await findRequest(ledger, prefix);
  const synced = await openRelay(ledger, RELAY_STREAM.nameIn(request.subject), { allowStale: true });
  const { relay } = synced;
  const actor = givenActor(ledger.context) ?? defaultActor(ledger.repository);
  requireTurn(relay, type, actor);
  const { allow } = request.payload;
  const signed = requireOwnersKey(synced, { lifts: type === "relay.grant" && liftsLimit(allow) });
  const answered = { request: shortEventId(request.id), allow, signed };
  const earlier = relay.exceptions.find((each) => each.request.id === request.id);
  if (earlier?.answer?.type === type && earlier.signed === signed)
    return { ...(await send(synced, earlier.answer)), ...answered };
  const verb = type === "relay.grant" ? "grant" : "deny";
  const owner = relay.contract.owner;
  const sign = await requireOwnerPresent(ledger.context, {
    owner,
    claimHere: [ledger.repository, ...workingTrees(ledger.repository)].some((tree) => holdsClaim(tree, relay))
      ? relay.id
      : undefined,
    question: `${shortActor(request.actor)} asks for ${allow} on ${relay.id}: "${request.payload.why}". As ${shortActor(owner)}, ${verb} it?`,
    command: `baton exception ${verb} ${shortEventId(request.id)}`,
    confirm: options.confirm,
  });
  const payload = { assignment: relay.assignment.id, request: request.id, allow, why };
  return { ...(await post(synced, { actor, type, payload, sign })), ...answered };
}

async function findRequest(ledger: Ledger, prefix: string): Promise<RelayEventOf<"relay.request">> {
  const { stale } = await tryRefresh(ledger, () => withRemoteLock(ledger, fetchLedger));
  const stored = await findEvent(ledger, prefix).catch(async (error: unknown) => {
    if (stale !== undefined || !hasCode(error, "NOT_FOUND")) throw stale ?? error;
    // The request may be on a relay's thread, and not yet in the ledger.
    await openRelays(ledger);
    return findEvent(ledger, prefix);
  });
  const { event } = parseRelayEvent(stored);
  if (event?.type === "relay.request") return event;
  throw new BatonError("NOT_FOUND", `${prefix} is a ${stored.type} event, and no request for an exception`, {
    hint: "`baton status` shows the requests that wait",
  });
}

/** Returns whether the answer will be signed with an enrolled key. Throws if it has to be and will not. */
function requireOwnersKey({ ledger: { context }, relay, trusts }: SyncedRelay, { lifts }: { lifts: boolean }): boolean {
  const { owner, trust_branch } = relay.contract;
  const trust = trustFor(trusts, relay.contract);
  const enrolled = enrolledKeys(trust, owner);
  const key = signingKey(context, owner);
  const usable = key !== undefined && enrolled.includes(key.did);
  if (usable && context.settings.signing) return true;
  if (!lifts && enrolled.length === 0) return false;
  const as = `--as ${shellWord(shortActor(owner))}`;
  const again = "and then give this answer again";
  const follow = (command: string): string => `run \`${command}\` and do what it says, ${again}`;
  const message = `this answer needs an enrolled key of the owner, ${shortActor(owner)}`;
  const refusal = (problem: string, hint: string): BatonError =>
    stop("NOT_SIGNED", `${message}, and ${problem}`, { hint });
  if (trust_branch === undefined) {
    const hint = "once the attempt has ended, assign it again with --trust-branch";
    throw refusal("this assignment names no trust branch, so no key counts", hint);
  }
  if (usable) throw refusal("signing is turned off", `unset BATON_SIGNING and SHORE_SIGNING, ${again}`);
  if (key === undefined) throw refusal("this machine has none", follow(`baton key init ${as}`));
  if (trust.signers.revoked?.[key.did])
    throw refusal(`${key.did} was revoked`, follow(`baton key init --replace ${as}`));
  const enrol = `baton key enroll ${as} --trust-branch ${shellWord(trust_branch)}`;
  throw refusal(`${key.did} is not enrolled on ${trust_branch}`, follow(enrol));
}
