import {
  chooseRemote,
  findRepository,
  gitList,
  listFiles,
  openRepository,
  type Remote,
  type Repository,
  resolve,
  type TrackedRef,
} from "#git";
import { BatonError, type Context } from "#system";
import { DEFAULT_PREFIX, describeFile, refsPrefix } from "./layout.ts";

/** A repository's ledger, and the remote that it is shared through.  */
export interface Ledger {
  context: Context;
  repository: Repository;
  remote: Remote | undefined;
  /** Set by a caller that can do without the events that only add to a long history. */
  abridged?: boolean;
  /** Where all of Baton's refs are, ending in a slash. */
  prefix: string;
  ref: string;
}

export async function ledgerOf(repository: Repository, remote?: Remote): Promise<Ledger> {
  const { context } = repository;
  const prefix = refsPrefix(context, repository.config);
  if (prefix !== DEFAULT_PREFIX) await requireLedgerAt(repository, `${prefix}ledger`);
  return { context, repository, remote: remote ?? (await chooseRemote(repository)), prefix, ref: `${prefix}ledger` };
}

/**
 * The prefix comes from the repository's config, which must not be able to point Baton at one of the user's branches.
 */
async function requireLedgerAt(repository: Repository, ref: string): Promise<void> {
  const tip = await resolve(repository, ref);
  if (tip === undefined) return;
  const foldersIn = (paths: string[]): Promise<string[]> =>
    gitList(repository, ["--literal-pathspecs", "ls-tree", "-d", "-z", "--name-only", tip, "--", ...paths]);
  const kinds = (await foldersIn([])).map((kind) => `${kind}/`);
  const shard = (await foldersIn(kinds)).find((path) => /\/[0-9a-f]{2}$/.test(path));
  if (shard && (await listFiles(repository, tip, shard)).some(({ path }) => describeFile(path))) return;
  throw new BatonError("INVALID_CONFIG", `the refs prefix puts the ledger at ${ref}, which holds something else`, {
    hint: "rename that ref, or set refs.prefix, or BATON_REFS_PREFIX, to something like refs/heads/baton/",
  });
}

export async function openLedger(context: Context): Promise<Ledger> {
  return ledgerOf(await openRepository(context));
}

/** Undefined outside a git repository. */
export async function findLedger(context: Context): Promise<Ledger | undefined> {
  const repository = await findRepository(context);
  return repository && ledgerOf(repository);
}

export function trackedLedger(ledger: Ledger, remote: Remote): TrackedRef {
  return { ref: ledger.ref, tracking: `refs/baton-remotes/${remote.name}/${ledger.ref.slice("refs/".length)}` };
}

export function ledgerTip(ledger: Ledger): Promise<string | undefined> {
  return resolve(ledger.repository, ledger.ref);
}

/** The remote's ledger as it was last seen. */
export async function remoteLedgerTip(ledger: Ledger): Promise<string | undefined> {
  return ledger.remote && resolve(ledger.repository, trackedLedger(ledger, ledger.remote).tracking);
}

/** Whether Baton's own refs are branches, so that the repository's rules for commits on branches apply to them. */
export function usesBranches({ prefix }: Ledger): boolean {
  return prefix.startsWith("refs/heads/");
}

/** True if there is a remote and Baton was told not to use it. With no remote, nothing counts as offline. */
export function worksOffline({ remote, context }: Ledger): boolean {
  return remote !== undefined && context.settings.offline;
}
