// Reading the trust branch, and getting an edit of its files onto it.

import { currentBranch, findRepository, resolveAll, tipRef } from "#git";
import { NO_TRUST } from "#identity";
import { currentTrust, type Ledger, ledgerOf, type TrustBranch } from "#ledger";
import { heldRelays } from "#relay/store";
import { type Context, renderCommand, type StepCommand, sha256, shellWord } from "#system";

export interface StagedTrustChange {
  path: string;
  /** The commit's message. */
  subject: string;
  /** A command that stages the same edit. */
  restage: StepCommand;
}

/** Shell lines that get a staged edit to the trust branch. Each ends on the user's own branch. */
export interface TrustCommands {
  next: string;
  /** For a trust branch that is protected: pushes the edit to a new branch. Null where there is no remote. */
  next_if_protected: string | null;
}

export async function trustCommitCommands(
  ledger: Ledger,
  trustBranch: string | undefined,
  staged: StagedTrustChange,
): Promise<TrustCommands> {
  const { repository, remote } = ledger;
  const here = await currentBranch(repository);
  const branch = trustBranch ?? here ?? "main";
  const restage = renderCommand(staged.restage);
  const path = `:/${staged.path}`;
  const commit = `git commit -m ${shellWord(staged.subject)} -- ${path}`;
  const inFreshClone = (url: string, push: string): string =>
    `git stash push -q -- ${path} && (cd "$(mktemp -d)" && git clone -q -b ${shellWord(branch)} ${shellWord(url)} . && ${restage} && ${commit} && ${push})`;
  const newBranch = `trust-${sha256(restage).slice(0, 8)}`;
  const next_if_protected = remote ? inFreshClone(remote.url, `git push origin HEAD:refs/heads/${newBranch}`) : null;
  // This working tree holds a claim, whose limits would refuse the push.
  if (remote !== undefined && (await heldRelays(ledger)).length > 0)
    return { next: inFreshClone(remote.url, "git push"), next_if_protected };
  const [ours, theirs] = await resolveAll(repository, [
    `HEAD:${staged.path}`,
    `${tipRef(remote, branch)}:${staged.path}`,
  ]);
  const upstream = remote && `${shellWord(remote.name)} ${shellWord(branch)}`;
  // `git switch` keeps a staged edit only if both branches have the same version of the file.
  const survivesSwitch = ours === theirs;
  const steps = [
    !survivesSwitch && `git stash push -q -- ${path}`,
    here !== branch && `git switch ${shellWord(branch)}`,
    upstream && trustBranch && `git pull --no-rebase --ff-only ${upstream}`,
    !survivesSwitch && restage,
    commit,
    upstream && `git push ${upstream}`,
    here !== branch && "git switch -",
  ];
  return { next: steps.filter(Boolean).join(" && "), next_if_protected };
}

/** Outside a repository nothing is trusted, but the keys on this machine can still be listed. */
export async function trustHere(context: Context, branch: string | undefined): Promise<TrustBranch> {
  const repository = await findRepository(context);
  return repository ? currentTrust(await ledgerOf(repository), branch) : { branch: undefined, trust: NO_TRUST };
}
