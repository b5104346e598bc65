// The difference between two trees. Nothing here runs a diff driver that a repository could name.
import type { FileToCommit } from "./commit.ts";
import { type GitPlace, git, gitList, inPairs, runGit } from "./run.ts";

export interface DiffRange {
  from: string;
  to: string;
}

export interface FileChange {
  status: "added" | "modified" | "deleted" | "renamed";
  path: string;
  oldPath: string;
  /** Its modes and blobs, as git lists them. */
  raw: string;
  binary: boolean;
  modeOnly: boolean;
  added: number;
  removed: number;
}

const DIFF = ["-c", "core.quotePath=false", "diff-tree", "-r", "--no-ext-diff", "--no-textconv"];
const STATUSES = new Map<string, FileChange["status"]>([
  ["A", "added"],
  ["D", "deleted"],
  ["R", "renamed"],
]);

export async function fileChanges(place: GitPlace, { from, to }: DiffRange): Promise<FileChange[]> {
  const records = (await git(place, [...DIFF, "-M", "-z", "--raw", "--numstat", from, to])).split("\0");
  const listed = [];
  let at = 0;
  while (records[at]?.startsWith(":")) {
    const raw = records[at++] ?? "";
    const oldPath = records[at++] ?? "";
    const [, , before, after, letter = ""] = raw.split(" ");
    const status = STATUSES.get(letter[0] ?? "") ?? "modified";
    const path = status === "renamed" ? (records[at++] ?? "") : oldPath;
    listed.push({ status, path, oldPath, raw, modeOnly: status === "modified" && before === after });
  }
  return listed.map((change) => {
    const [added = "", removed = ""] = (records[at] ?? "").split("\t");
    at += change.status === "renamed" ? 3 : 1;
    return { ...change, binary: added === "-", added: Number(added) || 0, removed: Number(removed) || 0 };
  });
}

/** Each changed file with its part of the patch. `context` is the number of unchanged lines around a change. */
export async function filePatches(
  place: GitPlace,
  range: DiffRange,
  { context }: { context?: number } = {},
): Promise<(FileChange & { patch: string })[]> {
  const [changes, patch] = await Promise.all([
    fileChanges(place, range),
    git(place, [...DIFF, "-M", context === undefined ? "-p" : `-U${context}`, range.from, range.to]),
  ]);
  const parts: string[] = [];
  for (const part of patch.split(/\n(?=diff --git )/)) {
    // A file that becomes a link, or the reverse, has two parts under one heading.
    const isSecond = part.split("\n", 1)[0] === parts.at(-1)?.split("\n", 1)[0];
    parts.push(isSecond ? `${parts.pop()}\n${part}` : part);
  }
  return changes.map((change, index) => ({ ...change, patch: parts[index] ?? "" }));
}

/** An id that is equal for the same change on any base commit. Empty for no change. */
export async function patchId(
  place: GitPlace,
  { from, to }: DiffRange,
  paths: readonly string[],
  { keepSpaces = false } = {},
): Promise<string> {
  const { stdout } = await runGit(place, [...DIFF, "-p", "-U0", "--full-index", from, to, "--", ...paths]);
  // Git ignores spaces, which in some languages change what the code means.
  const visible = (line: string): string => line.replace(/[ \t\r]/g, (space) => `%${space.charCodeAt(0)}`);
  const input = keepSpaces
    ? Buffer.from(stdout.toString("latin1").replace(/^(?!\+\+\+ |--- )[+-][^\n]*/gm, visible), "latin1")
    : stdout;
  return (await git(place, ["patch-id", "--stable"], { input })).split(" ")[0] ?? "";
}

/** What has to be laid over `from` to make it `to`. Deletions come first, since a file may give way to a folder. */
export async function filesBetween(place: GitPlace, { from, to }: DiffRange): Promise<FileToCommit[]> {
  const records = await gitList(place, [...DIFF, "-z", "--no-renames", from, to]);
  const files = inPairs(records).map(([raw, path]): FileToCommit => {
    const [, mode = "", , id = "", status] = raw.split(" ");
    return status === "D" ? { path, deleted: true } : { path, mode, id };
  });
  return files.sort((a, b) => Number("deleted" in b) - Number("deleted" in a));
}

/** `from`, with only those of the changes to `to` that the pathspecs and git's `--diff-filter` select. */
export async function partialTree(
  place: GitPlace,
  { from, to }: DiffRange,
  { paths, filter, index }: { paths: readonly string[]; filter?: string | undefined; index: string },
): Promise<string> {
  const selection = filter ? [`--diff-filter=${filter}`] : [];
  const records = await gitList(place, [...DIFF, "-z", "--no-renames", ...selection, from, to, "--", ...paths]);
  const entries = inPairs(records).map(([raw, path]) => {
    const [, mode, , id] = raw.split(" ");
    return `${mode} ${id}\t${path}\0`;
  });
  const onIndex = { environment: { GIT_INDEX_FILE: index }, config: ["-c", "core.splitIndex=false"] };
  await git(place, ["read-tree", from], onIndex);
  await git(place, ["update-index", "--add", "--replace", "-z", "--index-info"], {
    ...onIndex,
    input: entries.join(""),
  });
  return git(place, ["write-tree"], onIndex);
}
