import { dirname, resolve as resolvePath } from "node:path";
import { BatonError, type ProgramResult, redact } from "#system";
import { fullDiskError, staleLockError } from "../disk/local-faults.ts";
import { isLocalPath, repositoryName } from "../names.ts";
import { CLONED_FROM, gitSetting, hasStandInRemote, isSwitchedOn, type Repository } from "../repository.ts";
import { git, gitErrorLines, tryGit } from "../run.ts";
import { currentBranch } from "../worktree/status.ts";
import { expandUrl } from "./identity.ts";
import { askingFor, type RemoteListing, readTrace, recordListing, TRACE_PACKETS } from "./listing.ts";

export interface Remote {
  name: string;
  /** As configured, with a relative path made absolute. */
  url: string;
  /** Set if this is a local mirror, which may be used while offline. */
  standsIn?: boolean | undefined;
}

/** A ref on the remote, and the local ref that remembers where it was last seen. */
export interface TrackedRef {
  ref: string;
  tracking: string;
}

const DEFAULT_TIMEOUT = 30_000;

const TRANSFER_TIME_FACTOR = 20;
export const FETCH_OPTIONS = [
  "--quiet",
  "--no-tags",
  "--no-write-fetch-head",
  "--no-recurse-submodules",
  "--no-auto-gc",
];

/** In a partial clone, events and beans come with the fetch, and need no connection of their own. */
const SMALL_FILES_TOO = "--filter=blob:limit=256k";

/** Whether this is the remote that a partial clone gets its missing objects from. */
export function isPromisor(repository: Repository, { name }: Remote): boolean {
  return (
    isSwitchedOn(repository, `remote.${name}.promisor`) || gitSetting(repository, "extensions.partialclone") === name
  );
}

export function remotesOf(repository: Repository): Remote[] {
  const remotes = new Map<string, Remote>();
  for (const { key, value } of repository.gitConfig) {
    const name = /^remote\.(.+)\.url$/.exec(key)?.[1];
    if (name === undefined || remotes.has(name)) continue;
    const isRelative = isLocalPath(value) && value[0] !== "~";
    remotes.set(name, { name, url: isRelative ? resolvePath(repository.top, value) : value });
  }
  return [...remotes.values()];
}

/**
 * The remote that Baton works with: the configured one, else `origin`, else the current branch's, else the only one.
 */
export async function chooseRemote(repository: Repository): Promise<Remote | undefined> {
  if (hasStandInRemote(repository)) return standInRemote(gitSetting(repository, CLONED_FROM) ?? "");
  const remotes = remotesOf(repository);
  const configured = chosenRemoteName(repository);
  const chosen = remotes.find(({ name }) => name === (configured ?? "origin"));
  if (chosen !== undefined || remotes.length === 0) return chosen;
  const upstream = gitSetting(repository, `branch.${await currentBranch(repository)}.remote`);
  const fallback = remotes.length === 1 ? remotes[0] : remotes.find(({ name }) => name === upstream);
  if (fallback !== undefined && configured === undefined) return fallback;
  const names = remotes.map(({ name }) => name).join(", ");
  const problem = configured ? `there is no remote "${configured}"` : "no remote is called origin";
  throw new BatonError("WHICH_REMOTE", `${problem}; this repository has ${names}`, {
    hint: `choose the one that decides with \`git config baton.remote ${remotes[0]?.name}\``,
  });
}

/** For a clone of `repo` that has no remote. Git does not know of it, and it is never asked. */
export function standInRemote(repo: string): Remote {
  return { name: "baton-stand-in", url: repo };
}

/** The remote that the user or the project has named as the one that decides. */
export function chosenRemoteName(repository: Repository): string | undefined {
  return gitSetting(repository, "baton.remote") ?? repository.config["remote.name"];
}

/** The repository's name in a hand-over sentence, such as `acme/demo`. */
export function nameOfRepository(repository: Repository, remote: Remote | undefined): string {
  const url = remote?.url ?? dirname(repository.commonDirectory);
  // An alias such as `work:demo` means nothing on another machine.
  return repositoryName(repositoryName(url).includes("/") ? url : expandUrl(repository, url));
}

/** The remote-tracking ref of a branch, or with no remote, the local branch. */
export function tipRef(remote: Remote | undefined, branch: string): string {
  return remote === undefined ? `refs/heads/${branch}` : `refs/remotes/${remote.name}/${branch}`;
}

export function trackedBranch(remote: Remote, branch: string): TrackedRef {
  return { ref: `refs/heads/${branch}`, tracking: tipRef(remote, branch) };
}

/** The time limit of one exchange with a remote, in milliseconds. */
export function remoteTimeout(repository: Repository): number {
  return repository.context.settings.remoteTimeout ?? repository.config["remote.timeout"] ?? DEFAULT_TIMEOUT;
}

/** The longer time limit, for a clone or a push that may transfer a whole history. */
export function transferTimeout(repository: Repository): number {
  return remoteTimeout(repository) * TRANSFER_TIME_FACTOR;
}

export function requireNetwork(repository: Repository, url: string): void {
  if (!repository.context.settings.offline) return;
  if (hasStandInRemote(repository)) {
    throw new BatonError("OFFLINE", "this needs a remote, and this clone has none", {
      kind: "unreachable",
      hint: "`baton report`, `progress` and `ready` work here, and commit their record with your work. No answer can be fetched, so end your turn to wait for one",
    });
  }
  const byBundles = isSwitchedOn(repository, "baton.offline");
  const needed = byBundles ? "a remote" : redact(url).text;
  throw new BatonError("OFFLINE", `this needs ${needed}, and Baton was told to stay offline`, {
    kind: "unreachable",
    hint: byBundles
      ? "this clone works by bundles: `baton bundle create FILE` carries its records to one that reaches the remote"
      : "run it again without --offline and BATON_OFFLINE",
  });
}

export function unreachable(url: string, result: Pick<ProgramResult, "timedOut" | "stderr">): BatonError {
  return new BatonError("UNREACHABLE", `cannot reach ${redact(url).text}`, {
    kind: "unreachable",
    details: gitErrorLines(result),
    facts: result.timedOut ? { timed_out: true } : {},
    hint: result.timedOut
      ? "run the command again when it answers; BATON_REMOTE_TIMEOUT=5m allows a slow one more time"
      : "check the address, the network and your credentials, and run the command again",
  });
}

/** Asks a remote, by name or URL, for the refs that match `patterns`. */
export async function listRemote(
  repository: Repository,
  remote: Remote,
  patterns: readonly string[],
): Promise<RemoteListing> {
  if (remote.url !== repository.top && !remote.standsIn) requireNetwork(repository, remote.url);
  const args = ["ls-remote", "--symref", "--", remote.name, ...patterns];
  const result = await tryGit(repository, args, { timeout: remoteTimeout(repository) });
  if (result.exitCode !== 0) throw unreachable(remote.url, result);
  const text = result.stdout.toString();
  const refs = new Map(text.matchAll(/^([0-9a-f]+)\t(.+)$/gm).map(([, id = "", ref = ""]) => [ref, id]));
  const defaultBranch = refs.has("HEAD") ? /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(text)?.[1] : undefined;
  return { refs, defaultBranch };
}

/**
 * Brings each tracking ref up to date, deleting it where the remote has no such ref. A glob may match nothing. Returns
 * the remote's listing of those refs, and with `listsAll`, of all its branches and tags too.
 */
export async function fetchTracked(
  repository: Repository,
  remote: Remote,
  wanted: readonly TrackedRef[],
  { listsAll = false, depth = 0 } = {},
): Promise<RemoteListing> {
  requireNetwork(repository, remote.url);
  const options = [
    ...FETCH_OPTIONS,
    ...(isPromisor(repository, remote) ? [SMALL_FILES_TOO] : []),
    ...(depth ? [`--depth=${depth}`] : []),
  ];
  const prefixes = listsAll ? ["HEAD", "refs/heads/", "refs/tags/"] : [];
  const patterns = [...wanted.map(({ ref }) => ref), ...prefixes.map((prefix) => `${prefix}*`)];
  let missing: readonly TrackedRef[] = [];
  // A missing ref fails the whole fetch. Asking first would cost every command a second round trip.
  for (let round = 1; ; round++) {
    const refspecs = [
      ...wanted.map((each) => (missing.includes(each) ? askingFor(each.ref) : `+${each.ref}:${each.tracking}`)),
      ...prefixes.map(askingFor),
    ];
    const traced = await tryGit(repository, ["fetch", ...options, "--", remote.name, ...refspecs], {
      timeout: remoteTimeout(repository),
      environment: TRACE_PACKETS,
    });
    const { listing: seen, rest } = readTrace(traced.stderr);
    const result = { ...traced, stderr: rest };
    const isFetched = result.exitCode === 0;
    if (result.timedOut) throw unreachable(remote.url, result);
    // The remote has listed its refs twice by now, so the cause is probably local.
    if (round >= 3 && !isFetched)
      throw fullDiskError(repository) ?? (await staleLockError(repository)) ?? unreachable(remote.url, result);
    // A failed fetch may have lost its connection halfway through the listing, which the next round then shows.
    const listing = seen && (isFetched || seen.refs.size > 0) ? seen : await listRemote(repository, remote, patterns);
    if (isFetched && !missing.some(({ ref }) => listing.refs.has(ref))) {
      await deleteTracking(repository, missing);
      recordListing(remote, listsAll ? listing : undefined);
      return listing;
    }
    missing = wanted.filter(({ ref }) => !listing.refs.has(ref) && !ref.includes("*"));
  }
}

export async function deleteTracking(repository: Repository, refs: readonly TrackedRef[]): Promise<void> {
  const input = refs.map(({ tracking }) => `delete ${tracking}\n`).join("");
  if (input !== "") await git(repository, ["update-ref", "--stdin"], { input });
}

/**
 * Fetches one ref's commits without moving any local ref. Returns its tip, or undefined if the remote lacks the ref.
 */
export async function fetchOnly(repository: Repository, remote: Remote, ref: string): Promise<string | undefined> {
  const tip = (await listRemote(repository, remote, [ref])).refs.get(ref);
  if (tip !== undefined) await fetchObjects(repository, remote, [ref]);
  return tip;
}

export async function fetchObjects(repository: Repository, remote: Remote, refs: readonly string[]): Promise<void> {
  const result = await fetchWithoutRefs(repository, ["--", remote.name, ...refs]);
  if (result.exitCode !== 0) throw unreachable(remote.url, result);
}

/** Tries a fetch and ignores failure, for a caller that then checks which objects arrived. It moves no ref. */
export async function fetchIfServed(
  repository: Repository,
  remote: Remote,
  { wanted, options = [] }: { wanted: string; options?: readonly string[] },
): Promise<void> {
  await fetchWithoutRefs(repository, [...options, "--", remote.name, wanted]);
}

function fetchWithoutRefs(repository: Repository, args: readonly string[]): Promise<ProgramResult> {
  return tryGit(repository, ["fetch", ...FETCH_OPTIONS, "--refmap=", ...args], {
    timeout: transferTimeout(repository),
  });
}
