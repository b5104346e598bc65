// The working tree and the index as git trees, read through a copy of the index so that the real one is untouched.

import { copyFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing, withScratch } from "#system";
import { isSwitchedOn, type Repository } from "../repository.ts";
import { type GitOptions, type GitPlace, git, NO_HOOKS } from "../run.ts";

export interface Snapshot {
  /** Undefined before the first commit. */
  head: string | undefined;
  /** HEAD's tree, or the empty one. */
  headTree: string;
  indexTree: string;
  /** Every file that is not ignored and was not before, as git would commit it. */
  tree: string;
}

/** Settings that would write beside the real index, refuse a file, run a program, or hide an edit. */
export const ISOLATED_CONFIG = [
  ...["core.splitIndex=false", "core.safecrlf=false", "core.fsmonitor=false", "core.ignoreStat=false"].flatMap(
    (setting) => ["-c", setting],
  ),
  ...NO_HOOKS,
];

export const ISOLATED: GitOptions = { config: ISOLATED_CONFIG };

/** `git add` of the pathspecs on stdin. In a sparse checkout it would otherwise refuse a file outside the cone. */
export function addFromInput(repository: Repository): string[] {
  const sparse = isSwitchedOn(repository, "core.sparsecheckout") ? ["--sparse"] : [];
  return ["add", ...sparse, "--pathspec-from-file=-", "--pathspec-file-nul"];
}

export function isClean({ headTree, indexTree, tree }: Snapshot): boolean {
  return tree === headTree && indexTree === headTree;
}

export function emptyTree(place: GitPlace): Promise<string> {
  return git(place, ["mktree"], { input: "" });
}

/** Runs `work` with git options that point at a temporary copy of the index. */
export function withIndexCopy<T>(repository: Repository, work: (onCopy: GitOptions) => Promise<T>): Promise<T> {
  return withScratch(repository.context, (folder) => {
    const index = join(repository.gitDirectory, "index");
    const copy = join(folder, "index");
    unlessMissing(() => {
      // Git distrusts its record of any file that is as new as the index, so the copy must not look newer.
      const { mtime } = statSync(index);
      copyFileSync(index, copy);
      utimesSync(copy, mtime, mtime);
    });
    return work({ ...ISOLATED, environment: { GIT_INDEX_FILE: copy } });
  });
}
