// Refs that keep the commits of offline evidence from being garbage-collected until they are delivered.

import {
  describeCommits,
  fullRef,
  type GitPlace,
  git,
  gitList,
  gitOrUndefined,
  hasCommit,
  isAncestor,
  localBranchFor,
  resolve,
  resolveAll,
  shortId,
  tipRef,
} from "#git";
import { fetchByIdFrom, keepLfsObjects, resultsIn, sourceFor } from "#relay/inputs";
import type { CheckedCommit, RelayEvent } from "#relay/rules";
import { readHolding, type SyncedRelay } from "#relay/store";

const KEEP_REFS = "refs/baton-local/undelivered/";
const BRANCH_FOLDER = "undelivered";

export function commitsNamedBy(events: readonly RelayEvent[]): string[] {
  return events.flatMap(({ type, payload }) =>
    type === "relay.ready" ? payload.commits.map(({ commit }) => commit) : [],
  );
}

export async function createKeepRef(place: GitPlace, commit: string): Promise<void> {
  await git(place, ["update-ref", `${KEEP_REFS}${commit}`, commit]);
}

/** Commits in the copy of an input are fetched too, so that `sync` and bundles find everything in this repository. */
export async function keepCheckedCommits(synced: SyncedRelay, commits: readonly CheckedCommit[]): Promise<void> {
  const { repository } = synced.ledger;
  const copies = readHolding(repository, synced.relay).copies.map(({ path }) => path);
  for (const result of resultsIn(synced, commits)) {
    const { url } = await sourceFor(synced, result);
    if (copies.includes(url)) await git(repository, fetchByIdFrom(url, result.commit));
    if (copies.includes(url)) await keepLfsObjects(repository, url, result.commit);
    if (await hasCommit(repository, result.commit)) await createKeepRef(repository, result.commit);
  }
}

export async function deleteKeepRefs(place: GitPlace, commits: readonly string[]): Promise<void> {
  const keptCommits = await gitList(place, ["for-each-ref", "--format=%(objectname)", KEEP_REFS]);
  const input = keptCommits
    .flatMap((commit) => (commits.includes(commit) ? `delete ${KEEP_REFS}${commit}\n` : []))
    .join("");
  if (input !== "") await git(place, ["update-ref", "--stdin"], { input });
}

/** Puts work that was not delivered on branches of its own, and returns their names. */
export async function saveUndeliveredWork(
  { ledger: { repository, remote }, id, branch, tip }: SyncedRelay,
  events: readonly RelayEvent[],
  inOwnTree: boolean,
): Promise<string[]> {
  const local = inOwnTree ? await resolve(repository, fullRef(await localBranchFor(repository, branch))) : undefined;
  const checked = commitsNamedBy(events);
  const isChecked =
    local !== undefined && checked[0] !== undefined && (await isAncestor(repository, local, checked[0]));
  const taken = await resolveAll(repository, [tipRef(undefined, BRANCH_FOLDER), tipRef(remote, BRANCH_FOLDER)]);
  const prefix = undeliveredBranchPrefix(id, taken.some(Boolean) ? "-" : "/");
  const branches = [];
  for (const commit of new Set([...checked, ...(local && !isChecked ? [local] : [])])) {
    if ((await describeCommits(repository, ["--max-count=1", commit, "--not", ...(tip ? [tip] : [])])).length === 0)
      continue;
    const name = `${prefix}${shortId(commit)}`;
    await git(repository, ["update-ref", `refs/heads/${name}`, commit]);
    branches.push(name);
  }
  return branches;
}

/**
 * Deletes the branches of `saveUndeliveredWork` that the handed branch now contains. Git keeps one that is checked out.
 */
export async function deleteDeliveredBranches({ ledger: { repository }, id, tip }: SyncedRelay): Promise<void> {
  if (tip === undefined) return;
  const patterns = (["/", "-"] as const).map((joint) => `refs/heads/${undeliveredBranchPrefix(id, joint)}*`);
  const args = ["for-each-ref", "--format=%(refname:lstrip=2)", `--merged=${tip}`, ...patterns];
  for (const name of await gitList(repository, args))
    await gitOrUndefined(repository, ["branch", "--quiet", "-D", name]);
}

/** The hyphen is for a repository that has a branch with the folder's name, where git cannot make the folder. */
function undeliveredBranchPrefix(id: string, joint: "/" | "-"): string {
  return `${BRANCH_FOLDER}${joint}${id.replace(/[^\w-]/g, "-")}-`;
}
