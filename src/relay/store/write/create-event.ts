import { type AppendOptions, markMadeHere, type NewEvent, nextEvent } from "#ledger";
import { type Contract, ROLES, requireFeatures } from "#relay/contract";
import {
  BASELINE_TYPE,
  hideFromRelease,
  judge,
  objectionError,
  RELAY_STREAM,
  type RelayEvent,
  type RelayEventBody,
  type RelayEventOf,
  setsContract,
  tellsOutcome,
} from "#relay/rules";
import { holdsClaim } from "../holding.ts";
import type { LocalRelay } from "../load.ts";
import { markReported } from "../reported.ts";

export type NewRelayEvent = RelayEventBody & Pick<NewEvent, "actor" | "sign">;

/**
 * Makes and signs an event, and refuses one that would not count. It is in no ledger yet. Without `findRepeat` the event
 * is always new: a decision shows in the relay's state, so its command looks there before it writes.
 */
export async function createRelayEvent<New extends NewRelayEvent>(
  { ledger, id, events, relay, trusts }: LocalRelay,
  body: New,
  findRepeat?: AppendOptions["findRepeat"],
): Promise<RelayEventOf<New["type"]>> {
  if (relay !== undefined) requireFeatures(id, relay.contract);
  const { event, isNew } = await nextEvent(ledger.context, RELAY_STREAM, {
    ...body,
    name: id,
    needsEnrolment: mustSign(body.type === "relay.assign" ? body.payload.contract : relay?.contract, body.actor),
    // A reader may never get a baseline, so no event may have one as a parent.
    seen: events.filter(({ type }) => type !== BASELINE_TYPE),
    verbatim: contractTermsIn(body),
    ...(findRepeat ? { findRepeat } : { isSameRequest: () => false }),
  });
  const objection = isNew ? judge(relay, event, { trusts, writing: true }).objection : undefined;
  if (objection !== undefined) throw objectionError(objection, relay);
  // `work` runs the commands of a contract that was written in this clone, even if no enrolled key signed it.
  if (setsContract(event)) markMadeHere(ledger.repository, event.id);
  if (relay !== undefined && tellsOutcome(event) && holdsClaim(ledger.repository, relay))
    await markReported(ledger.repository, relay, event);
  if (hasType<New["type"]>(event, body.type)) return event;
  throw new Error(`asked for a ${body.type} event, and got a ${event.type}`);
}

function mustSign(contract: Contract | undefined, actor: string): boolean {
  const named = ROLES.filter((role) => contract?.[role] === actor);
  const roles = named.length > 0 ? named : ["executor"];
  return roles.some((role) => contract?.require_signed.includes(role));
}

/** A contract is never redacted, and an amendment is part of one. */
function contractTermsIn({ type, payload }: RelayEventBody): object | undefined {
  if (type === "relay.note")
    return { expect: payload.expect, checks: payload.checks, setup: payload.setup, may_change: payload.may_change };
  return type === "relay.assign" ? hideFromRelease(payload) : undefined;
}

function hasType<Type extends RelayEventBody["type"]>(event: RelayEvent, type: Type): event is RelayEventOf<Type> {
  return event.type === type;
}
