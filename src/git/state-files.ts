// Every path under `.git/baton`, beside the locks in `*.lock`, `runs/` and `work/`.

import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { BatonError, slashPath, unlessSystemError } from "#system";
import type { GitLocation } from "./locate.ts";

/**
 * - `waiting`: not yet delivered. It is in the common directory, so that every working tree sees it and
 *   `git worktree remove` cannot delete it.
 * - `tree`: belongs to one working tree, and goes when that tree does.
 * - `clone`: shared by all working trees.
 * - `cache`: shared too, and can be deleted at any time.
 */
const SCOPES = {
  // Offline work that waits for `sync`. A linked working tree's is under `worktrees/NAME/`.
  offline: "waiting",
  // Journals that arrived in a bundle.
  brought: "waiting",
  // Publications whose outcome is not yet known.
  outbox: "waiting",
  // Lines that wait for their thread.
  unposted: "waiting",
  // Claims and copies of inputs. Without this, the tree no longer holds its claim.
  holdings: "tree",
  // Which lines of a channel each actor has been shown.
  read: "tree",
  // Which needs `wait` has returned to each actor.
  waited: "tree",
  // Which revisions this tree has been shown for review.
  "shown-revisions": "tree",
  // How the files stood when the agent last reported, or was reminded to.
  reported: "tree",
  // Which contracts, handoffs, pickups, captures, runs and early reports this tree made.
  "made-here": "tree",
  // The files that have been seen to be ignored. Without this, only the ignore rules tell.
  ignored: "tree",
  // What a command that was cut short had begun.
  unfinished: "tree",
  // That the push hook is installed, and its scripts where `core.hooksPath` is used.
  hooks: "clone",
  "push-to-upstream": "clone",
  // The plain comments of a thread, as last read.
  remarks: "clone",
  // The deliveries that were last seen on branches.
  deliveries: "clone",
  // The targets that beans reach through the forge, since a push was refused or `--pr` was given.
  "forge-targets": "clone",
  // The output of the agents and checks of `work`.
  logs: "clone",
  // What each running `work` is doing.
  working: "clone",
  // When the remote last answered, when it last did not, and that it does not take the ledger.
  "last-contact": "clone",
  "last-timeout": "clone",
  "ledger-refused": "clone",
  // One byte for each change to the ledger since objects were last packed.
  "unpacked-writes": "clone",

  // What lists, `status` and proofs worked out.
  cache: "cache",
  // The inputs that `fetch` or a bundle brought.
  mirrors: "cache",
} as const satisfies Record<string, "waiting" | "tree" | "clone" | "cache">;

export function statePath(location: GitLocation, store: keyof typeof SCOPES, ...names: string[]): string {
  return join(SCOPES[store] === "tree" ? location.gitDirectory : location.commonDirectory, "baton", store, ...names);
}

export function stateFolders({ gitDirectory, commonDirectory }: GitLocation): string[] {
  return [join(gitDirectory, "baton"), join(commonDirectory, "baton")];
}

export function lockPath({ commonDirectory }: GitLocation, name: string): string {
  return join(commonDirectory, "baton", `${name}.lock`);
}

/** A working tree's label on what waits for delivery: `worktrees/NAME` for a linked one, and `.` for the main one. */
export function treeLabel({ commonDirectory, gitDirectory }: GitLocation): string {
  return slashPath(commonDirectory, gitDirectory) || ".";
}

/** Where release 0.1 kept a working tree's offline work. For the main tree that is still the place. */
export function oldOfflinePath({ commonDirectory }: GitLocation, label: string): string {
  return join(commonDirectory, label, "baton/offline");
}

/** False in a sandbox that lets an agent read `.git` but not change it. */
export function isWritable({ commonDirectory, gitDirectory }: GitLocation): boolean {
  return [commonDirectory, gitDirectory].every((folder) =>
    unlessSystemError(() => accessSync(folder, constants.W_OK) ?? true),
  );
}

export const READ_ONLY_HINT =
  "an agent's sandbox is the likely cause. Baton's MCP tools run outside it, so do this through them (`baton setup AGENT` adds them), or run the command outside the sandbox";

export function readOnlyError({ commonDirectory }: GitLocation): BatonError {
  return new BatonError("READ_ONLY", `${commonDirectory} is read-only`, { hint: READ_ONLY_HINT });
}
