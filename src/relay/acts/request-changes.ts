// Sending work back to its executor, who keeps the claim.
import { interruptedEvent, type Ledger } from "#ledger";
import { advance, counted, lineOf, type PayloadOf, type Relay, type RelayState, requireTurn } from "#relay/rules";
import {
  createRelayEvent,
  currentActor,
  handedBean,
  linesToCarry,
  openRelay,
  republish,
  requireTextsFit,
  reviseBean,
  type SyncedRelay,
  withoutHolderNote,
  withoutReadyTag,
} from "#relay/store";
import { stop } from "#system";

export interface ChangesResult {
  id: string;
  state: RelayState;
  line: string;
}

export async function requestChanges(
  ledger: Ledger,
  input: string,
  { why, branch }: { why: string; branch: string | undefined },
): Promise<ChangesResult> {
  requireTextsFit({ "--request-changes": why });
  const synced = await openRelay(ledger, input, { branch });
  const { id, relay } = synced;
  const earlier = interruptedEvent(ledger.context, counted(synced), "relay.changes");
  if (earlier) return { id, state: relay.state, line: lineOf(id, earlier) };
  const actor = await currentActor(ledger, relay);
  requireTurn(relay, "relay.changes", actor);
  return publishChanges(synced, actor, { why });
}

export function publishChanges(
  synced: SyncedRelay,
  actor: string,
  request: Omit<PayloadOf<"relay.changes">, "assignment" | "claim">,
): Promise<ChangesResult> {
  const { id, relay } = synced;
  const payload = { assignment: relay.assignment.id, claim: relay.claim?.payload.claim ?? "", ...request };
  return republish(synced, async (current) => {
    const event = await createRelayEvent(current, { actor, type: "relay.changes", payload });
    requireSameEvidence(relay, current.relay);
    const bean = await handedBean(current);
    const { state } = advance(current.relay, event);
    const publication = reviseBean(current, bean, {
      subject: `Request changes to ${id}`,
      event,
      fields: { status: state === "claimed" ? "in-progress" : "todo", tags: withoutReadyTag(bean) },
      body: (body) => (state === "claimed" ? body : withoutHolderNote(body)),
    });
    const files = [...publication.files, ...(request.epics ?? [])];
    const carried = relay.claim?.payload.here ? linesToCarry(current) : [];
    return { publication: { ...publication, files, carried }, result: { id, state, line: lineOf(id, event) } };
  });
}

/** Stops if the executor was ready anew, or the bean got another answer, since the verifier began. */
export function requireSameEvidence(seen: Relay, current: Relay): void {
  if (current.ready?.id === seen.ready?.id && current.state === seen.state) return;
  const news = current.state === "ready-to-close" ? "has new evidence" : `is ${current.state}`;
  throw stop("AMENDED", `${seen.id} ${news} since this command began`, {
    hint: `read \`baton log ${seen.id}\`, and run the command again`,
  });
}
