// Preparing a checkout, so that it writes the content of LFS files and cannot stop halfway for want of one.

import { join } from "node:path";
import { readBlob, resolve } from "../objects.ts";
import type { Remote } from "../remote/remote.ts";
import { openRepository, type Repository } from "../repository.ts";
import { type GitPlace, git } from "../run.ts";
import { fetchLfsObjects, fillLfsStore, lfsConfigOf } from "./fetch.ts";
import { addLfsFilter, leavesLfsPointers, requireLfsFilter, requireLfsProgram } from "./filter.ts";
import { distinctLfsPointers, hasUsedLfs, lfsFilesIn, lfsPointersAt, usesLfs } from "./pointers.ts";
import { copyLfsObjects, lfsStoreOf } from "./store.ts";

/**
 * Gets the objects that a restore needs to take the working tree from the tree `from` to each of `trees`. Returns
 * whether there are any, in which case the files are to be written with `withLfsContent`.
 */
export async function prepareLfsRestore(
  repository: Repository,
  { from, trees }: { from: string | undefined; trees: readonly string[] },
): Promise<boolean> {
  if (!(await usesLfs(repository, trees))) return false;
  const lists = await Promise.all([...new Set(trees)].map((tree) => lfsFilesIn(repository, tree, from)));
  const pointers = distinctLfsPointers(lists.flat());
  if (pointers.length === 0) return false;
  const head = leavesLfsPointers(repository) ? await resolve(repository, "HEAD") : undefined;
  if (head !== undefined) {
    // Files that only go back to what is checked out may be pointers again, as the user chose.
    const checkedOut = new Set((await lfsPointersAt(repository, [head])).map(({ oid }) => oid));
    if (pointers.every(({ oid }) => checkedOut.has(oid))) return false;
  }
  await requireLfsFilter(repository, pointers);
  await fetchLfsObjects(repository, trees[0] ?? "", pointers);
  return true;
}

/** Gets the objects that git's own filter would download in the middle of a move from `from` to `commit`. */
export async function prepareLfsSwitch(
  place: GitPlace,
  { from, commit }: { from: string | undefined; commit: string },
): Promise<void> {
  // Every publication moves a branch, so this look starts no process.
  if (!hasUsedLfs(place) && !(await readBlob(place, `${commit}:.gitattributes`))?.includes("filter=lfs")) return;
  const repository = await repositoryAt(place);
  if (leavesLfsPointers(repository)) return;
  const pointers = await lfsFilesIn(repository, commit, from);
  if (pointers.length === 0) return;
  await requireLfsProgram(repository, pointers);
  await fetchLfsObjects(repository, commit, pointers);
}

/** Gets every object of `tree` into the store of the repository that has the tree. */
export async function fetchLfsTree(place: GitPlace, tree: string): Promise<void> {
  const pointers = await lfsFilesIn(place, tree);
  if (pointers.length === 0) return;
  await requireLfsProgram(place, pointers);
  await fetchLfsObjects(await repositoryAt(place), tree, pointers);
}

/**
 * Gives a new clone the filter, and the objects of `commit`. They come from the source and from nowhere else, so a
 * check cannot pass on content that was never uploaded.
 */
export async function prepareLfsClone(
  repository: Repository,
  clone: GitPlace,
  { commit, source }: { commit: string; source: Remote | GitPlace },
): Promise<void> {
  const pointers = await lfsFilesIn(clone, commit);
  if (pointers.length === 0) return;
  await requireLfsProgram(repository, pointers);
  await addLfsFilter(clone);
  // The user's global config may name one store for all repositories.
  await git(clone, ["config", "--local", "lfs.storage", "lfs"]);
  const store = join(clone.top, ".git/lfs");
  if ("top" in source) await copyLfsObjects(pointers, { from: await lfsStoreOf(source), to: store });
  const remote = "top" in source ? undefined : source;
  await fillLfsStore(repository, { remote, store, pointers, lfsConfig: await lfsConfigOf(clone, commit) });
}

async function repositoryAt(place: GitPlace | Repository): Promise<Repository> {
  return "config" in place ? place : openRepository({ ...place.context, directory: place.top });
}
