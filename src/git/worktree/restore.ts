// Restoring a snapshot into a working tree.

import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { slashPath, unlessMissing } from "#system";
import { prepareLfsRestore } from "../lfs/checkout.ts";
import { withLfsContent } from "../lfs/filter.ts";
import { beginsLfsContent } from "../lfs/store.ts";
import { changesBetween, listFiles, type PathChange, readBlobs, resolve } from "../objects.ts";
import type { Repository } from "../repository.ts";
import { type GitOptions, git, gitErrorLines, literal, tryGit } from "../run.ts";
import type { Obstacle } from "./advance-branch.ts";
import {
  hiddenEdits,
  INDEX_FLAGS,
  type IndexFlag,
  indexEntries,
  operationIn,
  SUBMODULE_MODE,
  setIndexFlag,
} from "./index-flags.ts";
import { addFromInput, type Snapshot, withIndexCopy } from "./snapshot.ts";

export interface RestoreTarget extends Pick<Snapshot, "tree" | "indexTree"> {
  /** The tree of the commit that HEAD will be at. What differs from it is written even outside a sparse checkout. */
  headTree?: string;
  /** Paths to mark as `git add --intent-to-add` does. */
  intended?: readonly string[] | undefined;
}

export interface BlockingPath {
  kind: "staged" | "changed" | "untracked" | "ignored" | IndexFlag;
  path: string;
}

export interface RestoreConflict extends Obstacle {
  /** Empty where the cause is no file that Baton can name. */
  files: BlockingPath[];
}

/**
 * Makes the files those of `wanted.tree`, and the index `wanted.indexTree`, unless that would lose anything that is
 * here `now`. Untracked files that are not in the way stay. Neither HEAD nor a submodule's checkout moves.
 * If an LFS object cannot be had, it throws before any file changes.
 */
export async function restoreSnapshot(
  repository: Repository,
  now: Snapshot,
  wanted: RestoreTarget,
): Promise<RestoreConflict | undefined> {
  const operation = operationIn(repository);
  if (operation !== undefined) return { reasons: [`\`git ${operation}\` is in progress`], files: [] };
  const [local, differing] = await Promise.all([
    changesBetween(repository, now.headTree, now.tree),
    changesBetween(repository, now.tree, wanted.tree),
  ]);
  const difference = new Map(differing.map((change) => [change.path, change]));
  const halfWritten = await halfWrittenFiles(repository, wanted.tree, differing);
  const files = (await filesInTheWay(repository, { now, wanted, local, difference })).filter(
    ({ kind, path }) => kind === "staged" || !halfWritten.has(path),
  );
  if (files.length > 0) return { reasons: files.map(({ kind, path }) => `${kind} ${path}`), files };
  const strays = local
    .filter(({ path, before }) => before === undefined && difference.has(path) && !halfWritten.has(path))
    .map(({ path }) => path);
  const hasLfsFiles = await prepareLfsRestore(repository, { from: now.tree, trees: [wanted.tree, wanted.indexTree] });
  return withIndexCopy(repository, async (plain) => {
    const onCopy = hasLfsFiles ? withLfsContent(plain) : plain;
    // Load the current files, without unrelated new ones, into the index copy, so that git rewrites only what differs.
    await git(repository, ["read-tree", "--reset", "-i", now.tree], onCopy);
    await git(repository, ["update-index", "--force-remove", "-z", "--stdin"], { ...onCopy, input: strays.join("\0") });
    await tryGit(repository, ["update-index", "-q", "--refresh"], onCopy);
    const from = await git(repository, ["write-tree"], onCopy);
    const merge = ["-m", "-u", "--no-recurse-submodules", from, wanted.tree];
    // A dry run first, to tell a refusal, which changes nothing, from a failure halfway through.
    const result = await tryGit(repository, ["read-tree", "--dry-run", ...merge], onCopy);
    if (result.exitCode !== 0) return { reasons: gitErrorLines(result), files: [] };
    repository.context.rerun.note(`thaw ${wanted.tree}`, from);
    await git(repository, ["read-tree", ...merge], onCopy);
    await git(repository, ["read-tree", "--reset", "-i", "--no-recurse-submodules", wanted.indexTree]);
    await restoreIndexFlags(repository, { headTree: now.headTree, ...wanted }, onCopy);
    await tryGit(repository, ["update-index", "-q", "--refresh"]);
    return undefined;
  });
}

/** The files that an interrupted restore left missing or half written. */
async function halfWrittenFiles(
  repository: Repository,
  tree: string,
  differing: readonly PathChange[],
): Promise<Set<string>> {
  const [from] = repository.context.rerun.recall(`thaw ${tree}`);
  if (from === undefined || !(await resolve(repository, from))) return new Set();
  const due = new Set((await changesBetween(repository, from, tree)).map(({ path }) => path));
  const halfWritten = new Set<string>();
  for (const { path, before, after } of differing.filter((change) => due.has(change.path))) {
    const [have, whole] = await readBlobs(repository, [before ?? "", after ?? ""]);
    const isPrefix = have && whole?.subarray(0, have.length).equals(have);
    if (before === undefined || isPrefix || (await beginsLfsContent(repository, path, whole))) halfWritten.add(path);
  }
  return halfWritten;
}

export async function submodulesOf(repository: Repository, tree: string): Promise<Map<string, string>> {
  const entries = await listFiles(repository, tree);
  return new Map(entries.flatMap(({ mode, path, id }) => (mode === SUBMODULE_MODE ? [[path, id]] : [])));
}

interface TreeComparison {
  now: Snapshot;
  wanted: RestoreTarget;
  /** The uncommitted changes. */
  local: readonly PathChange[];
  /** What the restore would change, by path. */
  difference: ReadonlyMap<string, PathChange>;
}

async function filesInTheWay(
  repository: Repository,
  { now, wanted, local, difference }: TreeComparison,
): Promise<BlockingPath[]> {
  const [staged, stagedOtherwise, submodules, entries] = await Promise.all([
    changesBetween(repository, now.headTree, now.indexTree),
    changesBetween(repository, now.indexTree, wanted.indexTree),
    submodulesOf(repository, wanted.tree),
    indexEntries(repository),
  ]);
  const restaged = new Set(stagedOtherwise.map(({ path }) => path));
  const rewritten = entries.filter(({ path }) => difference.has(path));
  const blocking: BlockingPath[] = [];
  for (const { path } of staged) if (restaged.has(path)) blocking.push({ kind: "staged", path });
  for (const { path, before } of local) {
    const change = difference.get(path);
    if (change === undefined || (before === undefined && change.after === undefined)) continue;
    if (submodules.has(path) && existsSync(join(repository.top, path, ".git"))) continue;
    blocking.push({ kind: before === undefined ? "untracked" : "changed", path });
  }
  // Git would write over an ignored file without a word.
  for (const { path, before } of difference.values())
    if (before === undefined && hasIgnoredFileAt(repository, path, difference))
      blocking.push({ kind: "ignored", path });
  for (const { path, marks } of await hiddenEdits(repository, rewritten))
    for (const kind of marks) blocking.push({ kind, path });
  return blocking;
}

/**
 * Clears skip-worktree and assume-unchanged on files with restored changes, and keeps the rest of a sparse checkout.
 */
async function restoreIndexFlags(
  repository: Repository,
  { headTree, indexTree, tree, intended = [] }: RestoreTarget & Pick<Snapshot, "headTree">,
  onCopy: GitOptions,
): Promise<void> {
  const [staged, unstaged, written, indexed] = await Promise.all([
    changesBetween(repository, headTree, indexTree),
    changesBetween(repository, indexTree, tree),
    indexEntries(repository, onCopy),
    indexEntries(repository),
  ]);
  const uncommitted = new Set([...staged, ...unstaged].map(({ path }) => path));
  const skipped = written.flatMap(({ path, marks }) => (marks.includes("skip-worktree") ? path : []));
  const missing = skipped.filter(
    (path) => uncommitted.has(path) && unlessMissing(() => lstatSync(join(repository.top, path))) === undefined,
  );
  if (missing.length > 0) {
    await setIndexFlag(repository, { mark: "no-skip-worktree", paths: missing }, onCopy);
    await git(repository, ["checkout-index", "-z", "--stdin"], { ...onCopy, input: missing.join("\0") });
  }
  await setIndexFlag(repository, { mark: "skip-worktree", paths: skipped.filter((path) => !uncommitted.has(path)) });
  for (const mark of INDEX_FLAGS) {
    const paths = indexed.flatMap(({ path, marks }) => (marks.includes(mark) && uncommitted.has(path) ? path : []));
    await setIndexFlag(repository, { mark: `no-${mark}`, paths });
  }
  const untracked = new Set(unstaged.flatMap(({ path, before }) => (before === undefined ? path : [])));
  const input = intended.flatMap((path) => (untracked.has(path) ? literal(path) : [])).join("\0");
  if (input !== "") await git(repository, [...addFromInput(repository), "--intent-to-add", "--force"], { input });
}

/** Whether an ignored file is at `path`, inside a folder at `path`, or in the place of one of its parent folders. */
function hasIgnoredFileAt({ top }: Repository, path: string, known: ReadonlyMap<string, unknown>): boolean {
  const parts = path.split("/");
  for (let length = 1; length <= parts.length; length++) {
    const route = parts.slice(0, length).join("/");
    const status = unlessMissing(() => lstatSync(join(top, route)));
    if (status === undefined) return false;
    if (!status.isDirectory()) return route === path || !known.has(route);
  }
  const inside = new Bun.Glob("**").scanSync({ cwd: join(top, path), dot: true });
  return (
    [...inside].some((file) => !known.has(slashPath(top, join(top, path, file)))) &&
    !existsSync(join(top, path, ".git"))
  );
}
