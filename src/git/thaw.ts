// Putting frozen trees back into a working tree.
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../system/files.ts";
import type { Obstacle } from "./follow.ts";
import { APART, type Frozen, withIndexCopy } from "./freeze.ts";
import { changesBetween } from "./objects.ts";
import type { Repository } from "./repository.ts";
import { complaint, git, tryGit } from "./run.ts";

const OPERATIONS = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

/**
 * Makes the files those of `wanted.tree`, and the index `wanted.indexTree`, unless that would lose anything that is
 * here `now`. Untracked files that are not in the way stay. HEAD does not move.
 */
export async function thaw(
  repository: Repository,
  now: Frozen,
  wanted: Pick<Frozen, "tree" | "indexTree">,
): Promise<Obstacle | undefined> {
  if (OPERATIONS.some((name) => existsSync(join(repository.gitDirectory, name))))
    return { reasons: ["a merge or a rebase is in progress"] };
  const [staged, local, differing, stagedOtherwise] = await Promise.all([
    changesBetween(repository, now.headTree, now.indexTree),
    changesBetween(repository, now.headTree, now.tree),
    changesBetween(repository, now.tree, wanted.tree),
    changesBetween(repository, now.indexTree, wanted.indexTree),
  ]);
  const difference = new Map(differing.map((change) => [change.path, change]));
  const inTheWay = [
    ...staged
      .filter(({ path }) => stagedOtherwise.some((change) => change.path === path))
      .map(({ path }) => `staged ${path}`),
    ...local.flatMap(({ path, before }) => {
      const change = difference.get(path);
      if (change === undefined || (before === undefined && change.after === undefined)) return [];
      return `${before === undefined ? "untracked" : "changed"} ${path}`;
    }),
    // Git would write over an ignored file without a word.
    ...differing.flatMap(({ path, before }) =>
      before === undefined && isFileAt(repository, path, difference) ? `ignored ${path}` : [],
    ),
  ];
  if (inTheWay.length > 0) return { reasons: inTheWay };
  const strays = local
    .filter(({ path, before }) => before === undefined && difference.has(path))
    .map(({ path }) => path);
  return withIndexCopy(repository, async (apart) => {
    // The copy is made to describe all that is here but the strays, so git changes exactly what differs.
    await git(repository, [...APART, "read-tree", "--reset", "-i", now.tree], apart);
    await git(repository, [...APART, "update-index", "--force-remove", "-z", "--stdin"], {
      ...apart,
      input: strays.join("\0"),
    });
    await tryGit(repository, [...APART, "update-index", "-q", "--refresh"], apart);
    const from = await git(repository, [...APART, "write-tree"], apart);
    const outcome = await tryGit(repository, [...APART, "read-tree", "-m", "-u", from, wanted.tree], apart);
    if (outcome.exitCode !== 0) return { reasons: complaint(outcome) };
    await git(repository, ["read-tree", "--reset", "-i", wanted.indexTree]);
    await tryGit(repository, ["update-index", "-q", "--refresh"]);
    return undefined;
  });
}

/** Whether something that git does not know of is at `path`, or inside a folder there, or is a file on the way. */
function isFileAt({ top }: Repository, path: string, known: ReadonlyMap<string, unknown>): boolean {
  const parts = path.split("/");
  for (let length = 1; length <= parts.length; length++) {
    const route = parts.slice(0, length).join("/");
    const status = unlessMissing(() => lstatSync(join(top, route)));
    if (status === undefined) return false;
    if (!status.isDirectory()) return route === path || !known.has(route);
  }
  const inside = new Bun.Glob("**").scanSync({ cwd: join(top, path), dot: true });
  return [...inside].some((file) => !known.has(`${path}/${file}`)) && !existsSync(join(top, path, ".git"));
}
