import { type Draft, makeEntry } from "../ledger/draft.ts";
import { BatonError } from "../system/error.ts";
import { refusal } from "./authority.ts";
import { type Act, BASELINE_TYPE, type EventOf, type RelayEvent, readRelayEvent, subjectOf } from "./events.ts";
import { judge } from "./replay.ts";
import type { View } from "./view.ts";

/** Makes and signs the event for an act, and refuses one that would not count. It is in no ledger yet. */
export async function makeEvent<A extends Act>(
  view: View,
  actor: string,
  act: A & Pick<Draft, "sign">,
): Promise<EventOf<A["type"]>> {
  const draft = {
    type: act.type,
    subject: subjectOf(view.id),
    actor,
    // A reader may never get a baseline, so nothing follows one.
    seen: view.entries.filter(({ type }) => type !== BASELINE_TYPE),
    sign: act.sign,
    ...splitPayload(act),
  };
  const { event, problem } = readRelayEvent(await makeEntry(view.ledger.context, draft));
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
function splitPayload({ type, payload }: Act): { payload: object; verbatim: object } {
  if (type === "relay.assign") return { payload: {}, verbatim: payload };
  if (type !== "relay.note") return { payload, verbatim: {} };
  const { expect, checks, setup, ...rest } = payload;
  return { payload: rest, verbatim: { expect, checks, setup } };
}

function isOfType<Type extends Act["type"]>(event: RelayEvent, type: Type): event is EventOf<Type> {
  return event.type === type;
}
