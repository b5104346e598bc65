// Partial clones, which fetch a file's content when it is first read, over a connection of its own.

import type { Repository } from "../repository.ts";
import { type GitPlace, gitList, isPartialClone, tryGit } from "../run.ts";
import {
  chooseRemote,
  FETCH_OPTIONS,
  isPromisor,
  type Remote,
  remotesOf,
  requireNetwork,
  transferTimeout,
  unreachable,
} from "./remote.ts";

/** In a clone without trees, each round finds what the one before it uncovered. */
const MAX_ROUNDS = 3;

/** Fetches, over one connection, every object that `revisions` and `flags` select and this partial clone lacks. */
export async function fetchMissingObjects(
  repository: Repository,
  given: Remote | undefined,
  revisions: readonly string[],
  flags: readonly string[] = [],
): Promise<void> {
  // In a fork, the clone may be partial with respect to another remote than the one that Baton works with.
  const remote = [given ?? [], ...remotesOf(repository)].flat().find((each) => isPromisor(repository, each));
  if (remote === undefined || revisions.length === 0) return;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const missing = await missingObjects(repository, revisions, flags);
    if (missing.length === 0) return;
    requireNetwork(repository, remote.url);
    const result = await tryGit(repository, ["fetch", ...FETCH_OPTIONS, "--filter=blob:none", "--stdin", remote.name], {
      // Told of the commits that are here, the remote would assume that their files are too.
      config: ["-c", "fetch.negotiationAlgorithm=noop"],
      input: `${missing.join("\n")}\n`,
      timeout: transferTimeout(repository),
    });
    if (result.exitCode !== 0) throw unreachable(remote.url, result);
  }
}

/** Gets every file of a commit, if this is a partial clone. */
export async function fetchMissingFiles(repository: Repository, commit: string): Promise<void> {
  if (isPartialClone(repository))
    await fetchMissingObjects(repository, await chooseRemote(repository), [commit], ["--no-walk"]);
}

/** Whether this clone was made without the trees of its history, as by `--filter=tree:0`. */
export function isTreeless({ gitConfig }: Repository): boolean {
  return gitConfig.some(({ key, value }) => key.endsWith(".partialclonefilter") && value.includes("tree:"));
}

async function missingObjects(
  place: GitPlace,
  revisions: readonly string[],
  flags: readonly string[],
): Promise<string[]> {
  const args = ["rev-list", "--objects", ...flags, "--missing=print", "--quiet", "--ignore-missing", "--stdin"];
  const lines = await gitList(place, args, { input: `${revisions.join("\n")}\n` });
  return lines.flatMap((line) => /^\?(\w+)/.exec(line)?.[1] ?? []);
}
