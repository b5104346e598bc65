// Moving a local branch up to a published commit, without touching the user's staged or unstaged changes.

import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  type BatonError,
  keepOwnError,
  plural,
  readIfPresent,
  removePath,
  withScratch,
  writeAtomically,
} from "#system";
import { commitTree } from "../commit.ts";
import { prepareLfsSwitch } from "../lfs/checkout.ts";
import { shortId } from "../names.ts";
import { mergeBase, resolve, resolveAll, workingBlobId } from "../objects.ts";
import { type BranchOnRemote, type DroppedHistory, droppedFromBranch, leaveDroppedHint } from "../remote/dropped.ts";
import type { Remote } from "../remote/remote.ts";
import { type Repository, withRepositoryLock } from "../repository.ts";
import { type GitPlace, git, gitErrorLines, gitOrUndefined, literal, NO_HOOKS, tryGit } from "../run.ts";
import { interruptedCheckoutError, moveCheckout } from "./checkout.ts";
import { localBranchFor } from "./own-branch.ts";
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
  /** The remote that `commit` was published on, if any. Its branch may have been rewritten. */
  remote?: Remote | undefined;
  /** Refuses where the branch has other commits, and makes no merge. */
  onlyForward?: boolean;
}

/** Why a branch or a checkout could not be moved. Nothing was changed. */
export interface Obstacle {
  reasons: string[];
  /** What to do about it, where a pull would be wrong. */
  remedy?: string;
  /** Set where the cause is no local work, but LFS content that cannot be had. */
  cause?: BatonError;
}

interface BranchMove extends BranchUpdate {
  from: string;
}

const SAFE_CHECKOUT = ["--quiet", "--no-overwrite-ignore"];
const FAST_FORWARD = ["merge", ...SAFE_CHECKOUT, "--ff-only", "--no-autostash", "--no-verify-signatures"];

/**
 * Fast-forwards the branch to `commit`, or merges it in if the branch has other commits. Commits that the remote has
 * dropped are never merged. A missing branch is fine.
 */
export function advanceBranch(repository: Repository, update: BranchUpdate): Promise<Obstacle | undefined> {
  return withRepositoryLock(repository, "checkout", () => moveBranch(repository, update));
}

async function moveBranch(repository: Repository, update: BranchUpdate): Promise<Obstacle | undefined> {
  const { commit, remote } = update;
  const branch = remote ? await localBranchFor(repository, update.branch) : update.branch;
  const tip = await resolve(repository, `refs/heads/${branch}`);
  if (tip === undefined || tip === commit) return undefined;
  const base = await mergeBase(repository, tip, commit);
  const upstream = remote && { remote, branch: update.branch };
  const dropped = upstream && base !== tip ? await droppedFromBranch(repository, tip, upstream) : undefined;
  if (base === commit && !dropped) return undefined;
  if (isRebasing(repository, branch)) return { reasons: ["a rebase is in progress"] };
  const move = { ...update, branch, from: tip };
  if (upstream && dropped) return leaveDroppedHistory(repository, move, { upstream, dropped });
  if (base === undefined) return { reasons: ["the local branch shares no history with it"] };
  if (base === tip) return moveTo(repository, move, FAST_FORWARD);
  if (update.onlyForward) return { reasons: ["it has moved meanwhile"] };
  const tree = await mergedTree(repository, { base, ours: tip, theirs: commit });
  if (tree === undefined) return { reasons: ["its unpushed commits conflict with the remote's"] };
  const plan = { parents: [tip, commit], message: `Merge the remote's ${update.branch}`, onBranch: true };
  return moveTo(repository, { ...move, commit: await commitTree(repository, tree, plan) }, FAST_FORWARD);
}

/** Takes the remote's history, unless the local branch has commits of its own on top of the dropped ones. */
async function leaveDroppedHistory(
  repository: Repository,
  move: BranchMove,
  { upstream, dropped }: { upstream: BranchOnRemote; dropped: DroppedHistory },
): Promise<Obstacle | undefined> {
  const { branch, from } = move;
  const rewritten = `${upstream.branch} was rewritten on the remote, which dropped ${plural(dropped.commits.length, "commit")}`;
  const remedy = leaveDroppedHint(dropped, { local: branch, onto: `${upstream.remote.name}/${upstream.branch}` });
  if (dropped.hasOwnCommits) return { reasons: [`${rewritten} that your own commits build on`], remedy };
  // Whether to give up commits that were made here is for their author to decide.
  if (dropped.madeHere.length > 0) return { reasons: [`${rewritten}, some made here`], remedy };
  const obstacle = await moveTo(repository, move, ["switch", ...SAFE_CHECKOUT, "--no-track", "--force-create", branch]);
  if (obstacle) return { reasons: [rewritten, ...obstacle.reasons], remedy };
  repository.context.progress.warn(`${rewritten}; your local ${branch} has followed it, and was at ${shortId(from)}`);
  return undefined;
}

/** Moves the ref, or where the branch is checked out, runs `command` there. */
async function moveTo(
  repository: Repository,
  { branch, from, commit, absorbed = [] }: BranchMove,
  command: readonly string[],
): Promise<Obstacle | undefined> {
  const checkout = await checkoutOf(repository, branch);
  if (checkout === undefined || !existsSync(checkout)) {
    const result = await tryGit(repository, [
      "update-ref",
      "-m",
      "baton: follow",
      `refs/heads/${branch}`,
      commit,
      from,
    ]);
    return result.exitCode === 0 ? undefined : { reasons: gitErrorLines(result) };
  }
  // The branch's own merge options, such as --squash, would keep it from moving.
  const args = [
    ...NO_HOOKS,
    "-c",
    "maintenance.auto=false",
    "-c",
    `branch.${branch.replaceAll("=", "")}.mergeOptions=`,
    ...command,
    commit,
  ];
  return checkout === repository.top
    ? moveFiles(repository, { target: commit, args }, absorbed)
    : moveFiles(
        { context: repository.context, top: checkout, gitConfig: repository.gitConfig },
        { target: commit, args },
        [],
      );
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

async function moveFiles(
  place: GitPlace,
  { target, args }: { target: string; args: readonly string[] },
  absorbed: readonly PublishedDraft[],
): Promise<Obstacle | undefined> {
  const cause = await prepareLfsSwitch(place, { from: await resolve(place, "HEAD"), commit: target }).catch(
    keepOwnError,
  );
  if (cause) return { reasons: [cause.message, cause.hint], cause };
  const undo: (() => Promise<void>)[] = [];
  for (const file of absorbed) {
    const restore = await replaceDraft(place, file, target);
    if (restore !== undefined) undo.push(restore);
  }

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
    removePath(working, { force: true });
    writeAtomically(working, content);
    throw interruptedCheckoutError(place, result);
  }
  return async () => {
    writeAtomically(working, content);
    if (entry === "") await git(place, ["update-index", "--force-remove", "--", path]);
    else await git(place, ["update-index", "-z", "--index-info"], { input: entry });
  };
}
