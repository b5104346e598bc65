// Ending a claim or an assignment without a verdict.

import { type Committed, filesOfBean, readCommitted } from "../beans/committed.ts";
import { givenActor } from "../identity/actor.ts";
import { shortActor } from "../identity/actor-id.ts";
import { madeBefore } from "../ledger/draft.ts";
import { type Ledger, worksOffline } from "../ledger/ledger.ts";
import { stop } from "../system/error.ts";
import { makeEvent } from "./act.ts";
import { currentActor, presumedExecutor } from "./acting.ts";
import { requireTurn } from "./authority.ts";
import { HANDOFF_TAG } from "./contract/terms.ts";
import type { Act, RelayEvent } from "./events.ts";
import { holdsClaim } from "./holding.ts";
import { lineOf } from "./lines.ts";
import { keepForSync } from "./offline/keep.ts";
import { type Opened, openRelay, openToWork } from "./open.ts";
import { post, resend } from "./post.ts";
import type { Publication } from "./publish.ts";
import { withoutHolderNote } from "./record.ts";
import { counted } from "./replay.ts";
import { republish, revise, withoutReadyTag } from "./revise.ts";
import type { State } from "./state.ts";

export interface Ended {
  id: string;
  state: State;
  line: string;
  /** False where no branch has the bean, so that the event stands alone, and offline. */
  published: boolean;
}

export async function release(
  ledger: Ledger,
  input: string,
  given: { why: string; branch: string | undefined },
): Promise<Ended> {
  const opened = await openToWork(ledger, input, { branch: given.branch });
  const { id, relay } = opened;
  const earlier = madeBefore(ledger.context, counted(opened), "relay.release");
  if (earlier)
    return { id, state: "assigned", line: lineOf(id, earlier), published: (await resend(opened, earlier)).delivered };
  // Elsewhere, presuming the executor would let a coordinator end a live claim by a slip.
  if (relay.claim !== undefined && !holdsClaim(ledger.repository, relay) && givenActor(ledger.context) === undefined) {
    const holder = shortActor(relay.claim.actor);
    throw stop("NOT_HOLDER", `${id} is claimed by ${holder} in another working tree`, {
      hint: `if you are ${holder} and that checkout is lost, say so with --as ${holder}`,
    });
  }
  const actor = presumedExecutor(opened);
  const payload = { assignment: relay.assignment.id, claim: relay.claim?.payload.claim, why: given.why };
  const act = { type: "relay.release", payload } as const;
  if (!worksOffline(ledger)) return { id, state: "assigned", ...(await end(opened, actor, act)) };
  ledger.context.progress.say("The bean is given back when `baton sync` delivers this.");
  return { id, state: "assigned", line: lineOf(id, await keepForSync(opened, actor, act)), published: false };
}

export async function cancel(
  ledger: Ledger,
  input: string,
  given: { why: string | undefined; branch: string | undefined },
): Promise<Ended> {
  const opened = await openRelay(ledger, input, { branch: given.branch });
  const { id, relay } = opened;
  const payload = { assignment: relay.assignment.id, why: given.why };
  return {
    id,
    state: "cancelled",
    ...(await end(opened, await currentActor(ledger, relay), { type: "relay.cancel", payload })),
  };
}

async function end(opened: Opened, actor: string, act: Act): Promise<Pick<Ended, "line" | "published">> {
  const { ledger, id, relay } = opened;
  requireTurn(relay, act.type, actor);
  const line = await republish(opened, async (current) => {
    const bean = await endableBean(current);
    if (bean === undefined) return { result: undefined };
    const event = await makeEvent(current, actor, act);
    return { publication: endingPublication(current, bean, event), result: lineOf(id, event) };
  });
  if (line !== undefined) return { line, published: true };
  ledger.context.progress.say(`No branch has ${id} any more, so only the ledger records this.`);
  return { line: (await post(opened, actor, act)).line, published: false };
}

export async function endableBean({ ledger, id, relay, tip }: Opened): Promise<Committed | undefined> {
  const { store, path } = relay.assignment.payload;
  const files = tip === undefined ? [] : await filesOfBean(ledger.repository, tip, { id, store });
  // A duplicate is often the very reason for giving up, so it does not stand in the way.
  const file = files.length === 1 ? files[0] : files.find((each) => each.path === path);
  return file && tip ? readCommitted(ledger.repository, file, { id, store, commit: tip }) : undefined;
}

export function endingPublication(current: Opened, bean: Committed, event: RelayEvent): Publication {
  const isCancel = event.type === "relay.cancel";
  const tags = withoutReadyTag(bean).filter((tag) => !isCancel || tag !== HANDOFF_TAG);
  const subject = `${isCancel ? "Cancel" : "Release"} ${current.id}`;
  return revise(current, bean, { subject, event, fields: { status: "todo", tags }, body: withoutHolderNote });
}
