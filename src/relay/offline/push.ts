// Pushing the commits that offline evidence names, within the limits and never with force.

import {
  advanceBranch,
  commitTree,
  fetchObjects,
  fullRef,
  hasCommit,
  isAncestor,
  type LimitsCheck,
  mergeBase,
  mergedTree,
  PushRefusedError,
  pushUserCommits,
  servedCommit,
  shortId,
  shortRef,
  startPushRetry,
} from "#git";
import { fetchLedger, withRemoteLock } from "#ledger";
import { requireWithinLimits } from "#relay/acts";
import type { Address } from "#relay/contract";
import { isHanded, locate, resultsIn } from "#relay/inputs";
import { allowsPush, type CheckedCommit } from "#relay/rules";
import type { UndeliveredOrigin } from "#relay/store";
import { droppedHistory, droppedHistoryError, type SyncedRelay, tipOf } from "#relay/store";
import { type ProgramResult, stop } from "#system";
import { mergeDeliveredWork } from "./branch/merge.ts";

type WorkOrigin = Extract<UndeliveredOrigin, "here" | "bundle" | "branch">;
type CheckedRef = Address & { commit: string };

/** Returns the refs that were moved. */
export async function pushCheckedCommits(
  synced: SyncedRelay,
  commits: readonly CheckedCommit[],
  origin: WorkOrigin,
): Promise<string[]> {
  const moved = [];
  for (const result of resultsIn(synced, commits)) {
    const isWork = isHanded(synced, result) || allowsPush(synced.relay.contract, result);
    if (isWork && (await pushCheckedCommit(synced, result, origin)))
      moved.push(result.url ? `${result.url}#${result.ref}` : result.ref);
  }
  return moved;
}

async function pushCheckedCommit(synced: SyncedRelay, result: CheckedRef, origin: WorkOrigin): Promise<boolean> {
  const { repository, remote, context } = synced.ledger;
  const { url } = locate(synced.ledger, result);
  const destination = { name: (result.url === "" && remote?.name) || url, url };
  const checkLimits: LimitsCheck = (request) =>
    requireWithinLimits(synced, request, { fromBundle: origin === "bundle" });
  const ref = fullRef(result.ref);
  const retry = startPushRetry(context, `the work on ${result.ref}`);
  let from = await fetchTip(synced, result);
  for (let pushed = false; ; pushed = true) {
    if (from !== undefined && (await isAncestor(repository, result.commit, from))) return pushed;
    const to = await commitToPush(synced, { ...result, origin }, from);
    const request = { repository, remote: destination, updates: [{ ref, from, to, forced: false }] };
    if (url === repository.top) {
      await checkLimits(request);
      const obstacle = await advanceBranch(repository, { branch: result.ref, commit: to });
      if (obstacle === undefined) return true;
      throw stop("BRANCH_BLOCKED", `${result.ref} cannot take the work`, {
        details: obstacle.reasons,
        hint: "commit or move aside what is in the way, and run `baton sync` again",
      });
    }
    const rejection = await pushUserCommits(request, checkLimits).then(() => undefined, keepRejection);
    if (rejection) await retry.pause();
    const before = from;
    from = await fetchTip(synced, result);
    if (rejection === undefined) return true;
    if (from === undefined || !(await isAncestor(repository, result.commit, from)))
      retry.recordRejection(rejection, { before: [before], after: [from] });
  }
}

function keepRejection(error: unknown): ProgramResult {
  if (error instanceof PushRefusedError) return error.result;
  throw error;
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

/** The claim's commit has reached the handed branch by now, so the work is merged there. Other refs only fast-forward. */
async function commitToPush(
  synced: SyncedRelay,
  result: CheckedRef & { origin: WorkOrigin },
  tip: string | undefined,
): Promise<string> {
  const { repository } = synced.ledger;
  const { commit, ref } = result;
  if (!(await hasCommit(repository, commit)))
    throw stop("COMMIT_MISSING", `the evidence names ${shortId(commit)}, which is not in this clone`, {
      hint: "the executor has to make the bundle again",
    });
  const dropped = result.url === "" ? await droppedHistory(synced, commit, shortRef(ref)) : undefined;
  if (dropped) throw await droppedHistoryError(synced, dropped, shortRef(ref));
  const base = tip && (await mergeBase(repository, tip, commit));
  if (tip === undefined || base === tip) return commit;
  const delivered = result.origin === "branch" && (await mergeDeliveredWork(synced, { tip, work: commit }));
  if (delivered) return delivered;
  const tree =
    base && delivered === false && isHanded(synced, result)
      ? await mergedTree(repository, { base, ours: tip, theirs: commit })
      : undefined;
  if (tree)
    return commitTree(repository, tree, {
      parents: [tip, commit],
      message: `Merge the offline work on ${synced.id}`,
      onBranch: true,
    });
  throw stop("CONFLICT", `the work conflicts with what was pushed to ${ref} meanwhile`, {
    hint: `the executor merges ${ref} into it, and runs \`baton ready ${synced.id}\` again`,
  });
}
