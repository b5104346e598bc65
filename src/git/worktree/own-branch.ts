// Git lets only one working tree have a branch checked out. A second one that works on the same branch of the remote
// gets a local branch of its own, `BRANCH+TREE`, and from then on behaves like another clone.

import { basename } from "node:path";
import { writeAtomically } from "#system";
import type { Repository } from "../repository.ts";
import { git } from "../run.ts";
import { statePath } from "../state-files.ts";
import { checkoutOf, currentBranch } from "./status.ts";

function ownBranchName({ gitDirectory, commonDirectory }: Repository, branch: string): string {
  return `${branch}+${gitDirectory === commonDirectory ? "main-tree" : basename(gitDirectory)}`;
}

/** The local branch on which this working tree does the work of the remote's `branch`. */
export async function localBranchFor(repository: Repository, branch: string): Promise<string> {
  const own = ownBranchName(repository, branch);
  return (await currentBranch(repository)) === own ? own : branch;
}

/** The local branch to check out for the remote's `branch`: that one, unless another working tree has it. */
export async function chooseLocalBranch(repository: Repository, branch: string): Promise<string> {
  const local = await localBranchFor(repository, branch);
  const elsewhere = local === branch ? await checkoutOf(repository, branch) : undefined;
  if (elsewhere === undefined || elsewhere === repository.top) return local;
  const own = ownBranchName(repository, branch);
  repository.context.progress.say(
    `${branch} is checked out in ${elsewhere}, so this working tree uses ${own}, which pushes to it.`,
  );
  return own;
}

/** The checked-out branch, by the name that it has on the remote. Undefined when HEAD is detached. */
export async function currentSharedBranch(repository: Repository): Promise<string | undefined> {
  const current = await currentBranch(repository);
  const suffix = ownBranchName(repository, "");
  return current?.endsWith(suffix) ? current.slice(0, -suffix.length) : current;
}

/** Makes a plain `git push` on this local branch go to its upstream, although the two names differ. */
export async function pushToUpstream(repository: Repository, local: string): Promise<void> {
  writeAtomically(statePath(repository, "push-to-upstream"), "[push]\n\tdefault = upstream\n");
  // The path is relative to the config file, so the clone can be moved.
  await git(repository, ["config", `includeIf.onbranch:${local}.path`, "baton/push-to-upstream"]);
}
