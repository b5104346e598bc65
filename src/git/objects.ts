import { existsSync } from "node:fs";
import { join } from "node:path";
import { isObjectId } from "./names.ts";
import { type GitObject, readObjects } from "./reader.ts";
import { type GitPlace, git, gitList, gitOrUndefined, inPairs, isPartialClone, notFetchedError } from "./run.ts";

const PARENT_WALK_LIMIT = 4;

export interface TreeEntry {
  mode: string;
  id: string;
  path: string;
}

export interface PathChange {
  path: string;
  /** Undefined where that side lacks the path. */
  before: string | undefined;
  after: string | undefined;
}

/** The object id of each name. */
export async function resolveAll(place: GitPlace, names: readonly string[]): Promise<(string | undefined)[]> {
  return (await readObjects(place, names)).map((object) => object?.id);
}

/** Like `resolveAll`, with each item's name given by `nameOf`. */
export function resolveEach<T>(
  place: GitPlace,
  items: readonly T[],
  nameOf: (item: T) => string,
): Promise<(string | undefined)[]> {
  return resolveAll(place, items.map(nameOf));
}

export async function resolve(place: GitPlace, name: string): Promise<string | undefined> {
  return (await resolveAll(place, [name]))[0];
}

export async function hasCommit(place: GitPlace, name: string): Promise<boolean> {
  return (await resolve(place, `${name}^{commit}`)) !== undefined;
}

export async function readBlobs(place: GitPlace, names: readonly string[]): Promise<(Buffer | undefined)[]> {
  const objects = await readObjects(place, names);
  if (isPartialClone(place))
    await requireNoneUnfetched(
      place,
      names.filter((_, index) => !objects[index]),
    );
  return objects.map((object) => (object?.type === "blob" ? object.content : undefined));
}

/** Some versions of git call a file that they could not fetch missing, which would read as if it had been deleted. */
async function requireNoneUnfetched(place: GitPlace, missing: readonly string[]): Promise<void> {
  for (const name of missing) {
    const exists = name.includes(":") ? await gitOrUndefined(place, ["rev-parse", "-q", "--verify", name]) : name;
    if (exists) throw notFetchedError(place);
  }
}

export async function readBlob(place: GitPlace, name: string): Promise<Buffer | undefined> {
  return (await readBlobs(place, [name]))[0];
}

/** The files at any depth under `folder` of a commit, with their full paths. */
export async function listFiles(place: GitPlace, commit: string, folder = "."): Promise<TreeEntry[]> {
  if (folder !== ".") {
    const [tree] = await readObjects(place, [`${commit}:${folder}`]);
    if (tree === undefined) return [];
    const entries = tree.type === "tree" ? parseTree(tree, folder) : undefined;
    if (entries?.every(({ mode }) => mode !== "40000")) return entries;
  }
  const args = ["--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", commit, "--", folder];
  return (await gitList(place, args)).map((record) => {
    const tab = record.indexOf("\t");
    const id = record.slice(record.lastIndexOf(" ", tab) + 1, tab);
    return { mode: record.slice(0, record.indexOf(" ")), id, path: record.slice(tab + 1) };
  });
}

export async function changesBetween(place: GitPlace, from: string, to: string): Promise<PathChange[]> {
  // By the ids of the trees, the answer can be kept, and two commits often have the same tree.
  const [before, after] =
    "commonDirectory" in place ? await resolveEach(place, [from, to], (name) => `${name}^{tree}`) : [];
  if (before !== undefined && before === after) return [];
  const records = await gitList(place, ["diff-tree", "-r", "-z", "--no-renames", before ?? from, after ?? to]);
  return inPairs(records).map(([raw, path]) => {
    const [, , before, after] = raw.split(" ").map((id) => (/^0+$/.test(id) ? undefined : id));
    return { path, before, after };
  });
}

/** Whether the object and everything that it refers to are here. An interrupted fetch can leave only the object. */
export async function isFullyFetched(place: GitPlace, id: string): Promise<boolean> {
  return (
    (await resolve(place, id)) !== undefined &&
    (await gitOrUndefined(place, ["rev-list", "--objects", "--quiet", id, "--not", "--all", "--"])) !== undefined
  );
}

/** Also true when the two are one commit, and false when either is not here. */
export async function isAncestor(place: GitPlace, ancestor: string, descendant: string): Promise<boolean> {
  return (
    ancestor === descendant ||
    (await isRecentAncestor(place, ancestor, descendant)) ||
    (await gitOrUndefined(place, ["merge-base", "--is-ancestor", ancestor, descendant])) !== undefined
  );
}

/** A shortcut that starts no process: most ancestry checks are about a branch that has moved by a commit or two. */
async function isRecentAncestor(place: GitPlace, ancestor: string, descendant: string): Promise<boolean> {
  if (!("commonDirectory" in place) || !isObjectId(ancestor)) return false;
  // At the edge of a shallow clone a commit names parents that git does not follow, even if they are here.
  if (existsSync(join(String(place.commonDirectory), "shallow"))) return false;
  let commit = descendant;
  for (let steps = 0; steps < PARENT_WALK_LIMIT; steps++) {
    const [object] = await readObjects(place, [commit]);
    if (object?.type !== "commit") return false;
    commit = /^tree \w+\nparent (\w+)/.exec(object.content.toString("latin1", 0, 160))?.[1] ?? "";
    if (commit === ancestor) return true;
  }
  return false;
}

export async function mergeBase(place: GitPlace, one: string, other: string): Promise<string | undefined> {
  if (await isRecentAncestor(place, one, other)) return one;
  return gitOrUndefined(place, ["merge-base", one, other]);
}

/** The id that a working file would be committed under, line ends converted. Undefined if there is no such file. */
export function workingBlobId(place: GitPlace, path: string): Promise<string | undefined> {
  return gitOrUndefined(place, ["hash-object", "--", path]);
}

/** Stores `content` as `git add` would store a working file at `path`. */
export function storeAsWorkingFile(place: GitPlace, path: string, content: Uint8Array): Promise<string> {
  return git(place, ["hash-object", "-w", `--path=${path}`, "--stdin"], { input: content });
}

/** A tree's bytes are, for each entry, its mode, a space, its name, a NUL and its id. */
export function parseTree({ id, content }: GitObject, folder: string): TreeEntry[] {
  const entries = [];
  for (let at = 0; at < content.length; ) {
    const space = content.indexOf(0x20, at);
    const nul = content.indexOf(0, at);
    if (space === -1 || nul === -1) break;
    const end = nul + 1 + id.length / 2;
    entries.push({
      mode: content.toString("latin1", at, space),
      id: content.toString("hex", nul + 1, end),
      path: `${folder}/${content.toString("utf8", space + 1, nul)}`,
    });
    at = end;
  }
  return entries;
}

export function storeBlob(place: GitPlace, content: Uint8Array): Promise<string> {
  return git(place, ["hash-object", "-w", "--stdin"], { input: content });
}
