// A sandbox with no remote has no ledger, and knows only the events in the handed branch's commits. So the notes for an
// executor that works `--here` are put in a commit too.

import { isPublishedByCommit, type RelayEvent, sinceAssignment } from "#relay/rules";
import { isKind } from "#system";
import type { SyncedRelay } from "../open.ts";
import { republish } from "./revise-bean.ts";

/** None, unless a note is among them. The other lines go with it, because it may be the answer to one. */
export function linesToCarry(synced: SyncedRelay): RelayEvent[] {
  const recorded = new Set(synced.events.flatMap(({ id, purged }) => (purged ? [] : id)));
  const lacking = recorded.difference(new Set(synced.published));
  const lines = sinceAssignment(synced).filter((event) => lacking.has(event.id) && !isPublishedByCommit(event));
  return lines.some(({ type }) => type === "relay.note") ? lines : [];
}

/** Returns whether the handed branch has every note. Failure is only a warning, since the channel already has them. */
export async function carryNotes(synced: SyncedRelay): Promise<boolean> {
  try {
    return await republish(synced, async (current) => {
      const { id, relay, branch, tip } = current;
      // Any later, the commit would only move a branch that is being verified.
      const isWithExecutor = relay.state === "assigned" || relay.state === "claimed";
      if (!isWithExecutor || tip === undefined || branch !== relay.assignment.payload.branch) return { result: false };
      const carried = linesToCarry(current);
      const publication = { parent: tip, files: [], subject: `Pass on the notes of ${id}`, event: undefined, carried };
      return { result: true, ...(carried.length > 0 && { publication }) };
    });
  } catch (error) {
    if (!isKind(error, "stop", "unreachable")) throw error;
    synced.ledger.context.progress.warn(`a sandbox with no remote will not see the note: ${error.message}`);
    return false;
  }
}
