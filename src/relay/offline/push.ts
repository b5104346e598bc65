// Pushing the commits that offline evidence names, within the limits and never with force.

import { commitTree } from "../../git/commit.ts";
import { fullRef, shortId } from "../../git/names.ts";
import { hasCommit, isAncestor, mergeBase } from "../../git/objects.ts";
import { servedCommit } from "../../git/remote/clone.ts";
import { startPushRetry } from "../../git/remote/push-retry.ts";
import { fetchObjects, transferTimeout } from "../../git/remote/remote.ts";
import { tryGit } from "../../git/run.ts";
import { advanceBranch, mergedTree } from "../../git/worktree/advance-branch.ts";
import { fetchLedger, withRemoteLock } from "../../ledger/sync/exchange.ts";
import { stop } from "../../system/error.ts";
import { requireWithinLimits } from "../acts/push/limits.ts";
import type { Address } from "../contract/source.ts";
import { isHanded, resultsIn } from "../inputs/check-sources.ts";
import { locate } from "../inputs/probe.ts";
import type { CheckedCommit } from "../rules/events.ts";
import { allowsPush } from "../rules/limits.ts";
import { tipOf } from "../store/load.ts";
import type { SyncedRelay } from "../store/open.ts";

type CheckedRef = Address & { commit: string };

/** Returns the refs that were moved. */
export async function pushCheckedCommits(
  synced: SyncedRelay,
  commits: readonly CheckedCommit[],
  own: boolean,
): Promise<string[]> {
  const moved = [];
  for (const result of resultsIn(synced, commits)) {
    const isWork = isHanded(synced, result) || allowsPush(synced.relay.contract, result);
    if (isWork && (await pushCheckedCommit(synced, result, own)))
      moved.push(result.url ? `${result.url}#${result.ref}` : result.ref);
  }
  return moved;
}

async function pushCheckedCommit(synced: SyncedRelay, result: CheckedRef, own: boolean): Promise<boolean> {
  const { repository, remote, context } = synced.ledger;
  const { url: destination } = locate(synced.ledger, result);
  const ref = fullRef(result.ref);
  const race = startPushRetry(context, `the work on ${result.ref}`);
  let from = await fetchTip(synced, result);
  for (let pushed = false; ; pushed = true) {
    if (from !== undefined && (await isAncestor(repository, result.commit, from))) return pushed;
    const to = await commitToPush(synced, result, from);
    await requireWithinLimits(synced, {
      place: repository,
      destination,
      updates: [{ ref, from, to, forced: false }],
      distrust: !own,
    });
    if (destination === repository.top) {
      const obstacle = await advanceBranch(repository, { branch: result.ref, commit: to });
      if (obstacle === undefined) return true;
      throw stop("BRANCH_BLOCKED", `${result.ref} cannot take the work`, {
        details: obstacle.reasons,
        hint: "commit or move aside what is in the way, and run `baton sync` again",
      });
    }
    // These are the executor's commits, so unlike Baton's own they go through the hooks.
    const args = [
      "push",
      "--quiet",
      "--no-follow-tags",
      "--",
      (result.url === "" && remote?.name) || destination,
      `${to}:${ref}`,
    ];
    const outcome = await tryGit(repository, args, { timeout: transferTimeout(repository) });
    if (outcome.exitCode !== 0) await race.pause();
    const before = from;
    from = await fetchTip(synced, result);
    if (outcome.exitCode === 0) return true;
    if (from === undefined || !(await isAncestor(repository, result.commit, from)))
      race.judge(outcome, { before: [before], after: [from] });
  }
}

async function fetchTip(synced: SyncedRelay, result: CheckedRef): Promise<string | undefined> {
  const { ledger, branch } = synced;
  const { repository } = ledger;
  if (isHanded(synced, result)) {
    await withRemoteLock(ledger, (lock) => fetchLedger(lock, [branch]));
    return tipOf(ledger, branch);
  }
  const source = locate(ledger, { ...result, ref: fullRef(result.ref) });
  const tip = await servedCommit(repository, source);
  if (tip && !(await hasCommit(repository, tip)))
    await fetchObjects(repository, { name: source.url, url: source.url }, [source.ref]);
  return tip;
}

/** The handed branch has at least the claim's commit by now, so the work is merged into it. Any other ref only moves forward. */
async function commitToPush(synced: SyncedRelay, result: CheckedRef, tip: string | undefined): Promise<string> {
  const { repository } = synced.ledger;
  const { commit, ref } = result;
  if (!(await hasCommit(repository, commit)))
    throw stop("COMMIT_MISSING", `the evidence names ${shortId(commit)}, which is not in this clone`, {
      hint: "the executor has to make the bundle again",
    });
  const base = tip && (await mergeBase(repository, tip, commit));
  if (tip === undefined || base === tip) return commit;
  const tree =
    base && isHanded(synced, result) ? await mergedTree(repository, { base, ours: tip, theirs: commit }) : undefined;
  if (tree)
    return commitTree(repository, tree, { parents: [tip, commit], message: `Merge the offline work on ${synced.id}` });
  throw stop("CONFLICT", `the work conflicts with what was pushed to ${ref} meanwhile`, {
    hint: `the executor merges ${ref} into it, and runs \`baton ready ${synced.id}\` again`,
  });
}
