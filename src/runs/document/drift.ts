// What has changed on the base branch and on the run's own branch since the run last worked.

import { changesBetween, git, isAncestor, listRemote, mergeBase, type Remote, resolveAll, tipRef } from "#git";
import type { Ledger } from "#ledger";
import { purgedSnapshots } from "#ledger";
import { ignoreUnreachable } from "#system";
import type { RunLog } from "../log.ts";
import { lastStepCommit } from "../state.ts";

export interface RunDrift {
  /** Undefined unless the base branch has commits that the run did not start from. */
  base: { branch: string; commit: string; commits: number; overlap: string[] } | undefined;
  /** The tip of the run's branch on the remote, where it has gone past the last finished step. */
  branch: string | undefined;
  /** Whether the remote has the stop's snapshot. Undefined if the remote was not asked. */
  isShared: boolean | undefined;
  isPurged: boolean;
}

export async function measureRunDrift({ ledger, run }: RunLog, { mayAsk = false } = {}): Promise<RunDrift> {
  const { repository, remote } = ledger;
  const { base, base_branch: branch } = run.start.payload;
  const [baseCommit, published, ...tips] = await resolveAll(repository, [
    `${base}^{commit}`,
    tipRef(remote, run.branch),
    ...(branch ? [tipRef(remote, branch), tipRef(undefined, branch)] : []),
  ]);
  const isAhead =
    run.stop &&
    published &&
    (await isAncestor(repository, lastStepCommit(run), published)) &&
    (await changesBetween(repository, lastStepCommit(run), published)).length > 0;
  const ref = run.stop?.uncertified?.ref;
  const isPurged = (await purgedSnapshots(ledger)).has(run.stop?.uncertified?.snapshot ?? "");
  const isShared = remote && mayAsk && ref && !isPurged ? await isOnRemote(ledger, remote, ref) : undefined;
  const drift: RunDrift = {
    base: undefined,
    branch: isAhead && (remote || run.stop?.disposition !== "leave") ? published : undefined,
    isShared,
    isPurged,
  };
  const touched = new Set([
    ...run.finished.flatMap(({ result }) => result.finished.paths),
    ...(run.stop?.uncertified?.paths ?? []),
  ]);
  for (const commit of tips) {
    if (!branch || !baseCommit || !commit || (await isAncestor(repository, commit, base))) continue;
    const changes = await changesBetween(repository, (await mergeBase(repository, base, commit)) ?? base, commit);
    const commits = Number(await git(repository, ["rev-list", "--count", commit, "--not", base]));
    const overlap = changes.map(({ path }) => path).filter((path) => touched.has(path));
    return { ...drift, base: { branch, commit, commits, overlap } };
  }
  return drift;
}

async function isOnRemote({ repository }: Ledger, remote: Remote, ref: string): Promise<boolean | undefined> {
  return (await listRemote(repository, remote, [ref]).catch(ignoreUnreachable))?.refs.has(ref);
}
