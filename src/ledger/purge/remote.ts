// Keeping purged events and snapshots off the remote. A clone that does not know of tombstones can push them back.

import {
  currentListing,
  fetchTracked,
  git,
  gitErrorLines,
  gitList,
  PUSH_OPTIONS,
  type Remote,
  resolve,
  resolveAll,
  type TrackedRef,
  tipRef,
  trackedBranch,
  tryPush,
} from "#git";
import { type ProgramResult, plural } from "#system";
import { describeFile } from "../layout.ts";
import { type Ledger, ledgerTip, trackedLedger } from "../ledger.ts";
import { snapshotRef } from "../snapshot/snapshot.ts";
import { trustBranchOnRemote } from "../trust-branch.ts";
import { filesUnder, purgedPaths, purgedSnapshots, readTombstones } from "./load.ts";
import { forgetPurgedText, writeCleanCommit } from "./rewrite.ts";
import { TOMBSTONE_KIND } from "./tombstone.ts";

/** A new tombstone may be signed with a key that was enrolled after this clone last fetched the trust branch. */
export async function fetchKeysOfNewTombstones(ledger: Ledger, remote: Remote, theirs: string): Promise<void> {
  const known = await readTombstones(ledger, [await ledgerTip(ledger)]);
  const arrived = await readTombstones(ledger, [theirs]);
  if (arrived.every(({ id }) => known.some((each) => each.id === id))) return;
  const { repository } = ledger;
  const listing = currentListing(remote);
  const { branch, isDefault } = await trustBranchOnRemote(ledger, remote, listing);
  if (branch === undefined) return;
  const tracked = trackedBranch(remote, branch);
  if (listing === undefined || listing.refs.get(tracked.ref) !== (await resolve(repository, tracked.tracking)))
    await fetchTracked(repository, remote, [tracked], { listsAll: listing !== undefined });
  // A clone of a single branch has no other record of which branch is the default.
  if (isDefault) await git(repository, ["symbolic-ref", tipRef(remote, "HEAD"), tipRef(remote, branch)]);
}

/** Replaces the remote's ledger, provided that it is still at `from`. The tracking ref moves if that is accepted. */
export async function replaceRemoteLedger(
  ledger: Ledger,
  remote: Remote,
  { from, to }: { from: string | undefined; to: string },
): Promise<ProgramResult> {
  const { ref, tracking } = trackedLedger(ledger, remote);
  const flags = [...PUSH_OPTIONS, `--force-with-lease=${ref}:${from ?? ""}`];
  const result = await tryPush(ledger.repository, remote, { flags, refspecs: [`${to}:${ref}`] });
  if (result.exitCode === 0) await git(ledger.repository, ["update-ref", tracking, to]);
  return result;
}

/** If the remote's ledger has purged events again, tries to remove them. Returns its tip, and whether it is clean. */
export async function cleanRemoteLedger(
  ledger: Ledger,
  remote: Remote,
  theirs: string,
): Promise<{ tip: string; isClean: boolean }> {
  const ours = await ledgerTip(ledger);
  const [inOurs = [], removed = []] = await purgedPaths(ledger, [ours, theirs]);
  if (removed.length === 0) return { tip: theirs, isClean: true };
  const added = await filesUnder(ledger, [ours], TOMBSTONE_KIND);
  const clean = await writeCleanCommit(ledger, { from: theirs, added, removed: [...removed, ...inOurs], parents: [] });
  const result = await replaceRemoteLedger(ledger, remote, { from: theirs, to: clean });
  const events = new Set(removed.map((path) => describeFile(path)?.event));
  warnOfReturn(ledger, plural(events.size, "purged event"), result);
  if (result.exitCode !== 0) return { tip: theirs, isClean: false };
  await forgetPurgedText(ledger);
  return { tip: clean, isClean: true };
}

/** Refs to fetch with the ledger. They match nothing, unless a purged snapshot is back on the remote. */
export async function purgedSnapshotRefs(ledger: Ledger, remote: Remote): Promise<TrackedRef[]> {
  const tombstones = await readTombstones(ledger, [await ledgerTip(ledger)]);
  return tombstones.flatMap(({ type, payload }) => {
    if (type !== "purge.snapshot") return [];
    // A glob that matches nothing does not fail a fetch, as a missing ref would.
    const glob = `${payload.snapshot.slice(0, -1)}*`;
    return { ref: snapshotRef(ledger, glob), tracking: returnedSnapshots(remote) + glob };
  });
}

/** Deletes every ref of a purged snapshot in this clone, and on the remote if the last fetch found one there. */
export async function dropPurgedSnapshots(ledger: Ledger): Promise<void> {
  const { repository, remote } = ledger;
  const tip = await ledgerTip(ledger);
  const named = (await readTombstones(ledger, [tip])).flatMap(({ type, payload }) =>
    type === "purge.snapshot" ? payload.snapshot : [],
  );
  const here = (await resolveAll(repository, named)).filter((commit) => commit !== undefined);
  if (here.length === 0) return;
  const pointing = here.map((commit) => `--points-at=${commit}`);
  const refs = (await gitList(repository, ["for-each-ref", "--format=%(refname)", ...pointing])).filter((ref) =>
    here.some((commit) => ref.endsWith(`/${commit}`)),
  );
  if (refs.length === 0) return;
  const purged = [...(await purgedSnapshots(ledger)).keys()];
  const returned = purged.filter((commit) => remote && refs.includes(returnedSnapshots(remote) + commit));
  const doomed = refs.filter((ref) => purged.some((commit) => ref.endsWith(commit)));
  await git(repository, ["update-ref", "--stdin"], { input: doomed.map((ref) => `delete ${ref}\n`).join("") });
  if (remote && returned.length > 0 && !ledger.context.settings.offline)
    warnOfReturn(ledger, plural(returned.length, "purged snapshot"), await deleteSnapshots(ledger, remote, returned));
}

export function deleteSnapshots(ledger: Ledger, remote: Remote, commits: readonly string[]): Promise<ProgramResult> {
  const refspecs = commits.map((commit) => `:${snapshotRef(ledger, commit)}`);
  return tryPush(ledger.repository, remote, { flags: PUSH_OPTIONS, refspecs });
}

function returnedSnapshots({ name }: Remote): string {
  return `refs/baton-remotes/${name}/returned-snapshots/`;
}

function warnOfReturn({ context }: Ledger, what: string, removal: ProgramResult): void {
  const outcome =
    removal.exitCode === 0
      ? "It is removed again"
      : `Removing it failed (${gitErrorLines(removal)[0]}), and the next exchange tries again`;
  context.progress.warn(
    `the remote had ${what} again, probably from a clone with an older Baton. ${outcome}; upgrade that clone.`,
  );
}
