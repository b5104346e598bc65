// Git packs the history of every ref in a push, even of one that it holds back as out of date, less only what it can
// reach from the remote's refs. If someone has just moved that ref to an unknown commit, its whole history is sent.

import { writeAtomically } from "#system";
import { withVariables } from "../place.ts";
import type { Repository } from "../repository.ts";
import { gitList } from "../run.ts";
import { statePath } from "../state-files.ts";
import { type Remote, tipRef } from "./remote.ts";

/** It is enough that one of them has not moved. */
const MAX_BRANCHES = 50;

/**
 * The same repository, for one push that leaves out the history of `commit`, which the remote is known to have. Only
 * `push.negotiate` could tell git that directly, and it costs a connection. So a graft makes `commit` a parent of the
 * remote's branches. A git without grafts just sends more, and a remote that lacks `commit` rejects the push.
 *
 * `ownBranches` begins the names of the branches that may be in that history. Call this under the remote lock.
 */
export async function withKnownCommit(
  repository: Repository,
  { remote, commit, ownBranches }: { remote: Remote; commit: string; ownBranches: string },
): Promise<Repository> {
  const listing = [`--count=${MAX_BRANCHES}`, "--format=%(refname) %(objectname) %(parent)", tipRef(remote, "")];
  const grafts = (await gitList(repository, ["for-each-ref", ...listing]))
    .filter((line) => !line.startsWith(tipRef(remote, ownBranches)))
    .map((line) => `${line.slice(line.indexOf(" ")).trim()} ${commit}\n`);
  const file = statePath(repository, "cache", "grafts");
  writeAtomically(file, [...new Set(grafts)].join(""));
  return withVariables(repository, { GIT_GRAFT_FILE: file });
}
