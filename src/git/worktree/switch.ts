import { resolve } from "../objects.ts";
import { type Remote, tipRef } from "../remote/remote.ts";
import { gitSetting, type Repository, withRepositoryLock } from "../repository.ts";
import { git, gitErrorLines } from "../run.ts";
import type { Obstacle } from "./advance-branch.ts";
import { moveCheckout } from "./checkout.ts";
import { currentBranch, describeCommits } from "./status.ts";

/** Checks out `branch`, making it from the remote's if need be, unless that would lose work. */
export async function switchTo(
  repository: Repository,
  remote: Remote | undefined,
  branch: string,
): Promise<Obstacle | undefined> {
  const current = await currentBranch(repository);
  const exists = (await resolve(repository, `refs/heads/${branch}`)) !== undefined;
  if (current === branch && exists) return undefined;
  if (current === undefined) {
    const unreferenced = await describeCommits(repository, ["HEAD", "--not", "--branches", "--remotes", "--tags"]);
    if (unreferenced.length > 0)
      return { reasons: ["HEAD is detached, with commits that are on no branch:", ...unreferenced] };
  }
  const target = tipRef(exists ? undefined : remote, branch);
  const switchArgs = exists ? [branch] : ["--no-track", "--create", branch, target];
  const args = ["switch", "--quiet", "--no-overwrite-ignore", ...switchArgs];
  const result = await withRepositoryLock(repository, "checkout", () => moveCheckout(repository, target, args));
  // A failing post-checkout hook sets the exit code after the switch has been made.
  return (await currentBranch(repository)) === branch && (await resolve(repository, "HEAD"))
    ? undefined
    : { reasons: gitErrorLines(result) };
}

/** Gives a branch that has no upstream the remote's branch of its name, so that plain `git push` and `pull` work. */
export async function trackUpstream(repository: Repository, remote: Remote, branch: string): Promise<void> {
  if (gitSetting(repository, `branch.${branch}.merge`) !== undefined) return;
  if ((await resolve(repository, `refs/heads/${branch}`)) === undefined) return;
  await git(repository, ["config", `branch.${branch}.remote`, remote.name]);
  await git(repository, ["config", `branch.${branch}.merge`, `refs/heads/${branch}`]);
  const key = `remote.${remote.name}.fetch`;
  const refspecs = repository.gitConfig.filter((entry) => entry.key === key);
  if (!refspecs.some(({ value }) => value.includes("refs/heads/*:") || value.includes(`refs/heads/${branch}:`))) {
    await git(repository, ["config", "--add", key, `+refs/heads/${branch}:${tipRef(remote, branch)}`]);
  }
}
