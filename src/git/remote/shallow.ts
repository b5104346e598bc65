// Clones that have only the end of their history.
import { join } from "node:path";
import { readIfPresent, writeAtomically } from "#system";
import { isAncestor, resolveEach } from "../objects.ts";
import type { Repository } from "../repository.ts";
import { git, gitList } from "../run.ts";
import { currentListing } from "./listing.ts";
import { fetchIfServed, fetchTracked, type Remote, type TrackedRef } from "./remote.ts";

const DEEPEN_STEPS = ["--deepen=8", "--deepen=64", "--deepen=512", "--deepen=4096", "--unshallow"];
/** Enough for a branch that was handed over a moment ago to reach its base. */
const FIRST_DEPTH = 8;

/** The commits whose parents were left out. */
function shallowBoundary({ commonDirectory }: Repository): string[] {
  return readIfPresent(join(commonDirectory, "shallow"))?.toString().split("\n").filter(Boolean) ?? [];
}

export function isShallow(repository: Repository): boolean {
  return shallowBoundary(repository).length > 0;
}

/** In a shallow clone, those of `branches` that it has never fetched. A plain fetch could bring all of their history. */
export async function unseenBranches(repository: Repository, branches: readonly TrackedRef[]): Promise<TrackedRef[]> {
  if (!isShallow(repository)) return [];
  const tips = await resolveEach(repository, branches, ({ tracking }) => tracking);
  return branches.filter((_, index) => tips[index] === undefined);
}

/** Fetches the last few commits of branches. Call it right after a fetch that listed all branches. */
export async function fetchEnds(
  repository: Repository,
  remote: Remote,
  branches: readonly TrackedRef[],
): Promise<void> {
  const listed = branches.flatMap((branch) => {
    const tip = currentListing(remote)?.refs.get(branch.ref);
    return tip ? { ...branch, tip } : [];
  });
  if (listed.length === 0) return;
  const had = new Set(await gitList(repository, ["rev-list", "--all"]));
  const input = listed.flatMap(({ tracking, tip }) => (had.has(tip) ? `update ${tracking} ${tip}\n` : [])).join("");
  if (input !== "") await git(repository, ["update-ref", "--stdin"], { input });
  const lacking = listed.filter(({ tip }) => !had.has(tip));
  if (lacking.length === 0) return;
  const before = new Set(shallowBoundary(repository));
  await fetchTracked(repository, remote, lacking, { listsAll: true, depth: FIRST_DEPTH });
  // `--depth` cuts the history there even where this clone had more of it.
  const boundary = shallowBoundary(repository);
  const needed = boundary.filter((commit) => before.has(commit) || !had.has(commit));
  if (needed.length < boundary.length)
    writeAtomically(join(repository.commonDirectory, "shallow"), needed.map((commit) => `${commit}\n`).join(""));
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
