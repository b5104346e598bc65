// When this working tree last told an outcome, or was reminded to. The time is a file's, so that it can be compared with
// those of the working files whatever clock the event has.
import { statSync } from "node:fs";
import { type GitLocation, isWritable, statePath } from "#git";
import { type RelayEvent, tellsOutcome } from "#relay/rules";
import { unlessMissing, writeAtomically } from "#system";

export function markReported(tree: GitLocation, event: RelayEvent): void {
  mark(tree, event.id);
}

export function markReminded(tree: GitLocation, event: RelayEvent): void {
  mark(tree, `${event.id}.reminded`);
}

/** Milliseconds. Undefined if the event tells no outcome. */
export function reportedAt(tree: GitLocation, event: RelayEvent): number | undefined {
  // An event's time is rounded down to the second.
  return tellsOutcome(event) ? (markedAt(tree, event.id) ?? Date.parse(event.at) + 1000) : undefined;
}

/** When the last reminder after this event was given. */
export function remindedAt(tree: GitLocation, event: RelayEvent): number | undefined {
  return markedAt(tree, `${event.id}.reminded`);
}

function mark(tree: GitLocation, name: string): void {
  if (isWritable(tree)) writeAtomically(statePath(tree, "reported", name), "");
}

function markedAt(tree: GitLocation, name: string): number | undefined {
  return unlessMissing(() => statSync(statePath(tree, "reported", name)))?.mtimeMs;
}
