// Ending a claim or an assignment without a verdict.

import { type CommittedBean, filesOfBean, readCommitted } from "../../beans/committed.ts";
import { givenActor } from "../../identity/actor.ts";
import { shortActor } from "../../identity/actor-id.ts";
import { interruptedEvent } from "../../ledger/append.ts";
import { type Ledger, worksOffline } from "../../ledger/ledger.ts";
import { stop } from "../../system/error.ts";
import { HANDOFF_TAG } from "../contract/terms.ts";
import { requireTurn } from "../rules/authority.ts";
import type { RelayEvent, RelayEventBody } from "../rules/events.ts";
import { lineOf } from "../rules/lines.ts";
import { counted } from "../rules/replay.ts";
import type { RelayState } from "../rules/state.ts";
import { currentActor, presumedExecutor } from "../store/actor.ts";
import { holdsClaim } from "../store/holding.ts";
import type { SyncedRelay } from "../store/open.ts";
import { openRelay, openToWork } from "../store/open.ts";
import { withoutHolderNote } from "../store/write/bean-sections.ts";
import { createRelayEvent } from "../store/write/create-event.ts";
import { post, send } from "../store/write/post.ts";
import type { Publication } from "../store/write/publish.ts";
import { recordEvent } from "../store/write/record.ts";
import { republish, revise, withoutReadyTag } from "../store/write/revise-bean.ts";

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
  const act = { type: "relay.release", payload } as const;
  if (!worksOffline(ledger)) return { id, state: "assigned", ...(await publishEnding(synced, actor, act)) };
  ledger.context.progress.say("The bean is given back when `baton sync` delivers this.");
  const { event } = await recordEvent(synced, { ...act, actor });
  return { id, state: "assigned", line: lineOf(id, event), published: false };
}

export async function cancel(
  ledger: Ledger,
  input: string,
  given: { why: string | undefined; branch: string | undefined },
): Promise<EndResult> {
  const synced = await openRelay(ledger, input, { branch: given.branch });
  const { id, relay } = synced;
  const payload = { assignment: relay.assignment.id, why: given.why };
  return {
    id,
    state: "cancelled",
    ...(await publishEnding(synced, await currentActor(ledger, relay), { type: "relay.cancel", payload })),
  };
}

async function publishEnding(
  synced: SyncedRelay,
  actor: string,
  act: RelayEventBody,
): Promise<Pick<EndResult, "line" | "published">> {
  const { ledger, id, relay } = synced;
  requireTurn(relay, act.type, actor);
  const line = await republish(synced, async (current) => {
    const bean = await endableBean(current);
    if (bean === undefined) return { result: undefined };
    const event = await createRelayEvent(current, { ...act, actor });
    return { publication: endingPublication(current, bean, event), result: lineOf(id, event) };
  });
  if (line !== undefined) return { line, published: true };
  ledger.context.progress.say(`No branch has ${id} any more, so only the ledger records this.`);
  return { line: (await post(synced, { ...act, actor })).line, published: false };
}

export async function endableBean({ ledger, id, relay, tip }: SyncedRelay): Promise<CommittedBean | undefined> {
  const { store, path } = relay.assignment.payload;
  const files = tip === undefined ? [] : await filesOfBean(ledger.repository, tip, { id, store });
  // A duplicate id is often the reason for giving up, so it must not prevent that.
  const file = files.length === 1 ? files[0] : files.find((each) => each.path === path);
  return file && tip ? readCommitted(ledger.repository, file, { id, store, commit: tip }) : undefined;
}

export function endingPublication(current: SyncedRelay, bean: CommittedBean, event: RelayEvent): Publication {
  const isCancel = event.type === "relay.cancel";
  const tags = withoutReadyTag(bean).filter((tag) => !isCancel || tag !== HANDOFF_TAG);
  const subject = `${isCancel ? "Cancel" : "Release"} ${current.id}`;
  return revise(current, bean, { subject, event, fields: { status: "todo", tags }, body: withoutHolderNote });
}
