// Who is acting when no `--as` or variable says. An executor often runs under the owner's git identity, in a shell that
// forgets its variables, so a working tree that holds a claim acts as that claim's holder.
import type { GitLocation } from "#git";
import { workingTrees } from "#git";
import { defaultActor, givenActor, shortActor } from "#identity";
import { type Ledger, wasMadeHere } from "#ledger";
import { ANY } from "#relay/contract";
import { type Relay, type RelayEventType, requireTurn } from "#relay/rules";
import { shellWord, stop } from "#system";
import { hasLostClaimHere, LOST_CLAIM_HINT } from "./delivery/here.ts";
import { claimedIds, forgetHolding, holdsClaim } from "./holding.ts";
import { withJournal } from "./journal.ts";
import { loadRelay } from "./load.ts";
import type { SyncedRelay } from "./open.ts";

export const DEFAULT_EXECUTOR = "actor:agent:executor";

/** Every executor without a name is the same actor, so its git address tells them apart. */
export function holderName(actor: string, email: string | undefined): string {
  return actor === DEFAULT_EXECUTOR && email ? `${shortActor(actor)} <${email}>` : shortActor(actor);
}

/** The relays whose live claims a working tree holds, as far as this clone knows. By default it is this one. */
export async function heldRelays(ledger: Ledger, tree: GitLocation = ledger.repository): Promise<Relay[]> {
  const held = [];
  for (const id of claimedIds(tree)) {
    const { relay } = withJournal(await loadRelay(ledger, id));
    if (relay === undefined) continue;
    if (holdsClaim(tree, relay)) held.push(relay);
    else if (tree === ledger.repository && relay.claim === undefined && relay.state !== "assigned")
      forgetHolding(tree, id);
  }
  return held;
}

/** If this working tree holds several claims, the claim on `relay` decides. */
export async function currentActor(ledger: Ledger, relay?: Relay): Promise<string> {
  const given = givenActor(ledger.context);
  if (given !== undefined) return given;
  const [held] = relay !== undefined && holdsClaim(ledger.repository, relay) ? [relay] : await heldRelays(ledger);
  return held?.claim?.actor ?? defaultActor(ledger.repository);
}

/** The current actor, provided that it may write an event of this type now. */
export async function requireActor({ ledger, relay }: SyncedRelay, type: RelayEventType): Promise<string> {
  const actor = await currentActor(ledger, relay);
  requireTurn(relay, type, actor);
  return actor;
}

/**
 * The executor's name, also before the claim: the given actor, else the holder, else the one that the contract names.
 */
export function presumedExecutor({ ledger, relay }: SyncedRelay): string {
  const given = givenActor(ledger.context);
  if (given !== undefined) return given;
  if (relay.claim !== undefined && holdsClaim(ledger.repository, relay)) return relay.claim.actor;
  return relay.contract.executor === ANY ? DEFAULT_EXECUTOR : relay.contract.executor;
}

/** The holder and its claim's id, for a command that only the working tree that holds the claim may run. */
export function requireHolder(synced: SyncedRelay, type: RelayEventType): { actor: string; claim: string } {
  const { ledger, relay } = synced;
  const actor = presumedExecutor(synced);
  if (relay.claim !== undefined && !holdsClaim(ledger.repository, relay)) {
    throw stop("NOT_HOLDER", `${relay.id} is claimed by ${shortActor(relay.claim.actor)} in another working tree`, {
      hint: otherTreeHint(synced),
      facts: { holder: relay.claim.actor },
    });
  }
  requireTurn(relay, type, actor);
  return { actor, claim: relay.claim?.payload.claim ?? "" };
}

/** What to do when the claim was made in another working tree, which may since have been removed. */
export function otherTreeHint(synced: SyncedRelay): string {
  const {
    ledger: { repository },
    id,
    relay,
  } = synced;
  if (hasLostClaimHere(synced)) return LOST_CLAIM_HINT;
  if (relay.handoff !== undefined)
    return `its holder has left a handoff, and \`baton resume ${id} --claim\` takes the claim over`;
  const holder = workingTrees(repository).find((tree) => holdsClaim(tree, relay));
  if (holder !== undefined) return `leave the work to the working tree that holds the claim, ${holder.top}`;
  const release = `baton release ${id} --as ${shellWord(shortActor(relay.claim?.actor ?? ""))} --why "its checkout is gone"`;
  return `leave the work to the checkout that made the claim. Only if you made it and that checkout is gone, run \`${release}\`, and claim again`;
}

/**
 * The executor, if it reported from this working tree that it could not claim. `wait` and requests then use its name.
 */
export function stoppedExecutor({ ledger, relay, history }: SyncedRelay): string | undefined {
  if (givenActor(ledger.context) !== undefined || relay.state !== "assigned") return undefined;
  return history.findLast(
    ({ event }) =>
      event.type === "relay.report" &&
      event.payload.assignment === relay.assignment.id &&
      wasMadeHere(ledger.repository, event.id),
  )?.event.actor;
}
