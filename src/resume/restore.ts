// Landing on the tree that a handoff was written against.

import { commitTree } from "../git/commit.ts";
import { mergedTree } from "../git/follow.ts";
import type { Frozen } from "../git/freeze.ts";
import { shortId } from "../git/names.ts";
import { changesBetween, isAncestor, resolveAll } from "../git/objects.ts";
import { tipRef } from "../git/remote.ts";
import { git } from "../git/run.ts";
import { trackUpstream } from "../git/switch.ts";
import { thaw } from "../git/thaw.ts";
import { checkoutOf, currentBranch, describeCommits } from "../git/worktree.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { wasMadeHere } from "../ledger/marks.ts";
import { type BatonError, stop } from "../system/error.ts";
import { shellWord } from "../system/text.ts";
import type { Handoff } from "./mailbox.ts";

export interface Landing {
  now: Frozen;
  /** The commit, and with a checkpoint its trees. */
  left: Pick<Frozen, "head" | "tree" | "indexTree">;
  /** Go to the remote's tip, if that has moved on. */
  catchUp: boolean;
}

/** Returns whether any file changed. It changes nothing unless it can do all of it without losing anything. */
export async function restore(ledger: Ledger, handoff: Handoff, { now, left, catchUp }: Landing): Promise<boolean> {
  const { repository, remote, context } = ledger;
  const { assumed, handoff: payload } = handoff.message.payload;
  const { branch, uncommitted } = payload.state ?? {};
  const here = await currentBranch(repository);
  const [local, published] =
    branch === undefined ? [] : await resolveAll(repository, [`refs/heads/${branch}`, tipRef(remote, branch)]);
  // Under jj HEAD is detached at the same commit, and git has nothing to do about the bookmark.
  const inPlace =
    now.head === left.head &&
    (here === branch || (here === undefined && wasMadeHere(ledger.repository, handoff.message.id)));
  if (inPlace && wasMadeHere(ledger.repository, handoff.message.id)) {
    const changed = await changesBetween(repository, left.tree, now.tree);
    if (changed.every(({ path }) => assumed.store !== "." && path.startsWith(`${assumed.store}/`))) return false;
  }
  const target = await targetOf(ledger, { branch, head: left.head, tips: [local, catchUp ? published : undefined] });
  if (!uncommitted && here === branch && now.head === target) return false;
  await requireFree(ledger, { branch, here });
  const wanted = target === left.head || target === undefined ? left : await carriedTo(ledger, left, target);
  const obstacle = await thaw(repository, now, wanted);
  if (obstacle !== undefined)
    throw localWork("this working tree has changes that resuming would overwrite or mix in", obstacle.reasons);
  const reason = ["-m", "baton: resume"];
  if (branch !== undefined && target !== undefined)
    await git(repository, ["update-ref", ...reason, `refs/heads/${branch}`, target]);
  if (branch !== undefined) await git(repository, ["symbolic-ref", ...reason, "HEAD", `refs/heads/${branch}`]);
  else if (target !== undefined) await git(repository, ["update-ref", ...reason, "--no-deref", "HEAD", target]);
  if (remote !== undefined && branch !== undefined && published !== undefined) {
    await trackUpstream(repository, remote, branch);
    if (target && !(await isAncestor(repository, published, target)))
      context.progress.warn(`${branch} has moved on the remote since the handoff; \`git pull\` brings that`);
  }
  return wanted.tree !== now.tree;
}

/** A branch is never moved back, so where it has gone on from the handoff's commit, the work lands on top. */
async function targetOf(
  { repository }: Ledger,
  {
    branch,
    head,
    tips,
  }: { branch: string | undefined; head: string | undefined; tips: readonly (string | undefined)[] },
): Promise<string | undefined> {
  let target = head;
  for (const [index, tip] of tips.entries()) {
    if (tip === undefined || (target !== undefined && (await isAncestor(repository, tip, target)))) continue;
    if (target === undefined || (await isAncestor(repository, target, tip))) target = tip;
    else if (index === 0) {
      throw stop("LOCAL_WORK", `${branch} here has commits that the handoff lacks, and lacks some that it has`, {
        details: (await describeCommits(repository, [tip, "--not", target])).slice(0, 10),
        hint: `keep yours with \`git branch -m ${shellWord(branch ?? "")} NAME\`, and resume again`,
      });
    }
  }
  return target;
}

async function carriedTo(
  { repository, context }: Ledger,
  left: Landing["left"],
  target: string,
): Promise<Pick<Frozen, "tree" | "indexTree">> {
  const parents = left.head === undefined ? [] : [left.head];
  const [tree, indexTree] = await Promise.all(
    [left.tree, left.indexTree].map(async (each) => {
      const theirs = await commitTree(repository, each, { parents, message: "The handoff's files" });
      return left.head && mergedTree(repository, { base: left.head, ours: target, theirs });
    }),
  );
  if (!tree || !indexTree) {
    throw stop(
      "LOCAL_WORK",
      "the branch has gone on since the handoff, in ways that conflict with its uncommitted files",
      {
        hint: "rename the branch with `git branch -m`, and resume again: it is then made at the handoff's own commit",
      },
    );
  }
  context.progress.say(`The branch has gone on to ${shortId(target)}, so the handoff's files are laid on that.`);
  return { tree, indexTree };
}

async function requireFree(
  { repository }: Ledger,
  { branch, here }: Record<"branch" | "here", string | undefined>,
): Promise<void> {
  const checkout = branch === undefined || branch === here ? undefined : await checkoutOf(repository, branch);
  if (checkout !== undefined) {
    throw stop("LOCAL_WORK", `${branch} is checked out in ${checkout}`, {
      hint: `resume there: \`baton -C ${shellWord(checkout)} resume\``,
    });
  }
  const adrift =
    here === undefined
      ? await describeCommits(repository, ["HEAD", "--not", "--branches", "--remotes", "--tags", "--glob=refs/baton*"])
      : [];
  if (adrift.length > 0) throw localWork("HEAD is detached, with commits that are on no branch", adrift);
}

function localWork(message: string, details: readonly string[]): BatonError {
  return stop("LOCAL_WORK", message, {
    details: details.slice(0, 20),
    hint: "commit that work, or put it aside with `git stash --include-untracked`, and resume again; nothing was changed",
    facts: { local: details },
  });
}
