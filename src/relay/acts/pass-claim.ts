// Passing a claim on with a handoff. The holder's line announces the handoff, and the successor's claim names it.
import { committer } from "#git";
import { givenActor } from "#identity";
import type { Ledger } from "#ledger";
import { requireTakeover, requireTurn } from "#relay/rules";
import {
  holderName,
  holdsClaim,
  loadRelay,
  mayWorkHere,
  openRelay,
  presumedExecutor,
  recordEvent,
  unalteredBean,
  withBranch,
  withJournal,
} from "#relay/store";
import { isKind, truncate } from "#system";
import { requireCheckout } from "./checkout.ts";
import { type ClaimOptions, type ClaimResult, claim, claimHeldHere, takeOver } from "./claim.ts";
import { requireUnblocked } from "./start-branch.ts";

const MAX_TASK_LENGTH = 500;

/** Lets a successor take over from this handoff. Call it only for one that the holder asked for, never for an automatic save. */
export async function offerClaim(ledger: Ledger, id: string, handoff: { id: string; task: string }): Promise<boolean> {
  const text = `Handed off: ${truncate(handoff.task, MAX_TASK_LENGTH)}`;
  // A delivery carries the line but not the handoff, so no successor could take over from that.
  if (mayWorkHere(ledger.repository, id)) return recordAsHolder(ledger, id, { text }).then(() => false);
  return recordAsHolder(ledger, id, { text, handoff: handoff.id });
}

/** A holder that goes on from its own handoff must not lose the claim to it. Returns whether there was an offer. */
export async function withdrawOffer(ledger: Ledger, id: string): Promise<boolean> {
  const { relay } = withJournal(await loadRelay(ledger, id));
  return relay?.handoff !== undefined && recordAsHolder(ledger, id, { text: "Resumed its own handoff" });
}

/** Records a line of progress without the network, if this working tree holds the claim. Returns whether it did. */
async function recordAsHolder(ledger: Ledger, id: string, line: { text: string; handoff?: string }): Promise<boolean> {
  const local = withJournal(await loadRelay(ledger, id));
  const { relay } = local;
  if (relay?.claim === undefined || !holdsClaim(ledger.repository, relay)) return false;
  const { actor, payload: held } = relay.claim;
  if ((givenActor(ledger.context) ?? actor) !== actor) return false;
  const synced = await withBranch(local, { branch: relay.assignment.payload.branch, stale: undefined });
  const payload = { ...line, assignment: relay.assignment.id, claim: held.claim };
  try {
    await recordEvent(synced, { actor, type: "relay.progress", payload });
    return true;
  } catch (error) {
    if (!isKind(error, "stop")) throw error;
    ledger.context.progress.warn(`the channel of ${id} was not told: ${error.message}`);
    return false;
  }
}

export interface PreparedClaim {
  actor: string;
  /** Call this once the handoff's work is checked out. */
  take(): Promise<ClaimResult>;
}

/** Stops, before any file is touched, if the bean could not be claimed from this handoff. A free bean is claimed as usual. */
export async function prepareClaim(
  ledger: Ledger,
  id: string,
  { handoff, ...options }: Omit<ClaimOptions, "branch"> & { handoff: string },
): Promise<PreparedClaim> {
  const { context } = ledger;
  const synced = await openRelay(ledger, id);
  const { relay } = synced;
  const actor = presumedExecutor(synced);
  const claimAsUsual = { actor, take: () => claim(context, id, { ...options, branch: undefined }) };
  if (claimHeldHere(synced, actor) !== undefined) return claimAsUsual;
  requireCheckout(synced);
  if (relay.claim === undefined) {
    requireTurn(relay, "relay.claim", actor);
    await requireUnblocked(synced);
    return claimAsUsual;
  }
  requireTakeover(relay, actor, handoff);
  await unalteredBean(synced);
  const holder = holderName(relay.claim.actor, relay.claim.payload.committer);
  async function take(): Promise<ClaimResult> {
    const result = await takeOver(synced, { ...options, handoff, actor });
    context.progress.say(
      `The claim on ${id} has passed from ${holder} to you, ${holderName(actor, committer(ledger.repository).email)}.`,
    );
    return result;
  }
  return { actor, take };
}
