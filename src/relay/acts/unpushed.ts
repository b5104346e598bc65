import { existsSync } from "node:fs";
import { join } from "node:path";
import { locateGit } from "../../git/locate.ts";
import { fullRef } from "../../git/names.ts";
import { listRemote } from "../../git/remote/remote.ts";
import { type GitPlace, gitList } from "../../git/run.ts";
import { changedPaths, describeCommits } from "../../git/worktree/status.ts";
import { realPath } from "../../system/disk/files.ts";
import { isKind } from "../../system/error.ts";
import { parseAddress, parseCommits } from "../contract/source.ts";
import { IN_PLACE } from "../contract/terms.ts";
import { checkAddress, companionAddresses, sourceFor } from "../inputs/check-sources.ts";
import { locate } from "../inputs/probe.ts";
import { readHolding } from "../store/holding.ts";
import type { SyncedRelay } from "../store/open.ts";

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
  const inCopies = readHolding(ledger.repository, relay).copies.map(async ({ path }) => {
    const revisions = [
      "HEAD",
      "--not",
      "--remotes",
      "--tags",
      ...checkedIn(path),
      ...relay.contract.inputs.flatMap(({ expected }) => parseCommits(expected)?.commits ?? []),
    ];
    const commits = existsSync(path) ? await describeCommits({ context: ledger.context, top: path }, revisions) : [];
    return commits.map((commit) => `commit ${commit} (in ${path})`);
  });
  const here = relay.contract.check_on === IN_PLACE ? ["HEAD"] : checkedIn(ledger.repository.top);
  return [...(await unpushedHere(synced, here)), ...(await Promise.all(inCopies)).flat()];
}

/** The commits in the copies of inputs that no remote has, where the limits let the executor push elsewhere. */
export async function unpushedInCopies({ ledger, relay }: SyncedRelay): Promise<string[]> {
  const copies = readHolding(ledger.repository, relay).copies.filter(
    ({ path }) => locateGit(path)?.top === realPath(path),
  );
  const urls = new Set(relay.contract.push_to.map((glob) => parseAddress(glob, "ref").url).filter(Boolean));
  if (copies.length === 0 || urls.size === 0) return [];
  // A push to a URL leaves no remote-tracking ref behind, so the remotes are asked.
  const served: string[] = [];
  for (const written of urls) {
    const { url } = locate(ledger, { url: written, ref: "HEAD" });
    try {
      served.push(
        ...(await listRemote(ledger.repository, { name: url, url }, ["refs/heads/*", "refs/tags/*"])).refs.values(),
      );
    } catch (error) {
      if (!isKind(error, "unreachable")) throw error;
      ledger.context.progress.warn(`${error.message}, so what was pushed there is not known`);
    }
  }
  const found = copies.map(async ({ path }) => {
    const commits = await describeCommits({ context: ledger.context, top: path }, [
      "HEAD",
      "--not",
      "--remotes",
      ...new Set(served),
    ]);
    return commits.map((commit) => `commit ${commit} (in ${path})`);
  });
  return (await Promise.all(found)).flat();
}

async function unpushedInSubmodules(place: GitPlace): Promise<string[]> {
  const paths = await gitList(place, [
    "submodule",
    "--quiet",
    "foreach",
    "--recursive",
    'printf "%s\\n" "$displaypath"',
  ]);
  const found = paths.map(async (path) => {
    const submodule = { context: place.context, top: join(place.top, path) };
    const commits = await describeCommits(submodule, ["HEAD", "--not", "--remotes", "--tags"]);
    return commits.map((commit) => `${commit} (in the submodule ${path})`);
  });
  return (await Promise.all(found)).flat();
}
