// The LFS content that a bundle carries, for a machine that cannot reach the LFS server.
import {
  addLfsFilter,
  fetchLfsObjects,
  fillLfsStore,
  hasLfsFilter,
  hasLfsObject,
  type LfsPointer,
  lfsFilesIn,
  lfsPointersAt,
  lfsPointersSince,
  lfsStoreOf,
  lfsVersion,
  nameLfsFiles,
  SET_UP_LFS,
  shortId,
  unpackLfsObjects,
  usesLfs,
} from "#git";
import { type Ledger, worksOffline } from "#ledger";
import { lfsFilesInMirror } from "#relay/inputs";
import { hasCode, keepOwnError } from "#system";
import type { Manifest } from "./manifest.ts";

export interface BundledCommits extends Pick<Manifest, "branches" | "snapshots" | "inputs"> {
  /** The commits that offline evidence names. */
  work: readonly string[];
  /** The inputs' commits as they were collected. Work in the copy of an input builds on those. */
  collected: readonly string[];
  /** The branches that the bundle's relays cannot do without. */
  needed: readonly (string | undefined)[];
  since: readonly string[];
}

/**
 * The store of each object to carry, by the object's id: the files at each tip, and every version in commits that are
 * not published. The published history's older versions stay on the server.
 */
export async function gatherLfsObjects(ledger: Ledger, commits: BundledCommits): Promise<Map<string, string>> {
  const { repository } = ledger;
  const stores = await gatherFromRepository(ledger, commits);
  for (const { commit, url } of commits.inputs) {
    const { store, pointers } = await lfsFilesInMirror(ledger, url, commit);
    await fillLfsStore(repository, { remote: undefined, lfsConfig: undefined, store, pointers }).catch((error) => {
      throw keepOwnError(error).with({ hint: "run the command again where the input's LFS server gives that content" });
    });
    for (const { oid } of pointers) stores.set(oid, store);
  }
  return stores;
}

async function gatherFromRepository(
  ledger: Ledger,
  { branches, snapshots, work, collected, needed, since }: BundledCommits,
): Promise<Map<string, string>> {
  const { repository, context } = ledger;
  const stores = new Map<string, string>();
  const tips = branches.map(({ commit }) => commit);
  if (!(await usesLfs(repository, [...tips, ...snapshots, ...work]))) return stores;
  const store = await lfsStoreOf(repository);
  const theirs = new Set((await lfsPointersAt(repository, since)).map(({ oid }) => oid));

  /** Returns the error, if some of the objects cannot be had. */
  async function carry(commit: string, found: readonly LfsPointer[]) {
    const pointers = found.filter(({ oid }) => !theirs.has(oid) && !stores.has(oid));
    const failure = await fetchLfsObjects(repository, commit, pointers).catch(keepOwnError);
    for (const pointer of pointers) if (hasLfsObject(store, pointer)) stores.set(pointer.oid, store);
    return failure;
  }

  for (const commit of [...work, ...snapshots]) {
    const failure = await carry(
      commit,
      await lfsPointersSince(repository, [commit], [...tips, ...collected, ...since]),
    );
    if (!failure) continue;
    if (work.includes(commit) || !hasCode(failure, "LFS_MISSING")) throw failure;
    const withhold = `\`baton sync --withhold-snapshot ${commit.slice(0, 12)}\` leaves the snapshot out`;
    throw failure.with({ hint: `${failure.hint}; or ${withhold}` });
  }
  // The rest was published, so a receiver that reaches the server can still get what is left out here.
  const published = [
    ...branches.map(({ name, commit }) => ({ name, commit, isNeeded: needed.includes(name) && !worksOffline(ledger) })),
    ...[...work, ...snapshots].map((commit) => ({ name: shortId(commit), commit, isNeeded: false })),
  ];
  for (const { name, commit, isNeeded } of published) {
    const failure = await carry(commit, await lfsFilesIn(repository, commit));
    if (failure && isNeeded) throw failure;
    if (failure) context.progress.warn(`the bundle lacks LFS files of ${name}: ${failure.message}`);
  }
  return stores;
}

/** Stores a bundle's LFS objects. A repository that the bundle has just set up gets the LFS filter too. */
export async function takeLfsObjects(
  { repository, context }: Ledger,
  commit: string,
  { branches, isNew }: Pick<Manifest, "branches"> & { isNew: boolean },
): Promise<void> {
  await unpackLfsObjects(repository, commit);
  if (hasLfsFilter(repository)) return;
  const tips = branches.map((branch) => branch.commit);
  const pointers = await lfsPointersAt(repository, tips);
  if (pointers.length === 0) return;
  const isInstalled = (await lfsVersion(repository)) !== undefined;
  if (isInstalled && isNew) return addLfsFilter(repository);
  const remedy = `${isInstalled ? "" : "install git-lfs and "}run \`${SET_UP_LFS}\``;
  context.progress.warn(`a checkout gives only pointers for ${nameLfsFiles(pointers)} until you ${remedy}`);
}
