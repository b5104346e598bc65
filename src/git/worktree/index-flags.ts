// State that a snapshot's trees cannot hold: index flags, edits hidden by them, and work inside submodules.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { locateGit } from "../locate.ts";
import { isSwitchedOn, type Repository } from "../repository.ts";
import { type GitOptions, type GitPlace, git, gitList, tryGit } from "../run.ts";
import { ISOLATED, withIndexCopy } from "./snapshot.ts";
import { describeCommits } from "./status.ts";

export const INDEX_FLAGS = ["assume-unchanged", "skip-worktree"] as const;
export type IndexFlag = (typeof INDEX_FLAGS)[number];

export interface IndexEntry {
  path: string;
  id: string;
  marks: IndexFlag[];
  isSubmodule: boolean;
}

export const SUBMODULE_MODE = "160000";
const MAX_LISTED_FILES = 10;

const OPERATIONS = [
  ["rebase-merge", "rebase"],
  ["rebase-apply/applying", "am"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
] as const;

/** The merge, rebase or similar operation that is in progress here, if any. */
export function operationIn({ gitDirectory }: Repository): string | undefined {
  return OPERATIONS.find(([file]) => existsSync(join(gitDirectory, file)))?.[1];
}

export async function indexEntries(place: GitPlace, options = ISOLATED): Promise<IndexEntry[]> {
  return (await gitList(place, ["ls-files", "--stage", "-v", "-z"], options)).map((record) => ({
    path: record.slice(record.indexOf("\t") + 1),
    id: record.split(" ", 3)[2] ?? "",
    marks: INDEX_FLAGS.filter((mark) => (mark === "skip-worktree" ? /^s/i : /^[a-z]/).test(record)),
    isSubmodule: record.startsWith(SUBMODULE_MODE, 2),
  }));
}

export async function setIndexFlag(
  place: GitPlace,
  { mark, paths }: { mark: IndexFlag | `no-${IndexFlag}`; paths: readonly string[] },
  options = ISOLATED,
): Promise<void> {
  if (paths.length === 0) return;
  await git(place, ["update-index", `--${mark}`, "-z", "--stdin"], { ...options, input: paths.join("\0") });
}

/** With `core.ignoreStat`, git marks every file assume-unchanged, so the mark is nobody's wish to hide an edit. */
export function marksEveryFile(repository: Repository): boolean {
  return isSwitchedOn(repository, "core.ignorestat");
}

/** Clears the marks that `core.ignoreStat` set, in a copy of the index, so that git looks at the files. */
export async function clearAutomaticFlags(repository: Repository, onCopy: GitOptions): Promise<void> {
  if (!marksEveryFile(repository)) return;
  const entries = await indexEntries(repository, onCopy);
  const paths = entries.flatMap(({ path, marks }) => (marks.includes("assume-unchanged") ? path : []));
  await setIndexFlag(repository, { mark: "no-assume-unchanged", paths }, onCopy);
}

/** The entries whose files are edited although assume-unchanged or skip-worktree hides that from a snapshot. */
export async function hiddenEdits(repository: Repository, entries: readonly IndexEntry[]): Promise<IndexEntry[]> {
  // A sparse checkout marks every file that it leaves out.
  const isSparse = isSwitchedOn(repository, "core.sparsecheckout");
  const isAutomatic = marksEveryFile(repository);
  const marked = entries.filter(({ path, marks }) =>
    marks.includes("skip-worktree")
      ? !isSparse || existsSync(join(repository.top, path))
      : marks.length > 0 && !isAutomatic,
  );
  if (marked.length === 0) return [];
  return withIndexCopy(repository, async (onCopy) => {
    const paths = marked.map(({ path }) => path);
    for (const mark of INDEX_FLAGS) await setIndexFlag(repository, { mark: `no-${mark}`, paths }, onCopy);
    await tryGit(repository, ["update-index", "-q", "--refresh"], onCopy);
    const edited = new Set(await gitList(repository, ["diff-files", "--name-only", "-z"], onCopy));
    return marked.filter(({ path }) => edited.has(path));
  });
}

/** The paths that `git add --intent-to-add` has marked. */
export function intendedPaths(place: GitPlace): Promise<string[]> {
  return gitList(place, ["diff-files", "--ita-invisible-in-index", "--diff-filter=A", "--name-only", "-z"], ISOLATED);
}

/** Warnings about what a snapshot leaves out: hidden edits, and submodule commits that are not pushed. */
export async function workOutsideSnapshot(repository: Repository): Promise<{ edits: string[]; commits: string[] }> {
  const entries = await indexEntries(repository);
  const hidden = await hiddenEdits(repository, entries);
  const edits = hidden
    .slice(0, MAX_LISTED_FILES)
    .map(({ path, marks }) => `the edits to ${path} are left out, because the file is marked ${marks.join(" and ")}`);
  if (hidden.length > edits.length)
    edits.push(`the edits to ${hidden.length - edits.length} more marked files are left out`);
  const commits = [];
  for (const path of new Set(entries.flatMap((entry) => (entry.isSubmodule ? entry.path : [])))) {
    const place = { context: repository.context, top: join(repository.top, path) };
    if (!existsSync(join(place.top, ".git"))) continue;
    const [isChanged, [unpushed]] = await Promise.all([
      hasUncommittedFiles(repository, place.top),
      describeCommits(place, ["--max-count=1", "HEAD", "--not", "--remotes", "--tags"]),
    ]);
    if (isChanged) edits.push(`the uncommitted files in the submodule ${path} are left out`);
    if (unpushed)
      commits.push(
        `the commit ${unpushed.split(" ", 1)[0]} of the submodule ${path} is left out: it has to be pushed from there`,
      );
  }
  return { edits, commits };
}

/** Whether a submodule has any, also where a mark in its index or a setting hides them from `git status`. */
async function hasUncommittedFiles(parent: Repository, top: string): Promise<boolean> {
  const location = locateGit(top);
  if (location?.top !== top) return false;
  const place = { context: parent.context, top };
  const status = ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"];
  if ((await git(place, status, ISOLATED)) !== "") return true;
  const marked = (await indexEntries(place)).filter(
    ({ path, marks }) => marks.length > 0 && existsSync(join(top, path)),
  );
  return (await hiddenEdits({ ...parent, ...location, gitConfig: [] }, marked)).length > 0;
}

/** How to get rid of what `workOutsideSnapshot` calls edits. */
export const HIDDEN_EDITS_HINT =
  "undo those edits, or clear a file's mark with `git update-index --no-assume-unchanged FILE` or `--no-skip-worktree`, and commit a submodule's files in the submodule";
