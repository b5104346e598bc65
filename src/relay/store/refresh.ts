// Bringing this clone up to date with one relay: its events, its branches and its thread.

import { currentBranch, currentListing, deepenUntil, isAncestor, isShallow, listRemote, mergeBase } from "#git";
import { fetchLedger, fetchMoreBranches, importEvents, knownDefaultBranch, type RemoteLock } from "#ledger";
import { settleOutbox } from "./after-publish.ts";
import { fetchBeanFiles } from "./branch/bean-files.ts";
import { branchesOf, findRecorded, findRelay, type LocalRelay, loadRelay, tipOf } from "./load.ts";

export interface RefreshOptions {
  /** A branch to fetch together with the ledger, because it is likely to be the handed one. */
  likely?: string | undefined;
  /** `--branch`: the one to use if the handed branch is gone. */
  branch?: string | undefined;
  /** For a command that needs all of the remote's branches and tags: the fetch lists them too. */
  listsAll?: boolean;
}

/** Undefined where no such bean was assigned. `fallback` is the branch to use because the handed one is gone. */
export async function refreshRelay(
  lock: RemoteLock,
  input: string,
  options: RefreshOptions,
): Promise<{ local: LocalRelay; fallback: string | undefined } | undefined> {
  const { ledger } = lock;
  const { repository, remote } = ledger;
  let fetched: string[] | undefined;
  /** Fetches the ledger with the branches that are not fetched yet, and returns whether there was anything to do. */
  async function fetch(branches: readonly (string | undefined)[]): Promise<boolean> {
    const wanted = branches.filter((branch) => branch !== undefined).filter((branch) => !fetched?.includes(branch));
    if (fetched !== undefined && wanted.length === 0) return false;
    await (fetched === undefined ? fetchLedger(lock, wanted, options) : fetchMoreBranches(lock, wanted));
    fetched = wanted.concat(fetched ?? []);
    return true;
  }
  const known = await findRecorded(ledger, input);
  // The trust branch is usually the default one, and that guess saves a second fetch for a relay that is new here.
  const guess = known.length === 0 ? await knownDefaultBranch(ledger) : undefined;
  await fetch([options.likely, guess, ...branchesOf(known)]);
  let local = await findRelay(ledger, input, options.likely);
  if (local === undefined && (await fetch([options.branch ?? options.likely ?? (await currentBranch(repository))])))
    local = await findRelay(ledger, input, options.likely);
  if (local === undefined) return undefined;
  const searched = [...branchesOf(local.events).slice(0, 1), ...(options.likely ? [options.likely] : [])];
  while (await fetch([local.relay?.assignment.payload.branch, ...branchesOf(local.events)]))
    local = await loadRelay(ledger, local.id, searched);
  await fetchBeanFiles(ledger, [local.events]);
  if (local.relay === undefined || remote === undefined) return { local, fallback: undefined };
  const { branch: handed, base } = local.relay.assignment.payload;
  let fallback: string | undefined;
  if ((await tipOf(ledger, handed)) === undefined) {
    const { trust_branch, into } = local.relay.contract;
    fallback =
      into ??
      options.branch ??
      (currentListing(remote) ?? (await listRemote(repository, remote, ["HEAD"]))).defaultBranch ??
      trust_branch;
    await fetch([fallback]);
    if (fallback !== undefined) local = await loadRelay(ledger, local.id, [fallback]);
  }
  const branch = fallback ?? handed;
  const tip = await tipOf(ledger, branch);
  // Pins, audits and events in commit messages all look back as far as the base.
  if (tip) await deepenUntil(repository, { remote, branch }, () => isAncestor(repository, base, tip));
  const into = local.relay?.contract.into;
  const target = into && (await tipOf(ledger, into));
  if (tip && target && isShallow(repository))
    await deepenUntil(
      repository,
      { remote, branch: into },
      async () => (await mergeBase(repository, base, target)) !== undefined,
    );
  await importEvents(ledger, local.unrecorded);
  await settleOutbox(lock, local);
  return { local, fallback };
}
