// Reading the trust branch, and getting an edit of its files onto it.

import { currentBranch, findRepository, resolveAll, tipRef } from "#git";
import { NO_TRUST } from "#identity";
import { currentTrust, type Ledger, ledgerOf, type TrustBranch } from "#ledger";
import { heldRelays } from "#relay/store";
import { type Context, renderCommand, type StepCommand, shellWord } from "#system";

export interface StagedTrustChange {
  path: string;
  /** The commit's message. */
  subject: string;
  /** A command that stages the same edit. */
  restage: StepCommand;
}

/** A shell line that commits a staged edit to the trust branch, and then returns to the user's own branch. */
export async function trustCommitCommands(
  ledger: Ledger,
  trustBranch: string | undefined,
  staged: StagedTrustChange,
): Promise<string> {
  const { repository, remote } = ledger;
  const here = await currentBranch(repository);
  const branch = trustBranch ?? here ?? "main";
  const restage = renderCommand(staged.restage);
  const path = `:/${staged.path}`;
  const commit = `git commit -m ${shellWord(staged.subject)} -- ${path}`;
  // This working tree holds a claim, whose limits would refuse the push, so the commit is made in a fresh clone.
  if (remote !== undefined && (await heldRelays(ledger)).length > 0) {
    const clone = `git clone -q -b ${shellWord(branch)} ${shellWord(remote.url)} .`;
    return `git stash push -q -- ${path} && (cd "$(mktemp -d)" && ${clone} && ${restage} && ${commit} && git push)`;
  }
  const [ours, theirs] = await resolveAll(repository, [
    `HEAD:${staged.path}`,
    `${tipRef(remote, branch)}:${staged.path}`,
  ]);
  const upstream = remote && `${shellWord(remote.name)} ${shellWord(branch)}`;
  // `git switch` keeps a staged edit only if both branches have the same version of the file.
  const survivesSwitch = ours === theirs;
  return [
    !survivesSwitch && `git stash push -q -- ${path}`,
    here !== branch && `git switch ${shellWord(branch)}`,
    upstream && trustBranch && `git pull --no-rebase --ff-only ${upstream}`,
    !survivesSwitch && restage,
    commit,
    upstream && `git push ${upstream}`,
    here !== branch && "git switch -",
  ]
    .filter(Boolean)
    .join(" && ");
}

/** Outside a repository nothing is trusted, but the keys on this machine can still be listed. */
export async function trustHere(context: Context, branch: string | undefined): Promise<TrustBranch> {
  const repository = await findRepository(context);
  return repository ? currentTrust(await ledgerOf(repository), branch) : { branch: undefined, trust: NO_TRUST };
}
