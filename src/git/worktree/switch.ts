import { prepareLfsSwitch } from "../lfs/checkout.ts";
import { resolve, resolveAll } from "../objects.ts";
import { type Remote, tipRef } from "../remote/remote.ts";
import { gitSetting, type Repository, withRepositoryLock } from "../repository.ts";
import { git, gitErrorLines } from "../run.ts";
import type { Obstacle } from "./advance-branch.ts";
import { moveCheckout } from "./checkout.ts";
import { localBranchFor, pushToUpstream } from "./own-branch.ts";
import { currentBranch, describeCommits } from "./status.ts";

/** Checks out the local branch `branch`, making it from the remote's `upstream` if need be, unless that would lose work. */
export async function switchTo(
  repository: Repository,
  remote: Remote | undefined,
  branch: string,
  upstream = branch,
): Promise<Obstacle | undefined> {
  const current = await currentBranch(repository);
  const exists = (await resolve(repository, `refs/heads/${branch}`)) !== undefined;
  if (current === branch && exists) return undefined;
  if (current === undefined) {
    const unreferenced = await describeCommits(repository, ["HEAD", "--not", "--branches", "--remotes", "--tags"]);
    if (unreferenced.length > 0)
      return { reasons: ["HEAD is detached, with commits that are on no branch:", ...unreferenced] };
  }
  const target = exists ? tipRef(undefined, branch) : tipRef(remote, upstream);
  const switchArgs = exists ? [branch] : ["--no-track", "--create", branch, target];
  const args = ["switch", "--quiet", "--no-overwrite-ignore", ...switchArgs];
  const [from, commit] = await resolveAll(repository, ["HEAD", target]);
  if (commit !== undefined) await prepareLfsSwitch(repository, { from, commit });
  const result = await withRepositoryLock(repository, "checkout", () => moveCheckout(repository, target, args));
  // A failing post-checkout hook sets the exit code after the switch has been made.
  return (await currentBranch(repository)) === branch && (await resolve(repository, "HEAD"))
    ? undefined
    : { reasons: gitErrorLines(result) };
}

const tracked = new Set<string>();

/** Gives a branch that has no upstream the remote's branch of its name, so that plain `git push` and `pull` work. */
export async function trackUpstream(repository: Repository, remote: Remote, branch: string): Promise<void> {
  const local = await localBranchFor(repository, branch);
  if (gitSetting(repository, `branch.${local}.merge`) !== undefined) return;
  // The configuration was read when the command began, so it does not show what this function has set since.
  if (tracked.has(`${repository.top} ${local}`) || !(await resolve(repository, `refs/heads/${local}`))) return;
  tracked.add(`${repository.top} ${local}`);
  if (local !== branch) await pushToUpstream(repository, local);
  await git(repository, ["config", `branch.${local}.remote`, remote.name]);
  await git(repository, ["config", `branch.${local}.merge`, `refs/heads/${branch}`]);
  const key = `remote.${remote.name}.fetch`;
  const refspecs = repository.gitConfig.filter((entry) => entry.key === key);
  if (!refspecs.some(({ value }) => value.includes("refs/heads/*:") || value.includes(`refs/heads/${branch}:`))) {
    await git(repository, ["config", "--add", key, `+refs/heads/${branch}:${tipRef(remote, branch)}`]);
  }
}
