// What the commands that stage an edit of a trust file have in common.
import { resolveAll } from "../git/objects.ts";
import { tipRef } from "../git/remote/remote.ts";
import { currentBranch } from "../git/worktree/status.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { heldRelays } from "../relay/store/actor.ts";
import { shellWord } from "../system/text.ts";
import { option } from "./args/command.ts";
import { branchName } from "./args/values.ts";

export const TRUST_BRANCH = option("Where enrolled keys are read; by default, the remote's default branch", {
  value: "BRANCH",
  read: branchName,
});

export interface StagedTrustChange {
  path: string;
  /** The commit's message. */
  subject: string;
  /** The command that staged it. */
  again: string;
}

/** The commands that take a staged edit to the trust branch, and the user back to where they were. */
export async function authorising(
  ledger: Ledger,
  trustBranch: string | undefined,
  staged: StagedTrustChange,
): Promise<string> {
  const { repository, remote } = ledger;
  const here = await currentBranch(repository);
  const branch = trustBranch ?? here ?? "main";
  const path = `:/${staged.path}`;
  const commit = `git commit -m ${shellWord(staged.subject)} -- ${path}`;
  // An executor is at work in this tree, and its limits would refuse the push.
  if (remote !== undefined && (await heldRelays(ledger)).length > 0) {
    const clone = `git clone -q -b ${shellWord(branch)} ${shellWord(remote.url)} .`;
    return `git stash push -q -- ${path} && (cd "$(mktemp -d)" && ${clone} && ${staged.again} && ${commit} && git push)`;
  }
  const [ours, theirs] = await resolveAll(repository, [
    `HEAD:${staged.path}`,
    `${tipRef(remote, branch)}:${staged.path}`,
  ]);
  const upstream = remote && `${shellWord(remote.name)} ${shellWord(branch)}`;
  // Git carries a staged file along only between commits that agree on it. Otherwise the edit is made again there.
  const carried = ours === theirs;
  return [
    !carried && `git stash push -q -- ${path}`,
    here !== branch && `git switch ${shellWord(branch)}`,
    upstream && trustBranch && `git pull --no-rebase --ff-only ${upstream}`,
    !carried && staged.again,
    commit,
    upstream && `git push ${upstream}`,
    here !== branch && "git switch -",
  ]
    .filter(Boolean)
    .join(" && ");
}

export function stagedText(what: string, next: string): string {
  return `${what}\nIt counts once a person has committed it to the trust branch:\n  ${next}`;
}
