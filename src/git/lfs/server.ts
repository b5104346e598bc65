// Running git-lfs against the LFS server of a remote. It finds that server, and the credentials for it, by itself.

import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expandHome, type ProgramResult, readIfPresent, withScratch } from "#system";
import { writeCommit } from "../commit.ts";
import { isLocalPath } from "../names.ts";
import { withVariables } from "../place.ts";
import { accessEnvironment } from "../remote/access.ts";
import { pushTarget } from "../remote/push-target.ts";
import { type Remote, remotesOf, transferTimeout } from "../remote/remote.ts";
import type { Repository } from "../repository.ts";
import { git, tryGit } from "../run.ts";
import { requireLfsProgram } from "./filter.ts";
import { type LfsPointer, lfsPointerText } from "./pointers.ts";
import { lfsStoreOf } from "./store.ts";

export interface LfsTransfer {
  /** Its `name` may also be a URL. */
  remote: Remote;
  /** The `.lfsconfig` of the commit that the objects belong to, which may name another server. */
  lfsConfig: Buffer | undefined;
  /** The local store that the objects go to, or come from. */
  store: string;
  pointers: readonly LfsPointer[];
}

/** Keeps a command line well below the system's limit. */
const OBJECTS_PER_PUSH = 1000;

/** The name of `remote` in this repository's config. Undefined for the URL of some other repository. */
export function configuredName(repository: Repository, { name, url }: Remote): string | undefined {
  const remotes = remotesOf(repository);
  return (remotes.find((each) => each.name === name) ?? remotes.find((each) => each.url === url))?.name;
}

/** git-lfs may fail and still get some of the objects, so the caller looks at the store to see which arrived. */
export function download(repository: Repository, transfer: LfsTransfer): Promise<ProgramResult> {
  return withServer(repository, transfer, async (place, remote) => {
    // `git lfs fetch` takes commits and not objects, so it is given a commit that has just these pointers.
    const files = transfer.pointers.map((pointer) => ({ path: pointer.oid, content: lfsPointerText(pointer) }));
    const commit = await writeCommit(place, { parents: [], files, message: "The LFS objects to fetch" });
    return runLfs(place, ["fetch", "--include=", "--exclude=", "--", remote, commit]);
  });
}

/** Returns git-lfs's result if it failed. Objects that the server has already are not sent again. */
export async function upload(repository: Repository, transfer: LfsTransfer): Promise<ProgramResult | undefined> {
  // git-lfs follows the remote's push URL, as a plain `git push` does.
  const { destination, config } = await pushTarget(repository, transfer.remote);
  const isRedirected = destination !== transfer.remote.name;
  return withServer(repository, transfer, async (place, remote) => {
    const oids = transfer.pointers.map(({ oid }) => oid);
    for (let start = 0; start < oids.length; start += OBJECTS_PER_PUSH) {
      const some = oids.slice(start, start + OBJECTS_PER_PUSH);
      const result = await runLfs(
        place,
        ["push", "--object-id", "--", isRedirected ? destination : remote, ...some],
        config,
      );
      if (result.exitCode !== 0) return result;
    }
    return undefined;
  });
}

async function runLfs(
  place: Repository,
  args: readonly string[],
  more: readonly string[] = [],
): Promise<ProgramResult> {
  const config = [...more, "-c", "lfs.fetchrecentalways=false", "-c", "lfs.allowincompletepush=false"];
  place.context.progress.doing("Transferring LFS files");
  const result = await tryGit(place, ["lfs", ...args], { config, timeout: transferTimeout(place) });
  place.context.progress.doing();
  return result;
}

/**
 * git-lfs takes its store and its server from the repository that it runs in, and `.lfsconfig` from the working tree.
 * If any of those differs from this clone's, it runs in a temporary repository.
 */
async function withServer<T>(
  repository: Repository,
  { remote, lfsConfig, pointers, store }: LfsTransfer,
  work: (place: Repository, remote: string) => Promise<T>,
): Promise<T> {
  await requireLfsProgram(repository, pointers);
  const own = configuredName(repository, remote);
  const isCheckedOut = lfsConfig === undefined || readIfPresent(join(repository.top, ".lfsconfig"))?.equals(lfsConfig);
  if (own !== undefined && isCheckedOut && store === (await lfsStoreOf(repository))) return work(repository, own);
  const name = own ?? "origin";
  // This clone's `lfs.url` must not redirect a transfer with another repository.
  const serverKeys = ["lfsurl", "lfspushurl", "pushurl"].map((key) => `remote.${name}.${key}`);
  const isForwarded = (key: string): boolean =>
    own !== undefined && (serverKeys.includes(key) || (key.startsWith("lfs.") && key !== "lfs.storage"));
  return withScratch(repository.context, async (top) => {
    const place = withVariables({ ...repository, top }, accessEnvironment(repository, isForwarded));
    writeFileSync(join(top, ".lfsconfig"), lfsConfig ?? "");
    await git(place, ["init", "--quiet", "--template="]);
    await git(place, ["config", "--", `remote.${name}.url`, absoluteUrl(repository, remote.url)]);
    // Given with `-c`, this would also be taken for the store of a remote that is on this machine.
    await git(place, ["config", "--", "lfs.storage", store]);
    return work(place, name);
  });
}

function absoluteUrl({ top, context }: Repository, url: string): string {
  return isLocalPath(url) ? pathToFileURL(resolve(top, expandHome(url, context.settings.userHome))).href : url;
}
