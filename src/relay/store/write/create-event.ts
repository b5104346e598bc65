import { createEvent, type NewEvent } from "../../../ledger/create.ts";
import { BatonError } from "../../../system/error.ts";
import { refusal } from "../../rules/authority.ts";
import {
  BASELINE_TYPE,
  type RelayEvent,
  type RelayEventBody,
  type RelayEventOf,
  readRelayEvent,
  subjectOf,
} from "../../rules/events.ts";
import { judge } from "../../rules/replay.ts";
import type { LocalRelay } from "../load.ts";

/** Makes and signs the event for an act, and refuses one that would not count. It is in no ledger yet. */
export async function createRelayEvent<A extends RelayEventBody>(
  view: LocalRelay,
  actor: string,
  act: A & Pick<NewEvent, "sign">,
): Promise<RelayEventOf<A["type"]>> {
  const draft = {
    type: act.type,
    subject: subjectOf(view.id),
    actor,
    // A reader may never get a baseline, so nothing follows one.
    seen: view.entries.filter(({ type }) => type !== BASELINE_TYPE),
    sign: act.sign,
    ...splitPayload(act),
  };
  const { event, problem } = readRelayEvent(await createEvent(view.ledger.context, draft));
  if (event === undefined || !isOfType<A["type"]>(event, act.type)) {
    throw new BatonError("INVALID_EVENT", `cannot record ${act.type} for ${view.id}: ${problem}`, {
      hint: "correct that value, and run the command again",
    });
  }
  const { objection } = judge(view.relay, event, { trusts: view.trusts, writing: true });
  if (objection !== undefined) throw refusal(objection, { holder: view.relay?.claim?.actor ?? null });
  return event;
}

/** A contract is never redacted, and an amendment is part of one. */
function splitPayload({ type, payload }: RelayEventBody): { payload: object; verbatim: object } {
  if (type === "relay.assign") return { payload: {}, verbatim: payload };
  if (type !== "relay.note") return { payload, verbatim: {} };
  const { expect, checks, setup, ...rest } = payload;
  return { payload: rest, verbatim: { expect, checks, setup } };
}

function isOfType<Type extends RelayEventBody["type"]>(event: RelayEvent, type: Type): event is RelayEventOf<Type> {
  return event.type === type;
}
