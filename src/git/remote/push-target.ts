// Where a push to a remote goes. The repository that Baton fetches from decides every race, so pushes must reach that
// one, even if `pushurl` or `pushInsteadOf` sends a plain `git push` to a fork.

import { resolve as resolvePath } from "node:path";
import { isLocalPath, plainUrl, repositoryName } from "../names.ts";
import { gitSetting, type Repository } from "../repository.ts";
import { gitList } from "../run.ts";
import type { Remote } from "./remote.ts";

export interface PushTarget {
  /** The remote to give to `git push`. */
  destination: string;
  /** The `-c` options that the push needs. */
  config: string[];
  /** The URL that the push goes to. */
  url: string;
  /** Where a plain `git push` goes instead, if none of the remote's push URLs is the fetched repository. */
  divertedTo: string | undefined;
  /** Set if the push URL has the same path on another host. That may be an ssh alias, or a different repository. */
  needsConfirming: boolean;
}

export async function pushTarget(repository: Repository, remote: Remote): Promise<PushTarget> {
  const { name } = remote;
  // A mirror remote refuses every push that names a ref.
  const config = gitSetting(repository, `remote.${name}.mirror`) ? ["-c", `remote.${name}.mirror=false`] : [];
  const plain = { destination: name, config, url: remote.url, divertedTo: undefined, needsConfirming: false };
  if (!hasOwnPushUrls(repository, name)) return plain;
  const [[fetchUrl = remote.url], pushUrls] = await Promise.all([
    urlsOf(repository, name, []),
    urlsOf(repository, name, ["--push", "--all"]),
  ]);
  const same = pushUrls.find((url) => plainUrl(url) === plainUrl(fetchUrl));
  const match = same ?? pushUrls.find((url) => isSameName(url, fetchUrl));
  const url = match ?? fetchUrl;
  const found = { url, divertedTo: match ? undefined : pushUrls[0], needsConfirming: match !== undefined && !same };
  if (match && pushUrls.length === 1) return { ...plain, ...found };
  // A setting that is given with `-c` can add a push URL to a remote, but not take one away. So this is another remote.
  const destination = `${name}-for-baton`;
  const settings = [`url=${url}`, `pushurl=${url}`, `fetch=+refs/heads/*:refs/remotes/${name}/*`];
  return { ...found, destination, config: settings.flatMap((setting) => ["-c", `remote.${destination}.${setting}`]) };
}

function hasOwnPushUrls({ gitConfig }: Repository, name: string): boolean {
  const count = (key: string): number => gitConfig.filter((entry) => entry.key === `remote.${name}.${key}`).length;
  const isRewritten = gitConfig.some(({ key }) => key.endsWith(".pushinsteadof"));
  return count("url") > 0 && (count("url") > 1 || count("pushurl") > 0 || isRewritten);
}

/** After git's rewriting rules, and with paths made absolute. */
async function urlsOf(repository: Repository, name: string, flags: readonly string[]): Promise<string[]> {
  const urls = await gitList(repository, ["remote", "get-url", ...flags, "--", name]);
  return urls.map((url) => (isLocalPath(url) ? resolvePath(repository.top, url) : url));
}

function isSameName(one: string, other: string): boolean {
  return repositoryName(one).toLowerCase() === repositoryName(other).toLowerCase();
}

/** Where a plain `git push` on `localBranch` goes, if that is not this remote's repository. */
export async function plainPushGoesTo(
  repository: Repository,
  remote: Remote,
  localBranch: string,
): Promise<string | undefined> {
  const keys = [`branch.${localBranch}.pushremote`, "remote.pushdefault", `branch.${localBranch}.remote`];
  const name = keys.map((key) => gitSetting(repository, key)).find(Boolean) ?? remote.name;
  return name === remote.name ? (await pushTarget(repository, remote)).divertedTo : name;
}
