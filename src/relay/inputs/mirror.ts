// Local mirrors of the repositories that contracts name, for working offline. Each has only the refs that are needed.

import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import {
  bareAt,
  type CloneSource,
  FETCH_OPTIONS,
  fullRef,
  type GitLocation,
  type GitPlace,
  git,
  gitOrUndefined,
  initBare,
  type LfsPointer,
  lfsConfigOf,
  lfsFilesIn,
  lfsStoreOf,
  resolve,
  statePath,
} from "#git";
import type { Ledger } from "#ledger";
import type { Address } from "#relay/contract";
import { ignoreOwnError, isDirectory, removePath, sha256 } from "#system";

/** `url` is as the contract has it. */
export function mirrorPath(location: GitLocation, url: string): string {
  return statePath(location, "mirrors", `${sha256(url).slice(0, 16)}.git`);
}

export function mirrorOf({ repository }: Ledger, { url, ref }: Address): CloneSource | undefined {
  const path = mirrorPath(repository, url);
  return existsSync(join(path, "HEAD")) ? { url: path, ref, standsIn: true } : undefined;
}

/** The commit that the address had when it was collected. */
export async function mirroredCommit(ledger: Ledger, address: Address): Promise<string | undefined> {
  const mirror = mirrorOf(ledger, address);
  if (mirror === undefined) return undefined;
  // A mirror that git cannot read has no commit, so the next `fetch` makes it anew.
  return resolve(bareAt(ledger.context, mirror.url), `${nameInMirror(address)}^{commit}`).catch(ignoreOwnError);
}

export async function putInMirror(
  ledger: Ledger,
  address: Address,
  { from, commit }: { from: GitPlace; commit: string },
): Promise<void> {
  const mirror = bareAt(ledger.context, mirrorPath(ledger.repository, address.url));
  const isDamaged = existsSync(mirror.top) && !(await isIntact(mirror));
  if (isDamaged) removePath(mirror.top, { recursive: true, force: true });
  mkdirSync(mirror.top, { recursive: true });
  await initBare(mirror, commit.length === 40 ? "sha1" : "sha256");
  await git(mirror, fetchByIdFrom(from.top, commit));
  await git(mirror, ["update-ref", "--no-deref", nameInMirror(address), commit]);
}

/** The LFS files of a mirrored commit, and the mirror's store for their objects. */
export async function lfsFilesInMirror(
  { repository, context }: Ledger,
  url: string,
  commit: string,
): Promise<{ pointers: LfsPointer[]; store: string; lfsConfig: Buffer | undefined }> {
  const mirror = bareAt(context, mirrorPath(repository, url));
  const pointers = await lfsFilesIn(mirror, commit);
  if (pointers.length === 0) return { pointers, store: "", lfsConfig: undefined };
  return { pointers, store: await lfsStoreOf(mirror), lfsConfig: await lfsConfigOf(mirror, commit) };
}

async function isIntact(mirror: GitPlace): Promise<boolean> {
  return (
    isDirectory(mirror.top) && (await gitOrUndefined(mirror, ["rev-list", "--all", "--max-count=0"])) !== undefined
  );
}

/** The arguments that fetch one commit, whether or not a ref names it, from a repository on this machine. */
export function fetchByIdFrom(path: string, commit: string): string[] {
  return ["-c", "protocol.version=2", "fetch", ...FETCH_OPTIONS, "--", path, commit];
}

function nameInMirror({ ref }: Address): string {
  return ref === "HEAD" ? ref : fullRef(ref);
}
