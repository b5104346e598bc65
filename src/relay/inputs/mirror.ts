// Local mirrors of the repositories that contracts name, for working offline. Each has only the refs that are needed.

import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { GitLocation } from "../../git/locate.ts";
import { fullRef } from "../../git/names.ts";
import { resolve } from "../../git/objects.ts";
import type { CloneSource } from "../../git/remote/clone.ts";
import { FETCH_OPTIONS } from "../../git/remote/remote.ts";
import { initBare } from "../../git/repository.ts";
import { type GitPlace, git } from "../../git/run.ts";
import { statePath } from "../../git/state-files.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { sha256 } from "../../system/token.ts";
import type { Address } from "../contract/source.ts";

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
  return mirror && resolve({ context: ledger.context, top: mirror.url }, `${nameInMirror(address)}^{commit}`);
}

export async function putInMirror(
  ledger: Ledger,
  address: Address,
  { from, commit }: { from: GitPlace; commit: string },
): Promise<void> {
  const mirror = { context: ledger.context, top: mirrorPath(ledger.repository, address.url) };
  mkdirSync(mirror.top, { recursive: true });
  await initBare(mirror, commit.length === 40 ? "sha1" : "sha256");
  await git(mirror, ["--git-dir=.", ...fetchByIdFrom(from.top, commit)]);
  await git(mirror, ["--git-dir=.", "update-ref", "--no-deref", nameInMirror(address), commit]);
}

/** The arguments that fetch one commit, whether or not a ref names it, from a repository on this machine. */
export function fetchByIdFrom(path: string, commit: string): string[] {
  return ["-c", "protocol.version=2", "fetch", ...FETCH_OPTIONS, "--", path, commit];
}

function nameInMirror({ ref }: Address): string {
  return ref === "HEAD" ? ref : fullRef(ref);
}
