import { findStoreInRepository, isClosed, openStore } from "#beans";
import { type DriftOptions, type ResumeResult, resumeHandoff } from "#handoff";
import { type Ledger, openLedger } from "#ledger";
import { findRelay } from "#relay/store";
import { type Context, stop } from "#system";
import { currentActor } from "../actor.ts";
import { findBeanAnywhere } from "../store/find-bean.ts";
import { describeBean, describeClaim } from "./bean.ts";

/** `resume`, with what the handoff's own code cannot know: the actor, and the bean's relay. */
export async function resumeTask(
  context: Context,
  input: string | undefined,
  { reopen, abandon, reanchor }: { reopen: boolean; abandon: boolean; reanchor: string | undefined },
): Promise<ResumeResult> {
  const ledger = await openLedger(context);
  const bean = reanchor === undefined ? undefined : await findBeanAnywhere(context, reanchor);
  const claim = bean && (await relayState(ledger, bean.id))?.claim;
  if (bean && (isClosed(bean.document.fields.status) || claim?.own === false)) {
    const state = claim ? "held by someone else" : bean.document.fields.status;
    const hint = "name an open bean, or make one with `baton create`";
    throw stop("DRIFT", `${bean.id} is ${state}, so the handoff cannot move there`, { hint });
  }
  const store = bean && ((await findStoreInRepository(context, bean.id)) ?? openStore(context));
  return resumeHandoff(ledger, {
    input,
    actor: await currentActor(ledger),
    reopen,
    abandon,
    reanchor: bean && store && { id: bean.id, assumed: (await describeBean(ledger, store, bean)).assumed },
    relayOf: (id) => relayState(ledger, id),
  });
}

async function relayState(ledger: Ledger, bean: string): Promise<DriftOptions["relay"]> {
  const relay = (await findRelay(ledger, bean))?.relay;
  return relay && { closed: relay.state === "closed", claim: describeClaim(ledger, relay) };
}
