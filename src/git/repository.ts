import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { BatonError, type Cache, type Config, type Context, cacheAt, offline, readConfig, withLock } from "#system";
import { type GitLocation, locateGit } from "./locate.ts";
import { ADDED_SCOPE, type GitPlace, git, gitList, inPairs } from "./run.ts";
import { isWritable, lockPath, readOnlyError, statePath } from "./state-files.ts";

/** A place whose git configuration has been read. */
export interface ConfiguredPlace extends GitPlace {
  gitConfig: NonNullable<GitPlace["gitConfig"]>;
}

export interface Repository extends GitLocation, ConfiguredPlace {
  config: Config;
}

export async function findRepository(context: Context): Promise<Repository | undefined> {
  const location = locateGit(context.directory);
  if (location === undefined) return undefined;
  const [records, config] = await Promise.all([
    gitList({ context, top: location.top }, ["config", "--list", "--show-scope", "-z"]),
    readConfig(context, location.top),
  ]);
  const gitConfig = inPairs(records).map(([scope, setting]) => {
    const [key = "", ...value] = setting.split("\n");
    return { scope, key, value: value.length > 0 ? value.join("\n") : "true" };
  });
  const repository = { ...location, context, gitConfig: withAnchoredRemotes(location, gitConfig), config };
  if (!isSwitchedOn(repository, "baton.offline") && !hasStandInRemote(repository)) return repository;
  return { ...repository, context: offline(context) };
}

/** Git looks for a remote such as `../origin.git` from each working tree, but it was written for the main one. */
function withAnchoredRemotes(
  { top, commonDirectory }: GitLocation,
  settings: ConfiguredPlace["gitConfig"],
): ConfiguredPlace["gitConfig"] {
  const isThere = (path: string): boolean => existsSync(path) || existsSync(`${path}.git`);
  return settings.flatMap((setting) => {
    const { key, value } = setting;
    if (!/^remote\..+\.url$/.test(key) || !/^\.\.?[/\\]/.test(value)) return setting;
    const path = resolve(dirname(commonDirectory), value);
    if (isThere(resolve(top, value)) || !isThere(path)) return setting;
    return [
      { ...setting, value: path },
      { scope: ADDED_SCOPE, key: `url.${path}.insteadof`, value },
    ];
  });
}

export async function openRepository(context: Context): Promise<Repository> {
  const repository = await findRepository(context);
  if (repository !== undefined) return repository;
  throw new BatonError("NOT_A_REPOSITORY", `${context.directory} is not in a git working tree`, {
    hint: "go to the repository's checkout, or name it with -C DIR",
  });
}

export function gitSetting(repository: ConfiguredPlace, key: string): string | undefined {
  return repository.gitConfig.findLast((entry) => entry.key === key)?.value || undefined;
}

export function isSwitchedOn(repository: ConfiguredPlace, key: string): boolean {
  return /^(?:true|yes|on|1)$/i.test(gitSetting(repository, key) ?? "");
}

/** The name of the repository that a clone with no remote was made from. */
export const CLONED_FROM = "baton.clonedfrom";

/** Such a clone is always offline, until it gets a real remote. */
export function hasStandInRemote(repository: ConfiguredPlace): boolean {
  const hasRemote = (): boolean => repository.gitConfig.some(({ key }) => /^remote\..+\.url$/.test(key));
  return gitSetting(repository, CLONED_FROM) !== undefined && !hasRemote();
}

export function cacheIn<T>(repository: Repository, name: string): Cache<T> {
  return cacheAt(statePath(repository, "cache", name), repository.context.settings.executable);
}

/** One Baton process at a time holds the lock of this name, whichever working tree it runs in. */
export async function withRepositoryLock<T>(location: GitLocation, name: string, work: () => Promise<T>): Promise<T> {
  if (!isWritable(location)) throw readOnlyError(location);
  return withLock(lockPath(location, name), work);
}

/** `sha1` or `sha256`. */
export function objectFormat(place: GitPlace): Promise<string> {
  return git(place, ["rev-parse", "--show-object-format"]);
}

/** With no template, so with no hooks. */
export async function initBare(place: GitPlace, format: string): Promise<void> {
  await git(place, ["init", "--quiet", "--bare", "--template=", `--object-format=${format}`]);
}
