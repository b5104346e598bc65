import { givenActor } from "../identity/actor.ts";
import { wasMadeHere } from "../ledger/made-here.ts";
import type { RunLog } from "../runs/log.ts";
import { currentActor } from "./actor.ts";

/** An agent's shell may forget its variables, so the working tree that started a run keeps acting as that run's actor. */
export async function runActor({ ledger, run }: RunLog): Promise<string> {
  const isStartedHere = wasMadeHere(ledger.repository, run.start.id);
  return givenActor(ledger.context) ?? (isStartedHere ? run.start.actor : currentActor(ledger));
}
