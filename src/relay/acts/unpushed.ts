import { existsSync } from "node:fs";
import { join } from "node:path";
import { changedPaths, describeCommits, fullRef, type GitPlace, gitList, listRemote, locateGit } from "#git";
import type { Ledger } from "#ledger";
import { IN_PLACE, parseCommits } from "#relay/contract";
import { checkAddress, companionAddresses, localUrl, sourceFor } from "#relay/inputs";
import { urlsOfGlobs } from "#relay/rules";
import { readHolding, type SyncedRelay } from "#relay/store";
import { onUnreachable, realPath } from "#system";

/** The commits and tracked changes in this working tree that no remote has. */
export async function unpushedHere(
  { ledger, branch }: SyncedRelay,
  besides: readonly string[] = [],
): Promise<string[]> {
  const { repository, remote } = ledger;
  const revisions = remote
    ? ["HEAD", `refs/heads/${branch}`, "--not", "--remotes", ...besides]
    : ["HEAD", "--not", "--branches"];
  const [commits, nested, paths] = await Promise.all([
    describeCommits(repository, revisions),
    remote && existsSync(join(repository.top, ".gitmodules")) ? unpushedInSubmodules(repository) : [],
    changedPaths(repository, { untracked: false }),
  ]);
  return [...[...commits, ...nested].map((commit) => `commit ${commit}`), ...paths.map((path) => `changed ${path}`)];
}

/** Offline: the work, here or in a copy of an input, that is on no checked branch. `sync` would not deliver it. */
export async function uncheckedWork(synced: SyncedRelay): Promise<string[]> {
  const { ledger, relay } = synced;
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
export async function unpushedInCopies({ ledger, relay }: SyncedRelay): Promise<string[]> {
  const copies = readHolding(ledger.repository, relay).copies.filter(
    ({ path }) => locateGit(path)?.top === realPath(path),
  );
  const urls = urlsOfGlobs(relay.contract.push_to).filter(Boolean);
  if (copies.length === 0 || urls.length === 0) return [];
  // A push to a URL leaves no remote-tracking ref behind, so the remotes are asked.
  const served: string[] = [];
  for (const written of urls) {
    const url = localUrl(ledger, written);
    const listing = await listRemote(ledger.repository, { name: url, url }, ["refs/heads/*", "refs/tags/*"]).catch(
      onUnreachable(({ message }) => ledger.context.progress.warn(`${message}, so what was pushed there is not known`)),
    );
    if (listing) served.push(...listing.refs.values());
  }
  return (await Promise.all(copies.map(({ path }) => unpushedInCopy(ledger, path, [...new Set(served)])))).flat();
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
