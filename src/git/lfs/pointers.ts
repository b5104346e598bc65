// Finding Git LFS pointers: the small blobs that stand for content outside git's objects. It needs no git-lfs.
import { join } from "node:path";
import { namesIn, withScratch } from "#system";
import { changesBetween, listFiles, readBlobs } from "../objects.ts";
import { type GitPlace, git, gitList, tryGit } from "../run.ts";

export interface LfsPointer {
  /** The SHA-256 of the content. */
  oid: string;
  size: number;
  /** A path at which the pointer was found. */
  path: string;
}

/** The specification keeps a pointer below this many bytes. */
const POINTER_LIMIT = 1024;
const POINTER =
  /^version https:\/\/(?:git-lfs|hawser)\.github\.com\/spec\/v1\r?\n(?:ext-.*\r?\n)*oid sha256:([0-9a-f]{64})\r?\nsize ([1-9]\d*)\s*$/;

export function parseLfsPointer(blob: Buffer | undefined, path: string): LfsPointer | undefined {
  if (blob === undefined || blob.length >= POINTER_LIMIT) return undefined;
  const [, oid, size] = POINTER.exec(blob.toString("latin1")) ?? [];
  return oid === undefined ? undefined : { oid, size: Number(size), path };
}

export function lfsPointerText({ oid, size }: LfsPointer): string {
  return `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${size}\n`;
}

/** The answers of `usesLfs`, by commit or tree. An id means the same files in every repository. */
const answers = new Map<string, boolean>();

/** Whether any of these commits or trees, given by id, may have LFS files. It is all that a plain repository pays. */
export async function usesLfs(place: GitPlace, ids: readonly string[]): Promise<boolean> {
  if (ids.length === 0) return false;
  if (hasUsedLfs(place) || ids.some((id) => answers.get(id))) return true;
  const unknown = [...new Set(ids)].filter((id) => !answers.has(id));
  if (unknown.length === 0) return false;
  const search = ["grep", "--quiet", "--no-recurse-submodules", "--fixed-strings", "filter=lfs"];
  const { exitCode } = await tryGit(place, [...search, ...unknown, "--", ":(top,glob)**/.gitattributes"]);
  if (exitCode === 1 || (exitCode === 0 && unknown.length === 1))
    for (const id of unknown) answers.set(id, exitCode === 0);
  // If git could not search, the closer look that follows reports why.
  return exitCode !== 1;
}

/** Attributes that are in no tree, such as those of `.git/info/attributes`, show only by the objects that they left. */
export function hasUsedLfs(place: GitPlace & { commonDirectory?: string }): boolean {
  return place.commonDirectory !== undefined && namesIn(join(place.commonDirectory, "lfs/objects")).length > 0;
}

/** The pointers that a checkout of `tree` turns into content. With `from`, only those that differ from that tree. */
export async function lfsFilesIn(place: GitPlace, tree: string, from?: string): Promise<LfsPointer[]> {
  if (tree === from || !(await usesLfs(place, [tree]))) return [];
  const files =
    from === undefined
      ? await listFiles(place, tree)
      : (await changesBetween(place, from, tree)).flatMap(({ path, after }) => (after ? { path, id: after } : []));
  if (files.length === 0) return [];
  // Before git 2.40, `check-attr` can read a tree's attributes only through an index.
  const attributes = await withScratch(place.context, async (folder) => {
    const environment = { GIT_INDEX_FILE: join(folder, "index") };
    const config = ["-c", "core.splitIndex=false", "-c", "index.sparse=false", "-c", "core.hooksPath=/dev/null"];
    await git(place, ["read-tree", "--no-recurse-submodules", tree], { environment, config });
    const input = files.map(({ path }) => `${path}\0`).join("");
    return git(place, ["check-attr", "--cached", "-z", "--stdin", "filter"], { environment, config, input });
  });
  const records = attributes.split("\0");
  const filtered = files.filter((_, index) => records[3 * index + 2] === "lfs");
  if (filtered.length === 0) return [];
  // A large file may have been committed whole, before its path was given to LFS.
  const input = filtered.map(({ id }) => `${id}\n`).join("");
  const sizes = await gitList(place, ["cat-file", "--batch-check=%(objectsize)"], { input });
  const small = filtered.filter((_, index) => Number(sizes[index]) < POINTER_LIMIT);
  return readPointers(place, small);
}

/** The pointers in the history of `commits` that the revisions in `known` do not reach. */
export async function lfsPointersSince(
  place: GitPlace,
  commits: readonly string[],
  known: readonly string[],
): Promise<LfsPointer[]> {
  return (await usesLfs(place, commits)) ? listPointers(place, [...commits, "--not", ...known]) : [];
}

/** The pointers in the trees of `commits`, whatever their attributes. A partial clone fetches nothing for this. */
export async function lfsPointersAt(place: GitPlace, commits: readonly string[]): Promise<LfsPointer[]> {
  return (await usesLfs(place, commits)) ? listPointers(place, ["--no-walk", ...commits]) : [];
}

/** One pointer for each object. */
export function distinctLfsPointers(pointers: readonly LfsPointer[]): LfsPointer[] {
  return [...new Map(pointers.map((pointer) => [pointer.oid, pointer])).values()];
}

async function listPointers(place: GitPlace, revisions: readonly string[]): Promise<LfsPointer[]> {
  const filters = ["--filter=object:type=blob", `--filter=blob:limit=${POINTER_LIMIT}`];
  const args = ["rev-list", "--objects", "--ignore-missing", "--missing=allow-any", ...filters, ...revisions, "--"];
  const named = (await git(place, args)).matchAll(/^([0-9a-f]+) (.+)$/gm);
  return readPointers(place, [...named.map(([, id = "", path = ""]) => ({ id, path }))]);
}

async function readPointers(place: GitPlace, files: readonly { id: string; path: string }[]): Promise<LfsPointer[]> {
  const ids = files.map(({ id }) => id);
  const blobs = await readBlobs(place, ids);
  return distinctLfsPointers(files.flatMap(({ path }, index) => parseLfsPointer(blobs[index], path) ?? []));
}
