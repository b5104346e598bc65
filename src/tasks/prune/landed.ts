import { changesBetween, type GitPlace, isAncestor, mergeBase, tryGit } from "#git";

/**
 * Whether `target` has all the content of `commit`: as an ancestor, or because merging it would change nothing, as
 * after a squash or a rebase. Paths for which `counts` is false are ignored, even if they conflict.
 */
export async function hasLanded(
  place: GitPlace,
  { commit, target }: Record<"commit" | "target", string>,
  counts: (path: string) => boolean = () => true,
): Promise<boolean> {
  if (await isAncestor(place, commit, target)) return true;
  const base = await mergeBase(place, commit, target);
  if (base === undefined) return false;
  const paths = async (from: string, to: string): Promise<Set<string>> =>
    new Set((await changesBetween(place, from, to)).map(({ path }) => path).filter(counts));
  if ((await paths(base, commit)).isDisjointFrom(await paths(target, commit))) return true;
  // The target has changed those files since. Git before 2.38 cannot merge them in memory, so the answer is then no.
  const merge = await tryGit(place, [
    "merge-tree",
    "--write-tree",
    "--name-only",
    "--no-messages",
    "-z",
    target,
    commit,
  ]);
  const [tree, ...conflicts] = merge.stdout.toString().split("\0").filter(Boolean);
  if (merge.exitCode > 1 || tree === undefined) return false;
  // Some conflicts, such as one between folders, belong to no file.
  if (conflicts.some(counts) || (merge.exitCode === 1 && conflicts.length === 0)) return false;
  return (await paths(target, tree)).size === 0;
}
