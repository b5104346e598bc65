// Commits that a remote's branch once had, and that a force push removed. They may be a leak that someone purged, so
// they are never treated as local work: Baton neither merges them back nor pushes them.

import { shellWord } from "#system";
import { shortId } from "../names.ts";
import { resolveAll } from "../objects.ts";
import type { Repository } from "../repository.ts";
import { type GitPlace, gitList, gitOrUndefined, LOG } from "../run.ts";
import { fetchObjects, listRemote, type Remote, tipRef } from "./remote.ts";

export interface DroppedHistory {
  /** Newest first. */
  commits: string[];
  /** Whether there are other commits too, which the remote has never had. */
  hasOwnCommits: boolean;
}

export interface BranchOnRemote {
  remote: Remote;
  branch: string;
  /** Commits that the branch is known to have had, besides those in this clone's reflog. */
  formerTips?: readonly string[];
}

/** The part of `commit`'s history that the branch has lost, as last fetched. Undefined if there is none. */
export function droppedFromBranch(
  place: GitPlace,
  commit: string,
  { remote, branch, formerTips = [] }: BranchOnRemote,
): Promise<DroppedHistory | undefined> {
  const tracking = tipRef(remote, branch);
  // What the default branch still has may come back by an ordinary merge.
  return findDropped(place, commit, {
    current: [tracking, tipRef(remote, "HEAD")],
    former: async () => [...formerTips, ...(await formerValues(place, [tracking]))],
  });
}

/** Asks the remote for its branches, and returns a function that finds the commits which none of them has any more. */
export async function droppedFromRemote(
  repository: Repository,
  remote: Remote,
): Promise<(commit: string) => Promise<DroppedHistory | undefined>> {
  const { refs } = await listRemote(repository, remote, ["refs/heads/*"]);
  const folder = tipRef(remote, "");
  // A deleted branch is left out: it was usually squashed into another, and its commits are no secret.
  const branchesIn = async (filter: string[]): Promise<string[]> =>
    (await gitList(repository, ["for-each-ref", "--format=%(refname)", ...filter, folder]))
      .map((ref) => ref.slice(folder.length))
      .filter((branch) => refs.has(`refs/heads/${branch}`));
  const tracking = (await branchesIn([])).map((branch) => folder + branch);
  const history = { current: [...refs.values()], former: () => formerValues(repository, tracking) };
  return async (commit) => {
    const [suspect] = (await findDropped(repository, commit, history))?.commits ?? [];
    if (suspect === undefined) return undefined;
    // A branch that has only moved on looks the same, until its new commits are here.
    const tips = await resolveAll(repository, history.current);
    const moved = [...refs.keys()].filter((ref, index) => !tips[index] && tracking.includes(folder + ref.slice(11)));
    if (moved.length > 0) await fetchObjects(repository, remote, moved);
    return findDropped(repository, commit, history);
  };
}

async function findDropped(
  place: GitPlace,
  commit: string,
  { current, former }: { current: readonly string[]; former(): Promise<string[]> },
): Promise<DroppedHistory | undefined> {
  const without = (tips: readonly string[]): Promise<string[]> =>
    gitList(place, ["rev-list", "--topo-order", "--ignore-missing", "--stdin"], {
      input: [commit, ...tips.map((tip) => `^${tip}`), ""].join("\n"),
    });
  const lacking = await without(current);
  if (lacking.length === 0) return undefined;
  const own = new Set(await without([...current, ...(await former())]));
  const commits = lacking.filter((each) => !own.has(each));
  return commits.length === 0 ? undefined : { commits, hasOwnCommits: own.size > 0 };
}

/** Every commit that these remote-tracking refs point to, or have pointed to. */
async function formerValues(place: GitPlace, refs: readonly string[]): Promise<string[]> {
  const args = [...LOG, "--walk-reflogs", "--format=%H %gD", "--stdin", "--"];
  const log = refs.length > 0 ? await gitOrUndefined(place, args, { input: `${refs.join("\n")}\n` }) : undefined;
  const entries = [...(log ?? "").matchAll(/^(\w+) (\S+)@\{(\d+)\}$/gm)];
  // A clone writes no reflog entry, so the first value is only the "before" of the oldest entry.
  const beforeOldest = new Map(entries.map(([, , ref, index]) => [ref, `${ref}@{${Number(index) + 1}}`]));
  const values = [...beforeOldest.values()].map((name) => gitOrUndefined(place, ["rev-parse", "-q", "--verify", name]));
  const first = (await Promise.all(values)).filter((commit) => commit !== undefined);
  return [...refs, ...entries.map(([, commit = ""]) => commit), ...first];
}

/** The command that moves a local branch's own commits onto the remote's branch, leaving the dropped ones behind. */
export function rebaseCommand({ commits: [newest = ""] }: DroppedHistory, onto: BranchOnRemote, local: string): string {
  const target = shellWord(`${onto.remote.name}/${onto.branch}`);
  return `git rebase --autostash --onto ${target} ${shortId(newest)} ${shellWord(local)}`;
}
