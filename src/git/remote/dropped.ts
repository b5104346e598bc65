// Commits that a remote's branch once had, and that a force push removed. They may be a leak that someone purged, so
// they are never treated as local work: Baton neither merges them back nor pushes them.

import { shellWord } from "#system";
import { shortId } from "../names.ts";
import { isAncestor, resolveAll, resolveEach } from "../objects.ts";
import type { Repository } from "../repository.ts";
import { type GitPlace, git, gitList, gitOrUndefined, LOG } from "../run.ts";
import { commitsMadeIn } from "../worktree/status.ts";
import { pushTarget } from "./push-target.ts";
import { fetchObjects, type Remote, tipRef } from "./remote.ts";

export interface DroppedHistory {
  /** Newest first. */
  commits: string[];
  /** Whether there are other commits too, which the remote has never had. */
  hasOwnCommits: boolean;
  /** Those of `commits` that were made in this working tree. The force push may have dropped them by accident. */
  madeHere: string[];
}

export interface BranchOnRemote {
  remote: Remote;
  branch: string;
  /** Commits that the branch is known to have had, besides those in this clone's reflog. */
  formerTips?: readonly string[];
}

/** The part of `commit`'s history that the branch has lost, as last fetched. Undefined if there is none. */
export function droppedFromBranch(
  repository: Repository,
  commit: string,
  { remote, branch, formerTips = [] }: BranchOnRemote,
): Promise<DroppedHistory | undefined> {
  const tracking = tipRef(remote, branch);
  // What the default branch still has may come back by an ordinary merge.
  return findDropped(repository, commit, {
    current: [tracking, tipRef(remote, "HEAD")],
    former: async () => [
      ...formerTips,
      ...(await formerValues(repository, remote, { refs: [tracking], thoroughly: [tracking] })),
    ],
  });
}

/** Finds the commits in a history that the remote once had, and that none of its branches has any more. */
export type DroppedFinder = (commit: string) => Promise<DroppedHistory | undefined>;

/** `served` is the remote's listing of its branches. Without it, the branches count as they were last fetched. */
export async function droppedFromRemote(
  repository: Repository,
  remote: Remote,
  served?: ReadonlyMap<string, string>,
): Promise<DroppedFinder> {
  const folder = tipRef(remote, "");
  const refs = await gitList(repository, ["for-each-ref", "--format=%(refname)", folder, "refs/heads/"]);
  const branchOf = (tracking: string): string => `refs/heads/${tracking.slice(folder.length)}`;
  // A deleted branch is left out: it was usually squashed into another, and its commits are no secret.
  const tracking = refs.filter((ref) => ref.startsWith(folder) && (served?.has(branchOf(ref)) ?? true));
  const branches = [...(served ?? [])].filter(([ref]) => ref.startsWith("refs/heads/"));
  const current = served ? branches.map(([, commit]) => commit) : tracking;
  const workedOn = tracking.filter((ref) => refs.includes(branchOf(ref)));
  let values: Promise<string[]> | undefined;
  const history = {
    current,
    former: () => (values ??= formerValues(repository, remote, { refs: tracking, thoroughly: workedOn })),
  };
  return async (commit) => {
    const dropped = await findDropped(repository, commit, history);
    if (dropped === undefined || served === undefined) return dropped;
    // A branch that has only moved on looks the same, until its new commits are here.
    const holders = await gitList(repository, [
      "for-each-ref",
      "--format=%(refname)",
      `--contains=${dropped.commits.at(-1)}`,
      folder,
    ]);
    const candidates = [...new Set([...holders, ...workedOn].map(branchOf))].filter((ref) => served.has(ref));
    const tips = await resolveEach(repository, candidates, (ref) => served.get(ref) ?? "");
    const moved = candidates.filter((_, index) => tips[index] === undefined);
    if (moved.length > 0) await fetchObjects(repository, remote, moved);
    return findDropped(repository, commit, history);
  };
}

/** Puts a commit that the branch is known to have had into the reflog, if the branch has lost it. */
export async function rememberFormerTip(
  place: GitPlace,
  { remote, branch }: BranchOnRemote,
  former: string | undefined,
): Promise<void> {
  const tracking = tipRef(remote, branch);
  const [tip, commit] = await resolveAll(place, [tracking, former ?? ""]);
  if (tip === undefined || commit === undefined || (await isAncestor(place, commit, tip))) return;
  const input = [commit, tip].map((to) => `start\nupdate ${tracking} ${to}\ncommit\n`).join("");
  await git(place, ["update-ref", "--create-reflog", "-m", "baton: dropped history", "--stdin"], { input });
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
  if (commits.length === 0) return undefined;
  const made = await commitsMadeIn(place);
  return { commits, hasOwnCommits: own.size > 0, madeHere: commits.filter((each) => made.has(each)) };
}

/**
 * Every commit that these remote-tracking refs point to, or have pointed to. A clone writes no reflog entry, so a ref's
 * first value takes a process of its own to find. That is done only for those in `thoroughly`.
 */
async function formerValues(
  repository: Repository,
  remote: Remote,
  { refs, thoroughly }: Record<"refs" | "thoroughly", readonly string[]>,
): Promise<string[]> {
  if (refs.length === 0) return [];
  const args = [...LOG, "--walk-reflogs", "--format=%H %gD %gs", "--stdin", "--"];
  const log = (await gitOrUndefined(repository, args, { input: `${refs.join("\n")}\n` })) ?? "";
  const entries = [...log.matchAll(/^(\w+) (\S+)@\{.*?\} (.*)/gm)];
  const countOf = (ref: string): number => entries.filter(([, , name]) => name === ref).length;
  const first = [];
  for (const ref of thoroughly.filter((each) => countOf(each) > 0))
    first.push(await gitOrUndefined(repository, ["rev-parse", "-q", "--verify", `${ref}@{${countOf(ref)}}`]));
  // A push moves the remote-tracking ref even if its URL is a fork's. Git never translates a reflog's messages.
  const isDiverted = (await pushTarget(repository, remote)).divertedTo !== undefined;
  const seen = entries.flatMap(([, commit = "", , message]) =>
    isDiverted && message === "update by push" ? [] : commit,
  );
  const logged = new Set(entries.map(([, , ref]) => ref));
  return [...refs.filter((ref) => !logged.has(ref)), ...seen, ...first.filter((commit) => commit !== undefined)];
}

/** How to move a local branch's own commits onto `onto`, leaving the dropped ones behind. It completes "hint: …". */
export function leaveDroppedHint(
  { commits: [newest = ""], madeHere }: DroppedHistory,
  { local, onto, before = "" }: { local: string; onto: string; before?: string },
): string {
  const rebase = `run \`${before}git rebase --autostash --onto ${shellWord(onto)} ${shortId(newest)} ${shellWord(local)}\``;
  if (madeHere.length === 0) return `${rebase}, which leaves that history behind`;
  const yours = madeHere.slice(0, 10).toReversed().map(shortId).join(" ");
  return `${rebase}. That gives up what you committed in ${yours}; if it was dropped by accident and holds no leak, cherry-pick it afterwards`;
}
