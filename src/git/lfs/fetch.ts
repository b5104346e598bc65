// Getting LFS objects before anything depends on them, so that a missing one stops a command before it changes a file.
import { BatonError, oneLine, redact, shellWord, withScratch } from "#system";
import { readBlob } from "../objects.ts";
import { chooseRemote, type Remote } from "../remote/remote.ts";
import { isSwitchedOn, type Repository } from "../repository.ts";
import { type GitPlace, gitErrorLines } from "../run.ts";
import { nameLfsFiles } from "./filter.ts";
import { type LfsPointer, lfsFilesIn, lfsPointersSince } from "./pointers.ts";
import { configuredName, download, type LfsTransfer } from "./server.ts";
import { hasLfsObject, lackingIn, lfsStoreOf } from "./store.ts";

const LISTED = 10;

export function lfsConfigOf(place: GitPlace, tree: string): Promise<Buffer | undefined> {
  return readBlob(place, `${tree}:.lfsconfig`);
}

/** Brings objects of `tree`, a tree or a commit, into this clone's store, from the remote that Baton works with. */
export async function fetchLfsObjects(
  repository: Repository,
  tree: string,
  pointers: readonly LfsPointer[],
): Promise<void> {
  if (pointers.length === 0) return;
  const [remote, store, lfsConfig] = await Promise.all([
    chooseRemote(repository),
    lfsStoreOf(repository),
    lfsConfigOf(repository, tree),
  ]);
  await fillLfsStore(repository, { remote, store, lfsConfig, pointers });
}

/** Throws unless `store` then has every object. Offline, or with no remote, it only looks. */
export async function fillLfsStore(
  repository: Repository,
  { remote, ...transfer }: Omit<LfsTransfer, "remote"> & { remote: Remote | undefined },
): Promise<void> {
  const pointers = lackingIn(transfer.store, transfer.pointers);
  if (pointers.length === 0) return;
  if (remote === undefined || repository.context.settings.offline) throw notHereError(repository, pointers);
  const result = await download(repository, { ...transfer, remote, pointers });
  const missing = lackingIn(transfer.store, pointers);
  if (missing.length === 0) return;
  const oids = missing.slice(0, LISTED).map(({ oid }) => oid);
  const push = `git lfs push --object-id ${shellWord(configuredName(repository, remote) ?? "origin")} ${oids.join(" ")}`;
  const message = `the LFS server of ${redact(remote.url).text} did not give the content of ${nameLfsFiles(missing)}`;
  throw missingLfsError(message, missing, {
    kind: "unreachable",
    details: gitErrorLines(result).slice(0, 4),
    hint: `if the server answers, the content was never uploaded: whoever has it runs \`${push}\``,
  });
}

/**
 * Stops unless the server gives what was added between `base` and `commit`. git-lfs cannot ask without downloading. An
 * earlier version counts only if this clone has it, since otherwise nobody here could supply it.
 */
export async function requireLfsUploaded(
  repository: Repository,
  remote: Remote,
  { base, commit }: Record<"base" | "commit", string>,
): Promise<void> {
  const added = await lfsPointersSince(repository, [commit], [base]);
  if (added.length === 0) return;
  const [here, current] = await Promise.all([lfsStoreOf(repository), lfsFilesIn(repository, commit)]);
  const currentOids = new Set(current.map(({ oid }) => oid));
  const pointers = added.filter((pointer) => currentOids.has(pointer.oid) || hasLfsObject(here, pointer));
  const lfsConfig = await lfsConfigOf(repository, commit);
  await withScratch(repository.context, (store) => fillLfsStore(repository, { remote, store, lfsConfig, pointers }));
}

export function missingLfsError(
  message: string,
  missing: readonly LfsPointer[],
  { kind, hint, details = [] }: Pick<BatonError, "kind" | "hint"> & { details?: readonly string[] },
): BatonError {
  const files = missing.slice(0, LISTED).map(({ path, oid }) => ({ path: redact(path).text, oid }));
  return new BatonError("LFS_MISSING", redact(message).text, {
    kind,
    hint,
    details: [...files.map(({ path, oid }) => `${oid.slice(0, 10)}  ${oneLine(path)}`), ...details],
    facts: { lfs_missing: files },
  });
}

function notHereError(repository: Repository, missing: readonly LfsPointer[]): BatonError {
  const { offline } = repository.context.settings;
  let hint = "ask for a bundle from a clone that has it, made without --since, and `baton bundle apply` that";
  if (offline && !isSwitchedOn(repository, "baton.offline"))
    hint = "run it again without --offline and BATON_OFFLINE, which fetches it; `baton fetch` does so ahead of time";
  const message = `the LFS content of ${nameLfsFiles(missing)} is not on this machine`;
  return missingLfsError(message, missing, { kind: offline ? "unreachable" : "error", hint });
}
