// What the ledger says of the other relays and the runs, so that their work is not charged to this bean.

import { fullRef } from "#git";
import { type Ledger, listSubjects } from "#ledger";
import type { Address } from "#relay/contract";
import { covers, parseAllowance } from "#relay/rules";
import { loadRelayOutlines, type RelayOutline, type SyncedRelay } from "#relay/store";
import type { Memo } from "#system";

/** The other relays that have been under way since this claim, and all runs. */
export interface Neighbours {
  relays: RelayOutline[];
  runs: string[];
}

export async function findNeighbours(
  { ledger, id }: SyncedRelay,
  since: string,
  cache: Memo<Neighbours>,
): Promise<Neighbours> {
  const { relays, runs } = await cache("all", () => readRelaysAndRuns(ledger));
  return { relays: relays.filter((other) => other.id !== id && (other.endedAt ?? since) >= since), runs };
}

async function readRelaysAndRuns(ledger: Ledger): Promise<Neighbours> {
  const [relays, runs] = await Promise.all([loadRelayOutlines(ledger), listSubjects(ledger, "run")]);
  return { relays, runs };
}

/** Whether the ref is a run's branch, or is handed to another relay or within its limits. */
export function isNeighboursRef({ relays, runs }: Neighbours, { url, ref }: Address): boolean {
  if (url === "" && runs.some((run) => ref.endsWith(`/${run}`) || ref.endsWith(`-${run}`))) return true;
  return relays.some(
    ({ branches, pushTo }) =>
      (url === "" && branches.some((branch) => ref === fullRef(branch))) ||
      pushTo.some((glob) => covers(glob, { url, ref })),
  );
}

/** The kinds of exception that another relay was granted for exactly this ref. */
export function neighboursGrants({ relays }: Neighbours, { url, ref }: Address): string[] {
  return relays
    .flatMap(({ grants }) => grants.map(parseAllowance))
    .flatMap((allowance) =>
      allowance && "ref" in allowance && allowance.url === url && fullRef(allowance.ref) === ref ? allowance.kind : [],
    );
}

/** Whether another relay's `baton push` put that commit on that ref. */
export function wasPushedByNeighbour({ relays }: Neighbours, { url, ref }: Address, commit: string): boolean {
  return relays.some(({ pushes }) =>
    pushes.some((push) => push.url === url && push.ref === ref && push.commit === commit),
  );
}

/** The other beans that were claimed under this git identity. */
export function beansClaimedBy({ relays }: Neighbours, committer: string): string[] {
  return relays.flatMap(({ id, committers }) => (committers.includes(committer.toLowerCase()) ? id : []));
}

/** The other beans that were handed on this branch. */
export function beansHandedOn({ relays }: Neighbours, branch: string): string[] {
  return relays.flatMap(({ id, branches }) => (branches.includes(branch) ? id : []));
}
