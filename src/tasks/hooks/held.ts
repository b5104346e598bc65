// The claims that a working tree holds, as its hooks see them.
import { currentSharedBranch } from "#git";
import type { Ledger } from "#ledger";
import { lastTurningPoint, type Relay, type RelayEvent } from "#relay/rules";
import { claimedIds, holdsClaim, isProvisional, type LocalRelay, loadRelay, withJournal } from "#relay/store";

export interface HeldClaim extends LocalRelay {
  relay: Relay;
  turningPoint: RelayEvent;
  /** Whether the files here are this bean's work, and not that of another claim. */
  ownsFiles: boolean;
}

/** Offline work and work under `claim --here` count, since their events are in the journal. */
export async function loadHeldClaims(ledger: Ledger): Promise<HeldClaim[]> {
  const held = [];
  for (const id of claimedIds(ledger.repository)) {
    const local = withJournal(await loadRelay(ledger, id));
    const { relay } = local;
    const turningPoint = lastTurningPoint(local);
    if (relay && turningPoint && holdsClaim(ledger.repository, relay)) held.push({ ...local, relay, turningPoint });
  }
  if (held.length === 0) return [];
  const branch = await currentSharedBranch(ledger.repository);
  const isAtWork = ({ relay }: { relay: Relay }): boolean => relay.state === "claimed";
  // A claim that is not yet delivered may have been made on a branch of the platform's choosing.
  const onBranch = held.filter((claim) => claim.relay.assignment.payload.branch === branch || isProvisional(claim));
  const owners = [onBranch.filter(isAtWork), onBranch, held.filter(isAtWork)].find((some) => some.length > 0) ?? [];
  return held.map((claim) => ({ ...claim, ownsFiles: owners.includes(claim) }));
}
