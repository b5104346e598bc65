// Ending a claim or an assignment without a verdict.

import type { CommittedBean } from "#beans";
import { givenActor, shortActor } from "#identity";
import { interruptedEvent, type Ledger, worksOffline } from "#ledger";
import { HANDOFF_TAG } from "#relay/contract";
import { counted, lineOf, type RelayEvent, type RelayState, requireTurn } from "#relay/rules";
import {
  createRelayEvent,
  currentActor,
  describeArrival,
  handedFiles,
  holdsClaim,
  type NewRelayEvent,
  openRelay,
  openToWork,
  type Publication,
  post,
  presumedExecutor,
  recordEvent,
  republish,
  requireTextsFit,
  reviseBean,
  type SyncedRelay,
  send,
  withoutHolderNote,
  withoutReadyTag,
  worksHere,
} from "#relay/store";
import { stop } from "#system";

export interface EndResult {
  id: string;
  state: RelayState;
  line: string;
  /** False if only the ledger has the event, because no branch has the bean, or if it waits for `baton sync`. */
  published: boolean;
}

export async function release(
  ledger: Ledger,
  input: string,
  given: { why: string; branch: string | undefined },
): Promise<EndResult> {
  requireTextsFit({ "--why": given.why });
  const synced = await openToWork(ledger, input, { branch: given.branch });
  const { id, relay } = synced;
  const earlier = interruptedEvent(ledger.context, counted(synced), "relay.release");
  if (earlier)
    return { id, state: "assigned", line: lineOf(id, earlier), published: (await send(synced, earlier)).delivered };
  // Outside the holder's working tree, `--as` is required, so that a coordinator cannot end a live claim by accident.
  if (relay.claim !== undefined && !holdsClaim(ledger.repository, relay) && givenActor(ledger.context) === undefined) {
    const holder = shortActor(relay.claim.actor);
    throw stop("NOT_HOLDER", `${id} is claimed by ${holder} in another working tree`, {
      hint: `if you are ${holder} and that checkout is lost, say so with --as ${holder}`,
    });
  }
  const actor = presumedExecutor(synced);
  const payload = { assignment: relay.assignment.id, claim: relay.claim?.payload.claim, why: given.why };
  const body = { actor, type: "relay.release", payload } as const;
  if (!worksOffline(synced.ledger)) return { id, state: "assigned", ...(await publishEnding(synced, body)) };
  ledger.context.progress.say(
    worksHere(synced) ? describeArrival(ledger, id) : "The bean is given back when `baton sync` delivers this.",
  );
  const { event } = await recordEvent(synced, body);
  return { id, state: "assigned", line: lineOf(id, event), published: false };
}

export async function cancel(
  ledger: Ledger,
  input: string,
  given: { why: string | undefined; branch: string | undefined },
): Promise<EndResult> {
  requireTextsFit({ "--why": given.why });
  const synced = await openRelay(ledger, input, { branch: given.branch });
  const { id, relay } = synced;
  const payload = { assignment: relay.assignment.id, why: given.why };
  const actor = await currentActor(ledger, relay);
  const ending = await publishEnding(synced, { actor, type: "relay.cancel", payload });
  ledger.context.progress.say(`The task is still open, and what waits for it goes on waiting. ${waysOnFromCancel(id)}`);
  return { id, state: "cancelled", ...ending };
}

export function waysOnFromCancel(id: string): string {
  return `\`baton assign ${id}\` hands it over again, and \`baton update ${id} -s scrapped\` drops it.`;
}

async function publishEnding(synced: SyncedRelay, body: NewRelayEvent): Promise<Pick<EndResult, "line" | "published">> {
  const { ledger, id, relay } = synced;
  requireTurn(relay, body.type, body.actor);
  const line = await republish(synced, async (current) => {
    const bean = await endableBean(current);
    if (bean === undefined) return { result: undefined };
    const event = await createRelayEvent(current, body);
    return { publication: endingPublication(current, bean, event), result: lineOf(id, event) };
  });
  if (line !== undefined) return { line, published: true };
  ledger.context.progress.say(`No branch has ${id} any more, so only the ledger records this.`);
  return { line: (await post(synced, body)).line, published: false };
}

export async function endableBean(synced: SyncedRelay): Promise<CommittedBean | undefined> {
  const files = await handedFiles(synced);
  // A duplicate id is often the reason for giving up, so it must not prevent that.
  const file = files.length === 1 ? files[0] : files.find(({ path }) => path === synced.relay.assignment.payload.path);
  return file?.read();
}

export function endingPublication(current: SyncedRelay, bean: CommittedBean, event: RelayEvent): Publication {
  const isCancel = event.type === "relay.cancel";
  const tags = withoutReadyTag(bean).filter((tag) => !isCancel || tag !== HANDOFF_TAG);
  const subject = `${isCancel ? "Cancel" : "Release"} ${current.id}`;
  return reviseBean(current, bean, { subject, event, fields: { status: "todo", tags }, body: withoutHolderNote });
}
