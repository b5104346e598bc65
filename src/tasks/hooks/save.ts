// Saving a claim's uncommitted files when its agent may be about to lose track of them, and finding them again.

import { changedPaths } from "#git";
import { type Autosave, autosave, filesOf, loadAutosaves } from "#handoff";
import { type Ledger, openLedger } from "#ledger";
import { sinceAssignment, tellsOutcome } from "#relay/rules";
import { savedFingerprint, workFingerprint } from "#relay/store";
import type { Context } from "#system";
import { type HeldClaim, loadHeldClaims } from "./held.ts";

export interface SavedWork {
  held: HeldClaim;
  /** The newest save that has lost files, or else the newest. */
  save: Autosave;
  saved: string[];
  lost: string[];
}

export async function saveUnfinished(context: Context): Promise<void> {
  const ledger = await openLedger(context);
  for (const held of await loadHeldClaims(ledger)) {
    if (held.ownsFiles && !(await isInHandoff(held)))
      await autosave(ledger.repository, { bean: held.id, after: lastDelivery(held) });
  }
}

/** A session often ends right after its handoff, and `resume` should then find that. */
async function isInHandoff({ ledger: { repository }, relay, turningPoint: event }: HeldClaim): Promise<boolean> {
  if (event.type !== "relay.progress") return false;
  return savedFingerprint(repository, { kind: "reported", event }) === (await workFingerprint(repository, relay));
}

/** The id of the last `ready` or handoff, which has the work up to then, or else that of the assignment. */
function lastDelivery(held: HeldClaim): string {
  const last = sinceAssignment(held).findLast((event) => tellsOutcome(event) && event.type !== "relay.report");
  return (last ?? held.relay.assignment).id;
}

/** For each claim that is held here, its save, unless all of that has since been committed. */
export async function findSavedWork(ledger: Ledger): Promise<SavedWork[]> {
  const { repository } = ledger;
  const found = [];
  for (const held of await loadHeldClaims(ledger)) {
    const saves = (await loadAutosaves(repository, held.id)).filter(({ after }) => after === lastDelivery(held));
    const all = [];
    for (const save of saves) all.push({ held, save, ...(await filesOf(repository, save)) });
    const work = all.findLast(({ lost }) => lost.length > 0) ?? all.at(-1);
    if (work === undefined) continue;
    if (work.lost.length > 0 || (await changedPaths(repository, { untracked: true })).length > 0) found.push(work);
  }
  return found;
}
