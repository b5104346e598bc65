// Running `git push` against the repository that Baton fetches from, and pushing Baton's own commits.

import { BatonError, type ProgramResult, redact, shellWord } from "#system";
import { isAncestor, resolveEach } from "../objects.ts";
import type { Repository } from "../repository.ts";
import { type GitOptions, git, tryGit } from "../run.ts";
import { recordListing } from "./listing.ts";
import { pushTarget } from "./push-target.ts";
import { fetchOnly, type Remote, remoteTimeout, requireNetwork, type TrackedRef, trackedBranch } from "./remote.ts";

/** Pushes of Baton's own commits skip the pre-push hook, which is meant for the user's work. */
export const PUSH_OPTIONS = ["--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];

export interface PushArguments extends Pick<GitOptions, "timeout" | "environment"> {
  flags: readonly string[];
  refspecs: readonly string[];
  /** Refs whose tracking refs git is to move if the push is accepted. */
  tracked?: readonly TrackedRef[];
}

/** Every push goes through here. `remote.name` may also be a URL. */
export async function tryPush(
  repository: Repository,
  remote: Remote,
  { flags, refspecs, tracked = [], environment, timeout = remoteTimeout(repository) }: PushArguments,
): Promise<ProgramResult> {
  const { destination, url, needsConfirming, ...target } = await pushTarget(repository, remote);
  const tracking = tracked.flatMap(({ ref, tracking }) => ["-c", `remote.${destination}.fetch=+${ref}:${tracking}`]);
  const config = [...target.config, ...tracking];
  const result = await tryGit(repository, ["push", ...flags, "--", destination, ...refspecs], {
    config,
    environment,
    timeout,
  });
  recordListing(remote, undefined);
  const [, commit, ref] = /^(\w{40,}):(.+)/.exec(refspecs[0] ?? "") ?? [];
  if (result.exitCode !== 0 || !needsConfirming || !commit || !ref || flags.includes("--dry-run")) return result;
  const tip = await fetchOnly(repository, remote, ref);
  if (tip !== undefined && (await isAncestor(repository, commit, tip))) return result;
  const [pushed, fetched] = [url, remote.url].map((each) => redact(each).text);
  throw new BatonError(
    "TWO_REPOSITORIES",
    `${pushed} took the push, but Baton fetches from ${fetched}, which lacks it`,
    {
      kind: "unreachable",
      hint: `one repository has to decide: run \`git remote set-url ${shellWord(remote.name)} URL\` with the one that your team uses, and \`git remote set-url --push ${shellWord(remote.name)} URL\` with the same one`,
    },
  );
}

export interface CommitForRef extends TrackedRef {
  commit: string;
}

/** Pushes Baton's own commits to refs, all or none, and never with force. The tracking refs move if it is accepted. */
export async function pushCommits(
  repository: Repository,
  remote: Remote,
  updates: readonly CommitForRef[],
): Promise<ProgramResult> {
  requireNetwork(repository, remote.url);
  const refspecs = updates.map(({ commit, ref }) => `${commit}:${ref}`);
  const flags = [...PUSH_OPTIONS, ...(updates.length > 1 ? ["--atomic"] : [])];
  const result = await tryPush(repository, remote, { flags, refspecs, tracked: updates });
  if (result.exitCode === 0) await moveTracking(repository, updates);
  return result;
}

/** Like `pushCommits`, but the remote may accept some of the updates and deletions, and reject others. */
export async function pushEach(
  repository: Repository,
  remote: Remote,
  { updates, deletions }: { updates: readonly CommitForRef[]; deletions: readonly string[] },
): Promise<ProgramResult & Record<"accepted" | "refused", ReadonlySet<string>>> {
  requireNetwork(repository, remote.url);
  const refspecs = [...updates.map(({ commit, ref }) => `${commit}:${ref}`), ...deletions.map((ref) => `:${ref}`)];
  const flags = [...PUSH_OPTIONS, "--porcelain"];
  const result = await tryPush(repository, remote, { flags, refspecs, tracked: updates });
  // Git prints a line for each ref if any was rejected, and marks those with "!".
  const lines = [...result.stdout.toString().matchAll(/^(.)\t\w*:(\S+)\t(.*)/gm)];
  const all = [...updates.map(({ ref }) => ref), ...deletions];
  const accepted = new Set(
    result.exitCode === 0 ? all : lines.flatMap(([, flag, ref = ""]) => (flag === "!" ? [] : ref)),
  );
  await moveTracking(
    repository,
    updates.filter(({ ref }) => accepted.has(ref)),
  );
  const reasons = lines.flatMap(([, flag, ref, reason]) => (flag === "!" ? ` ! ${ref} ${reason}\n` : []));
  // Git itself holds back an update that is out of date. `refused` has only what the remote saw and turned down.
  const refused = new Set(
    lines.flatMap(([, , ref = "", reason]) => (reason?.startsWith("[remote rejected]") ? ref : [])),
  );
  return { ...result, stderr: reasons.join("") + result.stderr, accepted, refused };
}

async function moveTracking(repository: Repository, updates: readonly CommitForRef[]): Promise<void> {
  // Git moves only the first tracking ref that matches, and that may be one of the user's.
  const tips = await resolveEach(repository, updates, ({ tracking }) => tracking);
  const input = updates
    .map(({ tracking, commit }, index) => (tips[index] === commit ? "" : `update ${tracking} ${commit}\n`))
    .join("");
  if (input !== "") await git(repository, ["update-ref", "--stdin"], { input });
}

/** Git refuses `--atomic` before it sends anything where the remote lacks it. `branch` is one that the remote has. */
export async function takesAtomicPushes(repository: Repository, remote: Remote, branch: string): Promise<boolean> {
  const { ref, tracking } = trackedBranch(remote, branch);
  const flags = [...PUSH_OPTIONS, "--dry-run", "--force", "--atomic"];
  return (await tryPush(repository, remote, { flags, refspecs: [`${tracking}:${ref}`] })).exitCode === 0;
}
