// Which events and revisions were made in this working tree. An event cannot say that, since it may not hold a local
// path.
import { existsSync } from "node:fs";
import { type GitLocation, statePath } from "#git";
import { writeAtomically } from "#system";

/** `id` is an event's or a revision's, in hex. */
export function markMadeHere(tree: GitLocation, id: string): void {
  writeAtomically(statePath(tree, "made-here", id), "");
}

export function wasMadeHere(tree: GitLocation, id: string): boolean {
  return existsSync(statePath(tree, "made-here", id));
}
