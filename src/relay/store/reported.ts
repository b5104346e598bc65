// How the working files stood when this tree last told an outcome, or was reminded to.
import { lstatSync } from "node:fs";
import { join, posix } from "node:path";
import { type GitLocation, hasCommit, isWritable, pathsChangedSince, type Repository, statePath } from "#git";
import type { Relay, RelayEvent } from "#relay/rules";
import { ignoreOwnError, readIfPresent, sha256, unlessSystemError, writeAtomically } from "#system";

/** `reported` follows an event that tells an outcome, and `reminded` the stop hook's reminder after any event. */
type MarkKind = "reported" | "reminded";

/** A digest of the paths that the work has changed, and of their sizes and times. It reads no file, and a commit leaves it as it is. */
export async function workFingerprint(repository: Repository, relay: Relay): Promise<string> {
  const start = relay.claim?.payload.tip ?? "HEAD";
  const paths = await pathsChangedSince(repository, (await hasCommit(repository, start)) ? start : "HEAD");
  const work = [...new Set(paths)].filter((path) => !isWrittenByBaton(path, relay)).sort();
  const files = work.map((path) => {
    const status = unlessSystemError(() => lstatSync(join(repository.top, path)));
    return [path, status?.size, status?.mtimeMs, status?.mode];
  });
  return sha256(JSON.stringify(files));
}

/** A tree that git cannot read must not hold up the report that says so. */
export async function markReported(repository: Repository, relay: Relay, event: RelayEvent): Promise<void> {
  const fingerprint = await workFingerprint(repository, relay).catch(ignoreOwnError);
  if (fingerprint !== undefined) saveFingerprint(repository, { kind: "reported", event }, fingerprint);
}

export function saveFingerprint(
  tree: GitLocation,
  mark: { kind: MarkKind; event: RelayEvent },
  fingerprint: string,
): void {
  if (isWritable(tree)) writeAtomically(statePath(tree, "reported", `${mark.event.id}.${mark.kind}`), fingerprint);
}

export function savedFingerprint(tree: GitLocation, mark: { kind: MarkKind; event: RelayEvent }): string | undefined {
  return readIfPresent(statePath(tree, "reported", `${mark.event.id}.${mark.kind}`))?.toString();
}

function isWrittenByBaton(path: string, { id, assignment }: Relay): boolean {
  const { store } = assignment.payload;
  const isBean = store === "." ? posix.basename(path).startsWith(id) : path.startsWith(`${store}/`);
  return isBean || path.startsWith(".baton/deliveries/");
}
