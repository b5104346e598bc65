// The working tree and the index as git trees, read through a copy of the index so that the real one is untouched.

import { copyFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing, withScratch } from "#system";
import { resolveAll } from "../objects.ts";
import { isSwitchedOn, type Repository } from "../repository.ts";
import { type GitOptions, type GitPlace, git, gitList, gitOrUndefined, NO_HOOKS, runGit } from "../run.ts";

export interface Snapshot {
  /** Undefined before the first commit. */
  head: string | undefined;
  /** HEAD's tree, or the empty one. */
  headTree: string;
  indexTree: string;
  /** Every file that is not ignored, as git would commit it. */
  tree: string;
}

/** Settings that would write beside the real index, refuse a file, or run a program. */
export const ISOLATED_CONFIG = [
  ...["core.splitIndex=false", "core.safecrlf=false", "core.fsmonitor=false"].flatMap((setting) => ["-c", setting]),
  ...NO_HOOKS,
];

export const ISOLATED: GitOptions = { config: ISOLATED_CONFIG };

export function takeSnapshot(repository: Repository): Promise<Snapshot> {
  const { progress } = repository.context;
  return withIndexCopy(repository, async (onCopy) => {
    const [[head, committed], staged, untracked] = await Promise.all([
      resolveAll(repository, ["HEAD", "HEAD^{tree}"]),
      gitOrUndefined(repository, ["write-tree"], onCopy),
      gitList(repository, [...ISOLATED_CONFIG, "ls-files", "--others", "--exclude-standard", "-z"]),
    ]);
    const nested = untracked.filter((path) => path.endsWith("/"));
    for (const path of nested) progress.warn(`${path} is a repository of its own, and is left out`);
    if (staged === undefined) progress.warn("the index has unmerged files, so what is staged is not kept apart");
    const input = [":/", ...nested.map((path) => `:(top,literal,exclude)${path.slice(0, -1)}`)].join("\0");
    const args = [...ISOLATED_CONFIG, "-c", "core.safecrlf=warn", ...addFromInput(repository), "--all"];
    const added = await runGit(repository, args, { input, environment: { ...onCopy.environment, LANGUAGE: "C" } });
    const converted = [
      ...added.stderr.matchAll(/(?:of '(.*)', )?(?:CR)?LF will be replaced by (?:CR)?LF(?: in (.*)\.)?/g),
    ];
    if (converted.length > 0) {
      const others = converted.length > 1 ? ` and ${converted.length - 1} more` : "";
      progress.warn(
        `git converts the line ends of ${converted[0]?.slice(1).find(Boolean)}${others}, so those come back as a checkout would give them`,
      );
    }
    const headTree = committed ?? (await emptyTree(repository));
    return { head, headTree, indexTree: staged ?? headTree, tree: await git(repository, ["write-tree"], onCopy) };
  });
}

/** `git add` of the pathspecs on stdin. In a sparse checkout it would otherwise refuse a file outside the cone. */
export function addFromInput(repository: Repository): string[] {
  const sparse = isSwitchedOn(repository, "core.sparsecheckout") ? ["--sparse"] : [];
  return ["add", ...sparse, "--pathspec-from-file=-", "--pathspec-file-nul"];
}

/** A snapshot of the index alone. The working files are not read. */
export function stagedTree(repository: Repository): Promise<Snapshot> {
  return withIndexCopy(repository, async (onCopy) => {
    const [head, committed] = await resolveAll(repository, ["HEAD", "HEAD^{tree}"]);
    const tree = await git(repository, ["write-tree"], onCopy);
    return { head, headTree: committed ?? (await emptyTree(repository)), indexTree: tree, tree };
  });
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
