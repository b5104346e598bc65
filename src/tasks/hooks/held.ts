// The claims of a working tree, and when the files of their work last changed.
import { lstatSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { currentSharedBranch, hasCommit, pathsChangedSince, type Repository } from "#git";
import type { Ledger } from "#ledger";
import { lastTurningPoint, type Relay, type RelayEvent } from "#relay/rules";
import { claimedIds, holdsClaim, isProvisional, type LocalRelay, loadRelay, withJournal } from "#relay/store";
import { unlessMissing } from "#system";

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

/** `since` is in milliseconds. */
export async function hasChangedSince(
  { ledger: { repository }, relay, ownsFiles }: HeldClaim,
  since: number,
): Promise<boolean> {
  if (!ownsFiles) return false;
  const start = relay.claim?.payload.tip ?? "";
  const paths = await pathsChangedSince(repository, (await hasCommit(repository, start)) ? start : "HEAD");
  return paths.some((path) => !isWrittenByBaton(path, relay) && changedAt(repository, path) > since);
}

function isWrittenByBaton(path: string, { id, assignment }: Relay): boolean {
  const { store } = assignment.payload;
  const isBean = store === "." ? posix.basename(path).startsWith(id) : path.startsWith(`${store}/`);
  return isBean || path.startsWith(".baton/deliveries/");
}

/** The change time, which a move or an unpacked archive also sets. A deleted file has left it on its folder. */
function changedAt({ top }: Repository, path: string): number {
  for (let place = join(top, path); ; place = dirname(place)) {
    const status = unlessMissing(() => lstatSync(place));
    if (status !== undefined) return status.ctimeMs;
  }
}
