import { join } from "node:path";
import { readIfPresent } from "#system";
import type { GitLocation } from "../locate.ts";
import { type GitPlace, gitList, gitOrUndefined, LOG } from "../run.ts";

/** Undefined when HEAD is detached. */
export async function currentBranch(place: GitPlace): Promise<string | undefined> {
  return (await symbolicRef(place, "HEAD"))?.replace(/^refs\/heads\//, "");
}

/** The ref that `name` stands for, if it is a symbolic one. Git is asked only where its file does not say. */
export async function symbolicRef(place: GitPlace & Partial<GitLocation>, name: string): Promise<string | undefined> {
  const folder = name === "HEAD" ? place.gitDirectory : place.commonDirectory;
  // With refs in a table, HEAD's file names `refs/heads/.invalid`, and the others have none.
  const named =
    folder && /^ref: (refs\/(?!heads\/\.)\S+)\n$/.exec(readIfPresent(join(folder, name))?.toString() ?? "")?.[1];
  return named || gitOrUndefined(place, ["symbolic-ref", "--quiet", name]);
}

/** The top of the working tree that has `branch` checked out. */
export async function checkoutOf(place: GitPlace, branch: string): Promise<string | undefined> {
  if ((await currentBranch(place)) === branch) return place.top;
  const ref = `refs/heads/${branch}`;
  const records = await gitList(place, ["for-each-ref", "--format=%(refname) %(worktreepath)", ref]);
  return records.find((record) => record.startsWith(`${ref} `))?.slice(ref.length + 1) || undefined;
}

/** A rebase detaches HEAD, but it will want the branch back where it left it. */
export function isRebasing(location: GitLocation, branch: string): boolean {
  const files = ["rebase-merge", "rebase-apply"].map((folder) => join(location.gitDirectory, folder, "head-name"));
  return files.some((file) => readIfPresent(file)?.toString().trim() === `refs/heads/${branch}`);
}

/** Paths that differ from HEAD, staged or not. */
export async function changedPaths(place: GitPlace, options: { untracked: boolean }): Promise<string[]> {
  const untracked = options.untracked
    ? ["--untracked-files=normal"]
    : ["--untracked-files=no", "--ignore-submodules=untracked"];
  const records = await gitList(place, ["status", "--porcelain", "-z", "--no-renames", ...untracked]);
  return records.map((record) => record.slice(3));
}

/** The paths that were changed since a commit, by later commits or in the working tree. It takes no lock, as `git diff` would. */
export async function pathsChangedSince(place: GitPlace, commit: string): Promise<string[]> {
  const [committed, records] = await Promise.all([
    gitList(place, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", commit, "HEAD", "--"]),
    gitList(place, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]),
  ]);
  return [...committed, ...records.map((record) => record.slice(3))];
}

/** The files and folders that are neither tracked nor ignored. */
export function untrackedPaths(place: GitPlace): Promise<string[]> {
  return gitList(place, ["ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory"]);
}

/** `abc1234 Subject` for each commit that `revisions` select, as `git log` reads them. Unknown ones are skipped. */
export async function describeCommits(place: GitPlace, revisions: readonly string[]): Promise<string[]> {
  return gitList(place, [...LOG, "--format=%h %s", ...revisions, "--"]);
}

/** The recent commits that were made in this working tree, and not fetched, as far as its reflog goes. */
export async function commitsMadeIn(place: GitPlace): Promise<Set<string>> {
  const log = await gitOrUndefined(place, [
    ...LOG,
    "--walk-reflogs",
    "--max-count=500",
    "--format=%H %gs",
    "HEAD",
    "--",
  ]);
  return new Set(
    log?.match(
      /^[0-9a-f]+(?= (?:commit|cherry-pick|revert|am\b|.*\((?:pick|reword|squash|fixup)\):|.*: Merge made))/gm,
    ),
  );
}
