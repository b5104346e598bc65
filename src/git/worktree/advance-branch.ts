// Moving a local branch up to a published commit, without touching the user's staged or unstaged changes.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, withScratch, writeAtomically } from "#system";
import { commitTree } from "../commit.ts";
import { mergeBase, resolve, resolveAll, workingBlobId } from "../objects.ts";
import { type Repository, withRepositoryLock } from "../repository.ts";
import { type GitPlace, git, gitErrorLines, gitOrUndefined, literal, NO_HOOKS, tryGit } from "../run.ts";
import { interruptedCheckoutError, moveCheckout } from "./checkout.ts";
import { checkoutOf, isRebasing } from "./status.ts";

/** An uncommitted file that Baton published. `id` is the blob that it held, so replacing it loses nothing. */
export interface PublishedDraft {
  path: string;
  id: string;
}

export interface BranchUpdate {
  branch: string;
  commit: string;
  absorbed?: readonly PublishedDraft[];
}

/** Why a branch or a checkout could not be moved. Nothing was changed. */
export interface Obstacle {
  reasons: string[];
}

/** Fast-forwards the branch to `commit`, or merges it in if the branch has other commits. A missing branch is fine. */
export function advanceBranch(repository: Repository, update: BranchUpdate): Promise<Obstacle | undefined> {
  return withRepositoryLock(repository, "checkout", () => moveBranch(repository, update));
}

async function moveBranch(
  repository: Repository,
  { branch, commit, absorbed = [] }: BranchUpdate,
): Promise<Obstacle | undefined> {
  const ref = `refs/heads/${branch}`;
  const tip = await resolve(repository, ref);
  if (tip === undefined || tip === commit) return undefined;
  const [base, checkout] = await Promise.all([mergeBase(repository, tip, commit), checkoutOf(repository, branch)]);
  if (base === commit) return undefined;
  if (base === undefined) return { reasons: ["the local branch shares no history with it"] };
  if (isRebasing(repository, branch)) return { reasons: ["a rebase is in progress"] };
  let target = commit;
  if (base !== tip) {
    const tree = await mergedTree(repository, { base, ours: tip, theirs: commit });
    if (tree === undefined) return { reasons: ["its unpushed commits conflict with the remote's"] };
    target = await commitTree(repository, tree, { parents: [tip, commit], message: `Merge the remote's ${branch}` });
  }
  if (checkout === undefined || !existsSync(checkout)) {
    const result = await tryGit(repository, ["update-ref", "-m", "baton: follow", ref, target, tip]);
    return result.exitCode === 0 ? undefined : { reasons: gitErrorLines(result) };
  }
  return checkout === repository.top
    ? fastForward(repository, target, absorbed)
    : fastForward({ context: repository.context, top: checkout }, target, []);
}

/** Merges in memory and returns the tree, or undefined on a conflict. `git merge` would need a clean index. */
export async function mergedTree(
  place: GitPlace,
  sides: Record<"base" | "ours" | "theirs", string>,
): Promise<string | undefined> {
  const merge = await tryGit(place, ["merge-tree", "--write-tree", sides.ours, sides.theirs]);
  if (merge.exitCode <= 1) return merge.exitCode === 0 ? merge.stdout.toString().trim() : undefined;
  // Before 2.38 git can merge without a working tree only where the two sides changed different files.
  return withScratch(place.context, async (folder) => {
    const environment = { GIT_INDEX_FILE: join(folder, "index") };
    await git(place, ["read-tree", "-i", "-m", "--aggressive", sides.base, sides.ours, sides.theirs], { environment });
    return gitOrUndefined(place, ["write-tree"], { environment });
  });
}

async function fastForward(
  place: GitPlace,
  target: string,
  absorbed: readonly PublishedDraft[],
): Promise<Obstacle | undefined> {
  const undo: (() => Promise<void>)[] = [];
  for (const file of absorbed) {
    const restore = await replaceDraft(place, file, target);
    if (restore !== undefined) undo.push(restore);
  }
  const options = ["--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures"];
  const args = [...NO_HOOKS, "-c", "maintenance.auto=false", "merge", ...options, target];
  const result = await moveCheckout(place, target, args);
  if (result.exitCode === 0) return undefined;
  for (const restore of undo) await restore();
  return { reasons: gitErrorLines(result) };
}

/**
 * Replaces a published draft with its version in `target`, unless it was edited since. Returns a function to undo that.
 */
async function replaceDraft(
  place: GitPlace,
  { path, id }: PublishedDraft,
  target: string,
): Promise<(() => Promise<void>) | undefined> {
  const [staged, committed] = await resolveAll(place, [`:0:${path}`, `HEAD:${path}`]);
  const working = join(place.top, path);
  const content = readIfPresent(working);
  if (content === undefined || (await workingBlobId(place, path)) !== id) return undefined;
  if (committed === id || ![undefined, committed, id].includes(staged)) return undefined;
  const entry = await git(place, ["ls-files", "--stage", "-z", "--", literal(path)]);
  const result = await tryGit(place, [...NO_HOOKS, "checkout", "--quiet", target, "--", literal(path)]);
  if (result.exitCode !== 0) {
    if (Bun.deepEquals(readIfPresent(working), content)) return undefined;
    // On a full disk, deleting git's partial file frees the space to write the original back.
    rmSync(working, { force: true });
    writeAtomically(working, content);
    throw interruptedCheckoutError(place, result);
  }
  return async () => {
    writeAtomically(working, content);
    if (entry === "") await git(place, ["update-index", "--force-remove", "--", path]);
    else await git(place, ["update-index", "-z", "--index-info"], { input: entry });
  };
}
