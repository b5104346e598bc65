// What the commands that stage an edit of a trust file have in common.
import { resolveAll } from "../git/objects.ts";
import { tipRef } from "../git/remote.ts";
import { currentBranch } from "../git/worktree.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { shellWord } from "../system/text.ts";
import { option } from "./command.ts";
import { branchName } from "./values.ts";

export const TRUST_BRANCH = option("Where enrolled keys are read; by default, the remote's default branch", {
  value: "BRANCH",
  read: branchName,
});

export interface Staged {
  path: string;
  /** The commit's message. */
  subject: string;
  /** The command that staged it. */
  again: string;
}

/** The commands that take a staged edit to the trust branch, and the user back to where they were. */
export async function authorising(
  { repository, remote }: Ledger,
  trustBranch: string | undefined,
  staged: Staged,
): Promise<string> {
  const here = await currentBranch(repository);
  const branch = trustBranch ?? here ?? "main";
  const path = `:/${staged.path}`;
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
    `git commit -m ${shellWord(staged.subject)} -- ${path}`,
    upstream && `git push ${upstream}`,
    here !== branch && "git switch -",
  ]
    .filter(Boolean)
    .join(" && ");
}

export function stagedText(what: string, next: string): string {
  return `${what}\nIt counts once a person has committed it to the trust branch:\n  ${next}`;
}
