// A document describes one tree at one time. This is what has changed around it since.
import { changesBetween, isAncestor, mergeBase, resolveAll } from "../git/objects.ts";
import { tipRef } from "../git/remote.ts";
import { git } from "../git/run.ts";
import type { Log } from "./log.ts";
import { boundaryOf } from "./state.ts";

export interface Expiry {
  /** Undefined unless the base branch has commits that the run did not start from. */
  base: { branch: string; commit: string; commits: number; overlap: string[] } | undefined;
  /** The tip of the run's branch on the remote, where it has gone past the last finished step. */
  branch: string | undefined;
}

export async function expiryOf({ ledger: { repository, remote }, run }: Log): Promise<Expiry> {
  const { base, base_branch: branch } = run.start.payload;
  const [known, own, ...tips] = await resolveAll(repository, [
    `${base}^{commit}`,
    tipRef(remote, run.branch),
    ...(branch ? [tipRef(remote, branch), tipRef(undefined, branch)] : []),
  ]);
  const isAhead =
    run.stop?.disposition !== "leave" &&
    own &&
    own !== boundaryOf(run) &&
    (await isAncestor(repository, boundaryOf(run), own));
  const expiry: Expiry = { base: undefined, branch: run.stop && isAhead ? own : undefined };
  const touched = new Set([
    ...run.finished.flatMap(({ result }) => result.finished.paths),
    ...(run.stop?.work?.paths ?? []),
  ]);
  for (const commit of tips) {
    if (!branch || !known || !commit || (await isAncestor(repository, commit, base))) continue;
    const changes = await changesBetween(repository, (await mergeBase(repository, base, commit)) ?? base, commit);
    const commits = Number(await git(repository, ["rev-list", "--count", commit, "--not", base]));
    return {
      ...expiry,
      base: { branch, commit, commits, overlap: changes.map(({ path }) => path).filter((path) => touched.has(path)) },
    };
  }
  return expiry;
}
