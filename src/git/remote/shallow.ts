// Clones that have only the end of their history.
import { join } from "node:path";
import { readIfPresent } from "#system";
import { isAncestor } from "../objects.ts";
import type { Repository } from "../repository.ts";
import { git } from "../run.ts";
import { fetchIfServed, type Remote } from "./remote.ts";

const DEEPEN_STEPS = ["--deepen=64", "--deepen=2048", "--unshallow"];

/** The commits whose parents were left out. */
function shallowBoundary({ commonDirectory }: Repository): string[] {
  return readIfPresent(join(commonDirectory, "shallow"))?.toString().split("\n").filter(Boolean) ?? [];
}

export function isShallow(repository: Repository): boolean {
  return shallowBoundary(repository).length > 0;
}

/** Fetches more and more of a branch's history, until `isEnough` says so or there is no more. */
export async function deepenUntil(
  repository: Repository,
  { remote, branch }: { remote: Remote; branch: string },
  isEnough: () => Promise<boolean>,
): Promise<void> {
  for (const depth of DEEPEN_STEPS) {
    if (!isShallow(repository) || (await isEnough())) return;
    if (depth === DEEPEN_STEPS[0])
      repository.context.progress.say("This clone is shallow, so more of its history is fetched.");
    await fetchIfServed(repository, remote, { wanted: `refs/heads/${branch}`, options: [depth] });
  }
}

/** Whether `ancestor` is a missing parent at the edge of this shallow clone's history of `head`. */
export async function bordersOn(repository: Repository, head: string, ancestor: string): Promise<boolean> {
  for (const commit of shallowBoundary(repository)) {
    const header = (await git(repository, ["cat-file", "commit", commit])).split("\n\n", 1)[0] ?? "";
    if (header.split("\n").includes(`parent ${ancestor}`) && (await isAncestor(repository, commit, head))) return true;
  }
  return false;
}
