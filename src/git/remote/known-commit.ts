// Git packs the history of every ref in a push, even of one that it holds back as out of date, less only what it can
// reach from the remote's refs. If someone has just moved that ref to an unknown commit, its whole history is sent.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratch } from "#system";
import { withVariables } from "../place.ts";
import type { Repository } from "../repository.ts";
import { gitList } from "../run.ts";
import { type Remote, tipRef } from "./remote.ts";

/** It is enough that one of them has not moved. */
const MAX_BRANCHES = 50;

/**
 * Runs `push` so that git leaves out the history of `commit`, which the remote is known to have. Only `push.negotiate`
 * could tell git that directly, and it costs a connection. So for this one push, a graft makes `commit` a parent of the
 * remote's branches. A git without grafts just sends more, and a remote that lacks `commit` rejects the push.
 *
 * `ownBranches` begins the names of the branches that may be in that history.
 */
export async function withKnownCommit<T>(
  repository: Repository,
  { remote, commit, ownBranches }: { remote: Remote; commit: string; ownBranches: string },
  push: (grafted: Repository) => Promise<T>,
): Promise<T> {
  const listing = [`--count=${MAX_BRANCHES}`, "--format=%(refname) %(objectname) %(parent)", tipRef(remote, "")];
  const grafts = (await gitList(repository, ["for-each-ref", ...listing]))
    .filter((line) => !line.startsWith(tipRef(remote, ownBranches)))
    .map((line) => `${line.slice(line.indexOf(" ")).trim()} ${commit}\n`);
  return withScratch(repository.context, (folder) => {
    const file = join(folder, "grafts");
    writeFileSync(file, [...new Set(grafts)].join(""));
    return push(withVariables(repository, { GIT_GRAFT_FILE: file }));
  });
}
