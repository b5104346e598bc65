// The id that a pinned file or folder would have if it were committed as it is now.

import { lstatSync, mkdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import {
  borrowObjects,
  type GitOptions,
  type GitPlace,
  git,
  gitOrUndefined,
  ISOLATED_CONFIG,
  literal,
  locateGit,
  runGit,
} from "#git";
import { unlessSystemError, withScratch } from "#system";

/** Paths are held with one character for each byte, so that a name which is not UTF-8 gets back to git intact. */
const BYTES = "latin1";

interface PathEntry {
  mode: string;
  id: string;
  path: string;
  skipsWorktree: boolean;
}

export interface PathState {
  /** A blob's id or a tree's. */
  id: string;
  /** Whether a sparse checkout leaves out some of it. Those files count as the index has them. */
  isPartial: boolean;
  /** The files in which a folder differs from the expected tree, if this clone has that tree. */
  differing: string[];
}

/**
 * Ignored files do not count, unless `path` itself is ignored. Every other file is read, whatever the index's flags and
 * times say of it. Nothing is written to the repository. Undefined if there is nothing at `path`.
 */
export async function readPathState(
  place: GitPlace,
  path: string,
  { expected, isSparse }: { expected: string | undefined; isSparse: boolean },
): Promise<PathState | undefined> {
  const tracked = await listEntries(place, path, { config: ISOLATED_CONFIG });
  const untracked = await listUntracked(place, path, tracked.length > 0);
  if (tracked.length + untracked.length === 0) return undefined;
  const checkedOut = tracked.filter((entry) => !(isSparse && entry.skipsWorktree) || statOf(place, entry.path));
  const isPartial = checkedOut.length < tracked.length;
  return withScratchIndex(place, async (options) => {
    await setEntries(place, tracked, options);
    const input = Buffer.from([...checkedOut.map((entry) => entry.path), ...untracked].join("\0"), BYTES);
    const update = ["update-index", "--add", "--remove", "--replace", "--info-only", "-z", "--stdin"];
    await git(place, update, { ...options, input });
    const updated = await listEntries(place, path, options);
    if (updated.length === 0) return undefined;
    await setEntries(place, await onlyConverted(place, tracked, updated), options);
    const root = await git(place, ["write-tree", "--missing-ok"], options);
    const id = await git(place, ["rev-parse", "--verify", `${root}:${path}`], options);
    const isExpected = expected === undefined || id.startsWith(expected);
    const names = isExpected
      ? undefined
      : await gitOrUndefined(place, ["diff-tree", "-r", "-z", "--name-only", expected, id, "--"], options);
    return { id, isPartial, differing: (names?.split("\0") ?? []).filter(Boolean).map((name) => `${path}/${name}`) };
  });
}

/** Runs `work` with an empty index, and an object folder of its own that borrows the repository's objects. */
function withScratchIndex<T>(place: GitPlace, work: (options: GitOptions) => Promise<T>): Promise<T> {
  return withScratch(place.context, (folder) => {
    const objects = join(folder, "objects");
    mkdirSync(objects);
    const location = locateGit(place.top);
    if (location) borrowObjects(objects, [location.commonDirectory]);
    return work({
      config: [...ISOLATED_CONFIG, "-c", "core.sparseCheckout=false", "-c", "core.ignoreStat=false"],
      // With no protocol allowed, a partial clone does not fetch the objects that it lacks.
      environment: { GIT_INDEX_FILE: join(folder, "index"), GIT_OBJECT_DIRECTORY: objects, GIT_ALLOW_PROTOCOL: "none" },
    });
  });
}

async function listRecords(place: GitPlace, args: readonly string[], options: GitOptions): Promise<string[]> {
  const { stdout } = await runGit(place, ["ls-files", "-z", ...args], options);
  return stdout.toString(BYTES).split("\0").filter(Boolean);
}

async function listEntries(place: GitPlace, path: string, options: GitOptions): Promise<PathEntry[]> {
  return (await listRecords(place, ["--stage", "-t", "--", literal(path)], options)).map((record) => {
    const [tag, mode = "", id = ""] = record.split(" ", 3);
    return { mode, id, path: record.slice(record.indexOf("\t") + 1), skipsWorktree: tag === "S" };
  });
}

async function listUntracked(place: GitPlace, path: string, isTracked: boolean): Promise<string[]> {
  const isIgnored = !isTracked && (await gitOrUndefined(place, ["check-ignore", "--", `./${path}`])) !== undefined;
  const args = ["--others", ...(isIgnored ? [] : ["--exclude-standard"]), "--", literal(path)];
  // A nested repository is listed with a slash at its end.
  return (await listRecords(place, args, { config: ISOLATED_CONFIG })).map((name) => name.replace(/\/$/, ""));
}

async function setEntries(place: GitPlace, entries: readonly PathEntry[], options: GitOptions): Promise<void> {
  if (entries.length === 0) return;
  const input = Buffer.from(entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join(""), BYTES);
  await git(place, ["update-index", "-z", "--index-info"], { ...options, input });
}

/**
 * The entries whose files are byte for byte what is committed, although git would now store them otherwise. That is so
 * for a file that was committed with CRLF before `.gitattributes` called it text.
 */
async function onlyConverted(
  place: GitPlace,
  tracked: readonly PathEntry[],
  updated: readonly PathEntry[],
): Promise<PathEntry[]> {
  const byPath = new Map(updated.map((entry) => [entry.path, entry]));
  const changed = tracked.filter(({ mode, id, path }) => {
    const now = byPath.get(path);
    return now?.mode === mode && now.id !== id && mode.startsWith("100") && !/^"|[\r\n]/.test(path);
  });
  if (changed.length === 0) return [];
  const input = Buffer.from(changed.map(({ path }) => `${path}\n`).join(""), BYTES);
  const ids = (await git(place, ["hash-object", "--no-filters", "--stdin-paths"], { input })).split("\n");
  return changed.filter(({ id }, index) => id === ids[index]);
}

function statOf({ top }: GitPlace, path: string): Stats | undefined {
  return unlessSystemError(() => lstatSync(Buffer.concat([Buffer.from(`${top}/`), Buffer.from(path, BYTES)])));
}
