// What the commands of runs have in common.
import { givenActor } from "../../identity/actor.ts";
import { wasMadeHere } from "../../ledger/made-here.ts";
import { knownTrust } from "../../ledger/trust-branch.ts";
import { currentActor } from "../../relay/store/actor.ts";
import { runDocument } from "../../runs/document/document.ts";
import { measureRunDrift } from "../../runs/document/drift.ts";
import type { RunLog } from "../../runs/log.ts";
import { operand } from "./command.ts";
import { runId } from "./values.ts";

export const RUN = operand("The run's id", runId);

/** An agent's shell may forget its variables, so the tree that started a run goes on as that run's actor. */
export async function runActor({ ledger, run }: RunLog): Promise<string> {
  return (
    givenActor(ledger.context) ??
    (wasMadeHere(ledger.repository, run.start.id) ? run.start.actor : currentActor(ledger))
  );
}

export async function loadRunDocument(log: RunLog, { full = false } = {}): Promise<string> {
  const [expiry, { trust }] = await Promise.all([measureRunDrift(log, { mayAsk: true }), knownTrust(log.ledger)]);
  return runDocument(log.run, { drift: expiry, trust, full, top: log.ledger.repository.top });
}
