import { findStoreInRepository, isClosed, openStore } from "#beans";
import {
  currentHandoffs,
  type DriftOptions,
  type Handoff,
  handoffOfBean,
  handoffOfPlace,
  loadHandoffs,
  type ResumeResult,
  resumeHandoff,
} from "#handoff";
import { shortActor } from "#identity";
import { fetchIfReachable, type Ledger, openLedger, pushIfReachable } from "#ledger";
import { type ClaimOptions, type ClaimResult, prepareClaim, withdrawOffer } from "#relay/acts";
import { takeoverObjection } from "#relay/rules";
import { findRelay, holdsClaim } from "#relay/store";
import { type Context, stop } from "#system";
import { currentActor } from "../actor.ts";
import { findBeanAnywhere } from "../store/find-bean.ts";
import { loadUnfinished } from "../unfinished/work.ts";
import { describeBean, describeClaim } from "./bean.ts";
import { resumeSavedWork } from "./resume-saved.ts";

export interface ResumeTaskOptions {
  reopen: boolean;
  abandon: boolean;
  reanchor: string | undefined;
  /** Set if the bean's claim is to be taken too. */
  claim: Omit<ClaimOptions, "branch"> | undefined;
}

export interface ResumedTask extends ResumeResult {
  claim?: Pick<ClaimResult, "actor" | "claim" | "already" | "branch" | "line" | "inputs">;
}

/** `resume`, with what the handoff's own code cannot know: the actor, and the bean's relay. */
export async function resumeTask(
  context: Context,
  input: string | undefined,
  { reopen, abandon, reanchor, claim: toClaim }: ResumeTaskOptions,
): Promise<ResumedTask> {
  const ledger = await openLedger(context);
  const isPlain = !reopen && reanchor === undefined && toClaim === undefined;
  const saved = isPlain ? await resumeSavedWork(ledger, input, { abandon }) : undefined;
  if (saved !== undefined) {
    if ((await withdrawOffer(ledger, saved.bean)) && (await fetchIfReachable(ledger))) await pushIfReachable(ledger);
    return saved;
  }
  const bean = reanchor === undefined ? undefined : await findBeanAnywhere(context, reanchor);
  const claim = bean && (await relayState(ledger, bean.id))?.claim;
  if (bean && (isClosed(bean.document.fields.status) || claim?.own === false)) {
    const state = claim ? "held by someone else" : bean.document.fields.status;
    const hint = "name an open bean, or make one with `baton create`";
    throw stop("DRIFT", `${bean.id} is ${state}, so the handoff cannot move there`, { hint });
  }
  const store = bean && ((await findStoreInRepository(context, bean.id)) ?? openStore(context));
  const online = await fetchIfReachable(ledger);
  const handoff =
    input === undefined
      ? await handoffOfPlace(ledger, await resumable(ledger, { withClosed: reopen || abandon || bean !== undefined }))
      : await handoffOfBean(ledger, input);
  const prepared = toClaim && (await prepareClaim(ledger, handoff.bean, { ...toClaim, handoff: handoff.message.id }));
  const resumed = await resumeHandoff(ledger, handoff, {
    online,
    willFollow: prepared !== undefined,
    actor: prepared?.actor ?? (await currentActor(ledger)),
    reopen,
    abandon,
    reanchor: bean && store && { id: bean.id, assumed: (await describeBean(ledger, store, bean)).assumed },
    relayOf: (id) => relayState(ledger, id),
  });
  const taken = await prepared?.take();
  if ((await withdrawOffer(ledger, handoff.bean)) && online) await pushIfReachable(ledger);
  if (taken === undefined) {
    if (!abandon && reanchor === undefined) await warnOfClaim(ledger, handoff);
    return resumed;
  }
  const { actor, claim: token, already, branch, line, inputs } = taken;
  return { ...resumed, claim: { actor, claim: token, already, branch, line, inputs } };
}

/** Handoffs on closed beans pile up, so they count only for the flags that are about them, or where no other is left. */
async function resumable(ledger: Ledger, { withClosed }: { withClosed: boolean }): Promise<Handoff[]> {
  const all = currentHandoffs(await loadHandoffs(ledger));
  if (withClosed || all.length < 2) return all;
  const waiting = new Set((await loadUnfinished(ledger)).map(({ id }) => id));
  const open = all.filter(({ message }) => waiting.has(message.id));
  return open.length > 0 ? open : all;
}

async function warnOfClaim(ledger: Ledger, { bean, message }: Handoff): Promise<void> {
  const relay = (await findRelay(ledger, bean))?.relay;
  if (relay?.claim === undefined || relay.state !== "claimed" || holdsClaim(ledger.repository, relay)) return;
  const remedy = takeoverObjection(relay, message.id)?.hint ?? `\`baton resume ${bean} --claim\` takes it over`;
  ledger.context.progress.warn(`the claim on ${bean} is still held by ${shortActor(relay.claim.actor)}; ${remedy}`);
}

async function relayState(ledger: Ledger, bean: string): Promise<DriftOptions["relay"]> {
  const relay = (await findRelay(ledger, bean))?.relay;
  return relay && { closed: relay.state === "closed", claim: describeClaim(ledger, relay) };
}
