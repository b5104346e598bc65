import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  changedPaths,
  describeCommits,
  fetchObjects,
  fullRef,
  type GitPlace,
  gitList,
  listRemote,
  localBranchFor,
  locateGit,
  plainPushGoesTo,
  type Remote,
  resolveEach,
  tipRef,
} from "#git";
import type { Ledger } from "#ledger";
import { worksOffline } from "#ledger";
import { IN_PLACE, parseCommits } from "#relay/contract";
import { checkAddress, companionAddresses, localUrl, namedUrls, sourceFor } from "#relay/inputs";
import { allowsPush, grantsFor, urlsOfGlobs } from "#relay/rules";
import {
  droppedHistory,
  droppedHistoryError,
  isDeliveryFile,
  readHolding,
  type SyncedRelay,
  worksHere,
} from "#relay/store";
import { onUnreachable, realPath, redact, shellWord } from "#system";

/** The command that pushes this working tree's commits to the handed branch, and where else `git push` would go. */
export async function howToPush({
  ledger: { repository, remote },
  id,
  branch,
}: SyncedRelay): Promise<{ command: string; divertedTo: string | undefined }> {
  const diverted = remote && (await plainPushGoesTo(repository, remote, await localBranchFor(repository, branch)));
  if (!diverted) return { command: "git push", divertedTo: undefined };
  return { command: `baton push ${id} ${shellWord(`HEAD:${fullRef(branch)}`)}`, divertedTo: redact(diverted).text };
}

/** The commits and tracked changes in this working tree that are on no ref where the contract puts the work. */
export async function unpushedHere(synced: SyncedRelay, besides: readonly string[] = []): Promise<string[]> {
  const { repository, remote } = synced.ledger;
  const [commits, nested, paths] = await Promise.all([
    remote ? unpushedCommits(synced, remote, besides) : describeCommits(repository, ["HEAD", "--not", "--branches"]),
    remote && existsSync(join(repository.top, ".gitmodules")) ? unpushedInSubmodules(repository) : [],
    changedPaths(repository, { untracked: false }),
  ]);
  return [...[...commits, ...nested].map((commit) => `commit ${commit}`), ...paths.map((path) => `changed ${path}`)];
}

/** Whether this working tree has any commit or tracked change that the handed branch lacks. It asks no remote. */
export async function isAheadOfBranch({ ledger: { repository }, branch, tip }: SyncedRelay): Promise<boolean> {
  const work = ["HEAD", fullRef(await localBranchFor(repository, branch))];
  const [commits, paths] = await Promise.all([
    describeCommits(repository, ["--max-count=1", ...work, "--not", ...(tip ? [tip] : [])]),
    changedPaths(repository, { untracked: false }),
  ]);
  return commits.length + paths.length > 0;
}

async function unpushedCommits(synced: SyncedRelay, remote: Remote, besides: readonly string[]): Promise<string[]> {
  const { ledger, relay, branch } = synced;
  const { repository } = ledger;
  const work = ["HEAD", fullRef(await localBranchFor(repository, branch))];
  const shared = [branch, relay.contract.trust_branch ?? branch].map((name) => tipRef(remote, name));
  const lacking = (more: readonly string[]): Promise<string[]> =>
    describeCommits(repository, [...work, "--not", ...shared, ...besides, ...more]);
  if ((await lacking([])).length === 0) return [];
  const dropped = await droppedHistory(synced, "HEAD", branch);
  if (dropped && (dropped.hasOwnCommits || dropped.madeHere.length > 0))
    throw await droppedHistoryError(synced, dropped, branch);
  const elsewhere = worksOffline(ledger) ? ["--remotes"] : await tipsOfWorkRefs(synced);
  return lacking([...(dropped?.commits.slice(0, 1) ?? []), ...elsewhere]);
}

/** Asks each repository that the contract names for the refs that the executor may push, or that are checked. */
async function tipsOfWorkRefs(synced: SyncedRelay): Promise<string[]> {
  const { ledger, relay } = synced;
  const checked = checkAddress(synced);
  const tips = [];
  for (const written of new Set([...namedUrls(relay), checked.url])) {
    const url = localUrl(ledger, written);
    const remote = (written === "" && ledger.remote) || { name: url, url };
    const isForWork = (ref: string): boolean =>
      allowsPush(relay.contract, { url: written, ref }) ||
      grantsFor(relay, { urls: [written], ref }).length > 0 ||
      (written === checked.url && ref === fullRef(checked.ref));
    const listing = await listRemote(ledger.repository, remote, ["refs/heads/*", "refs/tags/*"]).catch(
      onUnreachable(({ message }) => ledger.context.progress.warn(`${message}, so what was pushed there is not known`)),
    );
    const refs = [...(listing?.refs ?? [])].filter(([ref]) => isForWork(ref) && !ref.endsWith("^{}"));
    // Someone may have added to the handed repository's ref since the work was pushed there.
    const here = written === "" ? await resolveEach(ledger.repository, refs, ([, commit]) => commit) : undefined;
    const unfetched = refs.flatMap(([ref], index) => (here && !here[index] ? ref : []));
    if (unfetched.length > 0) await fetchObjects(ledger.repository, remote, unfetched);
    tips.push(...refs.map(([, commit]) => commit));
  }
  return [...new Set(tips)];
}

/** Offline: the work, here or in a copy of an input, that is on no checked branch. `sync` would not deliver it. */
export async function uncheckedWork(synced: SyncedRelay): Promise<string[]> {
  const { ledger, relay } = synced;
  if (worksHere(synced))
    return (await changedPaths(ledger.repository, { untracked: false })).flatMap((path) =>
      isDeliveryFile(path) ? [] : `changed ${path}`,
    );
  const companions = companionAddresses(relay.contract);
  const sources = await Promise.all([checkAddress(synced), ...companions].map((address) => sourceFor(synced, address)));
  const checkedIn = (top: string): string[] => sources.flatMap(({ url, ref }) => (url === top ? fullRef(ref) : []));
  const pins = relay.contract.inputs.flatMap(({ expected }) => parseCommits(expected)?.commits ?? []);
  const inCopies = readHolding(ledger.repository, relay)
    .copies.filter(({ path }) => existsSync(path))
    .map(({ path }) => unpushedInCopy(ledger, path, ["--tags", ...checkedIn(path), ...pins]));
  const here = relay.contract.check_on === IN_PLACE ? ["HEAD"] : checkedIn(ledger.repository.top);
  return [...(await unpushedHere(synced, here)), ...(await Promise.all(inCopies)).flat()];
}

async function unpushedInCopy({ context }: Ledger, top: string, besides: readonly string[]): Promise<string[]> {
  const commits = await describeCommits({ context, top }, ["HEAD", "--not", "--remotes", ...besides]);
  return commits.map((commit) => `commit ${commit} (in ${top})`);
}

/** The commits in the copies of inputs that no remote has, where the limits let the executor push elsewhere. */
export async function unpushedInCopies(synced: SyncedRelay): Promise<string[]> {
  const { ledger, relay } = synced;
  const copies = readHolding(ledger.repository, relay).copies.filter(
    ({ path }) => locateGit(path)?.top === realPath(path),
  );
  if (copies.length === 0 || !urlsOfGlobs(relay.contract.push_to).some(Boolean)) return [];
  // A push to a URL leaves no remote-tracking ref behind, so the remotes are asked.
  const served = await tipsOfWorkRefs(synced);
  return (await Promise.all(copies.map(({ path }) => unpushedInCopy(ledger, path, served)))).flat();
}

async function unpushedInSubmodules(place: GitPlace): Promise<string[]> {
  const printPath = 'printf "%s\\n" "$displaypath"';
  const paths = await gitList(place, ["submodule", "--quiet", "foreach", "--recursive", printPath]);
  const lists = paths.map(async (path) => {
    const submodule = { context: place.context, top: join(place.top, path) };
    const commits = await describeCommits(submodule, ["HEAD", "--not", "--remotes", "--tags"]);
    return commits.map((commit) => `${commit} (in the submodule ${path})`);
  });
  return (await Promise.all(lists)).flat();
}
