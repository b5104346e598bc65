// The commits that a push would publish, and the files that they add.
import { posix } from "node:path";
import { isObjectId } from "./names.ts";
import { type PathChange, parseTree, resolve } from "./objects.ts";
import { readObjects } from "./reader.ts";
import { type GitPlace, gitList } from "./run.ts";

export interface NewHistory {
  /** The known commits that the new ones build on, or the tip itself if it is known. */
  bases: string[];
  /** The paths that each new commit adds. */
  added: Map<string, string[]>;
  /** The parent of each new commit that changes a `.gitignore`. */
  beforeRuleChanges: string[];
}

/** The history of `tip` that the revisions in `known` do not reach. Empty before the first commit. */
export async function newHistory(place: GitPlace, tip: string, known: readonly string[]): Promise<NewHistory> {
  const history: NewHistory = { bases: [], added: new Map(), beforeRuleChanges: [] };
  const start = await resolve(place, tip);
  if (start === undefined) return history;
  const walk = ["rev-list", "--boundary", "--ignore-missing", start, "--not", ...known, "--"];
  const listed = known.includes(tip) || known.includes(start) ? [] : await gitList(place, walk);
  if (listed.length === 0) return { ...history, bases: [start] };
  history.bases = listed.flatMap((line) => (line.startsWith("-") ? line.slice(1) : []));
  const input = `${listed.filter(isObjectId).join("\n")}\n`;
  const diff = ["diff-tree", "--stdin", "-z", "-r", "-c", "--root", "--no-renames", "--name-status"];
  const records = await gitList(place, diff, { input });
  // Each commit's id is followed by a status and a path for each of its changes.
  for (let at = 0, commit = ""; at < records.length; at++) {
    const record = records[at] ?? "";
    if (isObjectId(record)) {
      commit = record;
      history.added.set(commit, []);
      continue;
    }
    const path = records[++at] ?? "";
    if (/^A+$/.test(record)) history.added.get(commit)?.push(path);
    if (posix.basename(path) === ".gitignore") history.beforeRuleChanges.push(`${commit}^`);
  }
  return history;
}

/** The paths that none of `commits` has. Only trees are read, since a partial clone would fetch each file it is asked for. */
export async function missingFrom(
  place: GitPlace,
  commits: readonly string[],
  paths: readonly string[],
): Promise<string[]> {
  let missing = [...new Set(paths)];
  for (const commit of new Set(commits)) {
    const folders = [...new Set(missing.map((path) => posix.dirname(path)))];
    const names = folders.map((folder) => (folder === "." ? `${commit}^{tree}` : `${commit}:${folder}`));
    const present = new Set(
      (await readObjects(place, names)).flatMap((tree, index) =>
        tree?.type === "tree" ? parseTree(tree, folders[index] ?? "").map(({ path }) => posix.normalize(path)) : [],
      ),
    );
    missing = missing.filter((path) => !present.has(path));
  }
  return missing;
}

export function addedPaths(changes: readonly PathChange[]): string[] {
  return changes.flatMap(({ path, before }) => (before === undefined ? path : []));
}
