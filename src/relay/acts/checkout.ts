// Checking that the executor is in the repository and checkout that its sentence names, and switching to the branch.

import { join } from "node:path";
import { findStore, pathsWithId } from "#beans";
import {
  advanceBranch,
  checkoutOf,
  chooseLocalBranch,
  chooseRemote,
  chosenRemoteName,
  findRepository,
  git,
  gitSetting,
  isUrlOf,
  nameOfRepository,
  type Remote,
  recordIgnored,
  remotesOf,
  repositoryName,
  staleLockError,
  switchTo,
  trackUpstream,
} from "#git";
import { type Ledger, ledgerOf } from "#ledger";
import { contractPath } from "#relay/inputs";
import { type Sentence, unquoted } from "#relay/rules";
import { openRelay, pullCommand, requireOneFile, type SyncedRelay } from "#relay/store";
import { type Context, ignoreOwnError, realPath, shellWord, slashPath, stop, withStoreAt } from "#system";

/** The ledger that is shared through the remote which the sentence names. */
export async function ledgerForSentence(
  context: Context,
  sentence: Pick<Sentence, "repo"> & Partial<Sentence>,
  { here = false }: { here?: boolean } = {},
): Promise<Ledger> {
  const { repo } = sentence;
  const repository = await findRepository(context);
  const hint = `go to a checkout of ${repo}, or clone it, and run the same command there`;
  if (repository === undefined)
    throw stop("WRONG_REPOSITORY", `wrong repository: ${context.directory} is not in one`, { hint });
  const remotes = remotesOf(repository);
  const meant = remotes.filter(({ url }) => isUrlOf(repository, url, repo));
  if (meant.length > 0) return ledgerOf(repository, meant.find(({ name }) => name === "origin") ?? meant[0]);
  const ledger = await ledgerOf(repository).catch(ignoreOwnError);
  const names =
    remotes.length > 0
      ? remotes.map((remote) => nameOfRepository(repository, remote))
      : [nameOfRepository(repository, ledger?.remote)];
  if (ledger && remotes.length === 0 && isUrlOf(repository, names[0] ?? "", repo)) return ledger;
  const isChosen = gitSetting(repository, "baton.remote") !== undefined;
  const hasBean = ledger !== undefined && (await hasAssignment(ledger, sentence));
  if (ledger && (hasBean ? here || isChosen || remotes.length === 0 : isChosen && sentence.id === undefined))
    return ledger;
  const fork = `in a fork of it, first add it with \`git remote add upstream URL\``;
  const renamed = `${ledger?.remote?.name} has this assignment. If it is that repository under a new name, run \`git config baton.remote ${ledger?.remote?.name}\`; in a hosted sandbox, add --here; ${fork}. Then run the command again`;
  const elsewhere = sentence.branch
    ? `; a sandbox with no remote must be started from the branch ${sentence.branch}`
    : "";
  const have = remotes.length > 0 ? `is ${names.join(" or ")}` : "clone has neither a remote nor that assignment";
  throw stop("WRONG_REPOSITORY", `wrong repository: the sentence names ${repo}, and this ${have}`, {
    hint: hasBean ? renamed : remotes.length > 0 ? `${hint}; ${fork}` : `${hint}${elsewhere}`,
    facts: { expected: repo, have: names },
  });
}

/** Whether the sentence's own assignment is in this clone or on its remote, whatever they are called. */
async function hasAssignment(ledger: Ledger, { id, branch, repo }: Partial<Sentence>): Promise<boolean> {
  if (id === undefined) return false;
  const found = await openRelay(ledger, id, { likely: branch, allowStale: true, readOnly: true }).catch(ignoreOwnError);
  return found?.relay.assignment.payload.repo.toLowerCase() === repo?.toLowerCase();
}

/**
 * The ledger of another remote, if this clone took a fork for the repository that the bean was assigned in. A fork has a
 * copy of the assignment, and would decide its own claim. A remote that the user chose is kept.
 */
export async function ledgerOfAssignedRepository({ ledger, id, relay }: SyncedRelay): Promise<Ledger | undefined> {
  const { repository, remote, context } = ledger;
  const { repo } = relay.assignment.payload;
  const isNamed = ({ url }: Remote): boolean => isUrlOf(repository, url, repo);
  if (remote === undefined || isNamed(remote) || chosenRemoteName(repository) !== undefined) return undefined;
  const meant = remotesOf(repository).find(isNamed);
  if (meant !== undefined) return ledgerOf(repository, meant);
  context.progress.warn(
    `${id} was assigned in ${repo}, and this is ${repositoryName(remote.url)}. If this is a fork, nobody there will see the claim`,
  );
  return undefined;
}

/**
 * In a fork the sentence names the upstream. Later commands get no sentence, so that remote is saved in git's config.
 */
export async function rememberRemote({ repository, remote, context }: Ledger): Promise<void> {
  if (remote === undefined || remotesOf(repository).length <= 1) return;
  const usual = await chooseRemote(repository).catch(ignoreOwnError);
  if (usual?.name === remote.name) return;
  await git(repository, ["config", "baton.remote", remote.name]);
  context.progress.say(`Baton now uses the remote ${remote.name} here (git config baton.remote).`);
}

export function requireCheckout({ ledger, relay }: SyncedRelay): void {
  const { top } = ledger.repository;
  const { checkout, not_checkout } = relay.contract;
  const isHere = (path: string): boolean => realPath(contractPath(ledger, path)) === top;
  if (checkout === undefined ? !not_checkout.some(isHere) : isHere(checkout)) return;
  const [rule, hint] =
    checkout === undefined
      ? ["is not to be done there", "run the same command in another checkout"]
      : [`is to be done in ${checkout}`, `\`cd ${shellWord(checkout)}\`, and run the same command there`];
  throw stop("WRONG_CHECKOUT", `wrong checkout: this is ${top}, and ${relay.id} ${rule}`, {
    hint,
    facts: { expected: checkout ?? null, have: top },
  });
}

export function requireSentence({ id, relay, branch }: SyncedRelay, sentence: Sentence | undefined): void {
  if (sentence === undefined || [branch, relay.assignment.payload.branch].map(unquoted).includes(sentence.branch))
    return;
  throw stop("WRONG_BRANCH", `the sentence names the branch ${sentence.branch}, but ${id} is handed on ${branch}`, {
    hint: `the sentence is mistyped or out of date; \`baton sentence ${id}\` prints the current one`,
  });
}

export async function checkOutHandedBranch({ ledger, relay, branch, tip }: SyncedRelay): Promise<void> {
  const { repository, remote, context } = ledger;
  const { store: folder } = relay.assignment.payload;

  // A later handoff or capture needs to know what was ignored before the executor began.
  await recordIgnored(repository);
  const obstacle =
    (await switchTo(repository, remote, await branchToWorkOn(ledger, branch), branch)) ??
    (tip === undefined ? undefined : await advanceBranch(repository, { branch, commit: tip, remote }));
  if (obstacle !== undefined) {
    const otherCause = obstacle.cause ?? (await staleLockError(repository));
    if (otherCause) throw otherCause;
    const merge = remote ? `, or merge it with \`${pullCommand(remote.name, branch)}\`` : "";
    const remedy = obstacle.remedy ?? `commit or stash that work${merge}`;
    throw stop("LOCAL_WORK", `cannot bring this checkout to the tip of ${branch} without losing work`, {
      details: obstacle.reasons,
      hint: `${remedy}${obstacle.remedy ? "; then" : ", and"} claim again`,
    });
  }
  if (remote) await trackUpstream(repository, remote, branch);
  const store = findStore(withStoreAt(context, join(repository.top, folder)));
  const paths = store === undefined ? [] : pathsWithId(store, relay.id).map((path) => slashPath(repository.top, path));
  requireOneFile(relay, paths);
}

/** The handed branch, or a branch of this working tree's own if another tree has that one checked out. */
async function branchToWorkOn({ repository, remote }: Ledger, branch: string): Promise<string> {
  if (remote !== undefined) return chooseLocalBranch(repository, branch);
  const elsewhere = await checkoutOf(repository, branch);
  if (elsewhere === undefined || elsewhere === repository.top) return branch;
  throw stop("WRONG_CHECKOUT", `${branch} is checked out in ${elsewhere}, and with no remote the work is done on it`, {
    hint: `claim it there, with \`-C ${shellWord(elsewhere)}\`, or switch that working tree to another branch`,
  });
}
