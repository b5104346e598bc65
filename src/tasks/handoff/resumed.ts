// The handoffs that this working tree has taken up, and whose bounds it is therefore held to.

import { currentSharedBranch } from "#git";
import { currentHandoffs, describeOversteps, type Handoff, isOnBranch, loadHandoffs } from "#handoff";
import { type Ledger, wasMadeHere } from "#ledger";
import { ignoreOwnError } from "#system";
import { loadUnfinished, type UnfinishedWork } from "../unfinished/work.ts";

/** Those of `unfinished` that were resumed here, on the branch that is checked out. */
export async function resumedHere(ledger: Ledger, unfinished: readonly UnfinishedWork[]): Promise<Handoff[]> {
  const resumed = [];
  for (const { bean, picked_up } of unfinished) if (picked_up) resumed.push(...(await resumedOf(ledger, bean)));
  if (resumed.length === 0) return [];
  const branch = await currentSharedBranch(ledger.repository);
  return resumed.filter((handoff) => isOnBranch(handoff, branch));
}

/** With no bean, it goes by the branch. A comparison that cannot be made must not stop the command that asks for it. */
export async function warnOfOversteps(ledger: Ledger, bean: string | undefined): Promise<void> {
  const handoffs = bean ? await resumedOf(ledger, bean) : await resumedHere(ledger, await loadUnfinished(ledger));
  for (const handoff of handoffs) {
    const lines = await describeOversteps(ledger, handoff).catch(ignoreOwnError);
    for (const line of lines ?? []) ledger.context.progress.warn(line);
  }
}

async function resumedOf(ledger: Ledger, bean: string): Promise<Handoff[]> {
  return currentHandoffs(await loadHandoffs(ledger, bean)).filter(({ pickups }) =>
    pickups.some(({ id }) => wasMadeHere(ledger.repository, id)),
  );
}
