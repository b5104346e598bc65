// What a run takes from the relay: who is acting, and the limits of a claim in the same working tree.
import type { LimitsCheck } from "#git";
import { givenActor } from "#identity";
import { wasMadeHere } from "#ledger";
import { requireClaimsAllow } from "#relay/acts";
import { currentActor } from "#relay/store";
import type { RunLog } from "#runs";

/** The limits check for a run's branch. A run in a working tree that holds a claim is bound as a `git push` there is. */
export const checkRunLimits: LimitsCheck = requireClaimsAllow;

/** An agent's shell may forget its variables, so the working tree that started a run keeps acting as that run's actor. */
export async function runActor({ ledger, run }: RunLog): Promise<string> {
  const isStartedHere = wasMadeHere(ledger.repository, run.start.id);
  return givenActor(ledger.context) ?? (isStartedHere ? run.start.actor : currentActor(ledger));
}
