import { askGit, git, gitBytes, gitList, type Place } from "./run.ts";

export interface TreeEntry {
  mode: string;
  id: string;
  path: string;
}

export interface Change {
  path: string;
  /** Undefined where that side lacks the path. */
  before: string | undefined;
  after: string | undefined;
}

/** The object id of each name, in one process. Names go through stdin, so none can be taken for an option. */
export async function resolveAll(place: Place, names: readonly string[]): Promise<(string | undefined)[]> {
  if (names.length === 0) return [];
  const output = await git(place, ["cat-file", "--batch-check=%(objectname)"], { input: `${names.join("\n")}\n` });
  return output.split("\n").map((line) => (/^[0-9a-f]+$/.test(line) ? line : undefined));
}

export async function resolve(place: Place, name: string): Promise<string | undefined> {
  return (await resolveAll(place, [name]))[0];
}

/** The content of each named blob, in one process. */
export async function readBlobs(place: Place, names: readonly string[]): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return [];
  const output = await gitBytes(place, ["cat-file", "--batch"], { input: `${names.join("\n")}\n` });
  let at = 0;
  return names.map(() => {
    const end = output.indexOf("\n", at);
    const [, type, size] = /^[0-9a-f]+ (\w+) (\d+)$/.exec(output.toString("utf8", at, end)) ?? [];
    at = end + 1;
    if (size === undefined) return undefined;
    const content = output.subarray(at, at + Number(size));
    at += content.length + 1;
    return type === "blob" ? content : undefined;
  });
}

export async function readBlob(place: Place, name: string): Promise<Buffer | undefined> {
  return (await readBlobs(place, [name]))[0];
}

/** The files at any depth under `folder` of a commit, with their full paths. */
export async function listFiles(place: Place, commit: string, folder = "."): Promise<TreeEntry[]> {
  const args = ["--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", commit, "--", folder];
  return (await gitList(place, args)).map(treeEntry);
}

/** The folders at any depth under `folder` of a commit. */
export async function listFolders(place: Place, commit: string, folder: string): Promise<string[]> {
  return gitList(place, ["ls-tree", "-r", "-d", "-z", "--name-only", "--full-tree", commit, "--", folder]);
}

export async function changesBetween(place: Place, from: string, to: string): Promise<Change[]> {
  const records = await gitList(place, ["diff-tree", "-r", "-z", "--no-renames", from, to]);
  const changes: Change[] = [];
  for (let index = 0; index + 1 < records.length; index += 2) {
    const ids = (records[index] ?? "").split(" ").slice(2, 4);
    const [before, after] = ids.map((id) => (/^0+$/.test(id) ? undefined : id));
    changes.push({ path: records[index + 1] ?? "", before, after });
  }
  return changes;
}

/** Also true when the two are one commit, and false when either is not here. */
export async function isAncestor(place: Place, ancestor: string, descendant: string): Promise<boolean> {
  return (
    ancestor === descendant ||
    (await askGit(place, ["merge-base", "--is-ancestor", ancestor, descendant])) !== undefined
  );
}

export function mergeBase(place: Place, one: string, other: string): Promise<string | undefined> {
  return askGit(place, ["merge-base", one, other]);
}

/** The id that a working file would be committed under, line ends converted. Undefined if there is no such file. */
export function workingBlobId(place: Place, path: string): Promise<string | undefined> {
  return askGit(place, ["hash-object", "--", path]);
}

/** Stores `content` as `git add` would store a working file at `path`. */
export function storeAsWorkingFile(place: Place, path: string, content: Uint8Array): Promise<string> {
  return git(place, ["hash-object", "-w", `--path=${path}`, "--stdin"], { input: content });
}

function treeEntry(record: string): TreeEntry {
  const tab = record.indexOf("\t");
  const [mode = "", , id = ""] = record.slice(0, tab).split(" ");
  return { mode, id, path: record.slice(tab + 1) };
}

export function storeBlob(place: Place, content: Uint8Array): Promise<string> {
  return git(place, ["hash-object", "-w", "--stdin"], { input: content });
}
