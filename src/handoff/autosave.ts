// Uncommitted files that a hook saved. Unlike a handoff, a save is no event: it never leaves the clone, and offers no claim.
import {
  changesBetween,
  commitTree,
  currentBranch,
  git,
  gitList,
  isClean,
  literal,
  pathsChangedSince,
  type Repository,
  restoreSnapshot,
  takeSnapshot,
  withIndexCopy,
} from "#git";
import { decodeName, encodeName, formatTime, shellWord, stop } from "#system";
import { requireNoOperation, restoreConflictError } from "./local-work.ts";

/** A save's ref is `BEAN/NUMBER/COMMIT` under this. `purge` deletes every ref that ends with a purged commit. */
export const AUTOSAVE_REFS = "refs/baton-local/saved/";

export interface Autosave {
  bean: string;
  /** Counts the bean's saves. */
  number: number;
  ref: string;
  /** Its parents are HEAD and the index, as those of a stash are. */
  commit: string;
  at: string;
  /** Empty where HEAD was detached. */
  branch: string;
  /** The event that the work went on from. Once a later one has the work, the save is out of date. */
  after: string;
}

/** Oldest first. */
export async function loadAutosaves(repository: Repository, bean?: string): Promise<Autosave[]> {
  const format = "--format=%(refname) %(subject)";
  const folder = bean === undefined ? AUTOSAVE_REFS : `${AUTOSAVE_REFS}${encodeName(bean)}/`;
  const saves = (await gitList(repository, ["for-each-ref", format, folder])).map((line) => {
    const [ref = ""] = line.split(" ");
    const [name = "", number, commit = ""] = ref.slice(AUTOSAVE_REFS.length).split("/");
    const [, at = "", after = "", branch = ""] = / at (\S+) after (\S+)(?: on (\S+))?$/.exec(line) ?? [];
    return { bean: decodeName(name), number: Number(number), ref, commit, at, branch, after };
  });
  return saves.sort((a, b) => a.number - b.number);
}

/** It replaces the bean's earlier saves, but for those with a file that has since gone from the working tree. */
export async function autosave(
  repository: Repository,
  { bean, after }: Pick<Autosave, "bean" | "after">,
): Promise<void> {
  const [snapshot, branch, earlier] = await Promise.all([
    takeSnapshot(repository),
    currentBranch(repository),
    loadAutosaves(repository, bean),
  ]);
  const replaced = [];
  for (const save of earlier) {
    const isCovered = save.branch === (branch ?? "") && (await filesOf(repository, save)).lost.length === 0;
    if (isCovered || save.after !== after) replaced.push(save);
  }
  if (!isClean(snapshot) && snapshot.head !== undefined) {
    const message = `Saved by a hook at ${formatTime(repository.context.now())} after ${after}${branch ? ` on ${branch}` : ""}`;
    const parents = [snapshot.head];
    const index = await commitTree(repository, snapshot.indexTree, { parents, message: `The index of: ${message}` });
    const commit = await commitTree(repository, snapshot.tree, { parents: [...parents, index], message });
    const number = (earlier.at(-1)?.number ?? 0) + 1;
    await git(repository, ["update-ref", `${AUTOSAVE_REFS}${encodeName(bean)}/${number}/${commit}`, commit]);
  }
  await deleteAutosaves(repository, replaced);
}

export async function deleteAutosaves(repository: Repository, saves: readonly Pick<Autosave, "ref">[]): Promise<void> {
  const input = saves.map(({ ref }) => `delete ${ref}\n`).join("");
  if (input !== "") await git(repository, ["update-ref", "--stdin"], { input });
}

/** The files that were uncommitted. One is `lost` if the working tree has it as it was before that work. Nothing is written. */
export async function filesOf(
  repository: Repository,
  { commit }: Autosave,
): Promise<{ saved: string[]; lost: string[] }> {
  const [changes, differing] = await Promise.all([
    changesBetween(repository, `${commit}^`, commit),
    pathsChangedSince(repository, `${commit}^`),
  ]);
  const saved = changes.map(({ path }) => path);
  const present = new Set(differing);
  return { saved, lost: saved.filter((path) => !present.has(path)) };
}

/** Brings back the lost files, and leaves every other as it is. Returns their paths. */
export async function restoreAutosave(repository: Repository, save: Autosave): Promise<string[]> {
  if (save.branch !== "" && save.branch !== (await currentBranch(repository))) {
    throw stop("LOCAL_WORK", `the files of ${save.bean} were saved on ${save.branch}, which is not checked out`, {
      hint: `run \`git switch ${shellWord(save.branch)}\`, and resume again; nothing was changed`,
    });
  }
  const { lost } = await filesOf(repository, save);
  if (lost.length === 0) return [];
  requireNoOperation(repository);
  const now = await takeSnapshot(repository);
  const [tree, indexTree] = await Promise.all([
    treeWithFiles(repository, now.tree, { from: save.commit, paths: lost }),
    treeWithFiles(repository, now.indexTree, { from: `${save.commit}^2`, paths: lost }),
  ]);
  const conflict = await restoreSnapshot(repository, now, { tree, indexTree });
  if (conflict !== undefined) throw restoreConflictError(conflict);
  return lost;
}

function treeWithFiles(
  repository: Repository,
  tree: string,
  { from, paths }: { from: string; paths: readonly string[] },
): Promise<string> {
  return withIndexCopy(repository, async (onCopy) => {
    await git(repository, ["read-tree", tree], onCopy);
    const reset = ["reset", "--quiet", from, "--pathspec-from-file=-", "--pathspec-file-nul"];
    await git(repository, reset, { ...onCopy, input: paths.map(literal).join("\0") });
    return git(repository, ["write-tree"], onCopy);
  });
}
