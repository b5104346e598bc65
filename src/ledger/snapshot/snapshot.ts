// A snapshot is a commit that a ref of its own keeps alive: PREFIX/snapshots/COMMIT.

import { unescape as unescaped } from "node:querystring";
import {
  commitTree,
  fetchOnly,
  git,
  gitList,
  hasCommit,
  isFullyFetched,
  isObjectId,
  isWritable,
  readOnlyError,
  resolve,
  type Snapshot,
  shortId,
} from "#git";
import { shortActor } from "#identity";
import { BatonError, oneLine } from "#system";
import type { Ledger } from "../ledger.ts";
import { usesBranches } from "../ledger.ts";
import { purgedSnapshots } from "../purge/load.ts";
import type { SnapshotTombstone } from "../purge/tombstone.ts";
import { prunedError } from "./pruned.ts";

export interface StoredSnapshot extends Pick<Snapshot, "head" | "tree" | "indexTree"> {
  /** The paths that `git add --intent-to-add` had marked. A tree cannot store that, so the commit message does. */
  intended?: readonly string[];
}

const INTENT_TO_ADD_TRAILER = "Intent-to-add: ";

export function snapshotRef({ prefix }: Ledger, commit: string): string {
  return `${prefix}snapshots/${commit}`;
}

/** Commits the snapshot on top of its HEAD, with the index as the last parent, as `git stash` does. */
export async function saveSnapshot(ledger: Ledger, snapshot: StoredSnapshot, message: string): Promise<string> {
  const { repository, context } = ledger;
  const name = JSON.stringify([snapshot.head, snapshot.tree, snapshot.indexTree, snapshot.intended]);
  const earlier = context.rerun.recall(name).at(-1);
  if (earlier && (await hasCommit(repository, earlier))) return addSnapshotRef(ledger, earlier);
  const head = snapshot.head === undefined ? [] : [snapshot.head];
  const index = await commitTree(repository, snapshot.indexTree, {
    parents: head,
    message: `The index of: ${message}`,
    onBranch: usesBranches(ledger),
  });
  const trailers = (snapshot.intended ?? []).map((path) => `${INTENT_TO_ADD_TRAILER}${encodeURI(path)}`).join("\n");
  const plan = { parents: [...head, index], message: trailers === "" ? message : `${message}\n\n${trailers}` };
  const commit = await commitTree(repository, snapshot.tree, { ...plan, onBranch: usesBranches(ledger) });
  context.rerun.note(name, commit);
  return addSnapshotRef(ledger, commit);
}

export async function addSnapshotRef(ledger: Ledger, commit: string): Promise<string> {
  await git(ledger.repository, ["update-ref", snapshotRef(ledger, commit), commit]);
  return commit;
}

export function localOnlyRef(commit: string): string {
  return `refs/baton-local/snapshots/${commit}`;
}

/** Protects a snapshot from `git gc` with a ref that is never pushed. */
export async function addLocalOnlyRef(ledger: Ledger, commit: string): Promise<void> {
  await git(ledger.repository, ["update-ref", localOnlyRef(commit), commit]);
}

export async function readSnapshot({ repository }: Ledger, commit: string): Promise<StoredSnapshot> {
  const text = await git(repository, ["cat-file", "commit", commit]);
  const [tree = "", ...parents] = text.split("\n\n")[0]?.match(/(?<=^(?:tree|parent) )\w+/gm) ?? [];
  return {
    head: parents.at(-2),
    tree,
    indexTree: (await resolve(repository, `${parents.at(-1)}^{tree}`)) ?? tree,
    intended: text
      .split("\n")
      .flatMap((line) =>
        line.startsWith(INTENT_TO_ADD_TRAILER) ? unescaped(line.slice(INTENT_TO_ADD_TRAILER.length)) : [],
      ),
  };
}

export async function localSnapshots(ledger: Ledger): Promise<string[]> {
  const names = await gitList(ledger.repository, ["for-each-ref", "--format=%(refname)", snapshotRef(ledger, "")]);
  return names.map((name) => name.slice(snapshotRef(ledger, "").length)).filter(isObjectId);
}

/** Whether this clone has the snapshot's ref, and so all of its objects. */
export async function hasSnapshot(ledger: Ledger, commit: string): Promise<boolean> {
  return (await resolve(ledger.repository, snapshotRef(ledger, commit))) !== undefined;
}

/** Returns the first of `candidates` that is here, or else that can be fetched. They must all hold the same tree. */
export async function fetchSnapshotIfMissing(
  ledger: Ledger,
  all: readonly { commit: string; actor: string }[],
): Promise<string> {
  const { repository, remote, context } = ledger;
  const purged = await purgedSnapshots(ledger);
  const candidates = all.filter(({ commit }) => !purged.has(commit));
  const tombstone = candidates.length === 0 ? purged.get(all[0]?.commit ?? "") : undefined;
  if (tombstone) throw purgedError(tombstone);
  for (const { commit } of candidates) {
    if (await hasSnapshot(ledger, commit)) return commit;
    if (await isFullyFetched(repository, commit))
      return context.rerun.recall("fetch").includes(commit) ? addSnapshotRef(ledger, commit) : commit;
  }
  for (const { commit } of remote === undefined || context.settings.offline ? [] : candidates) {
    if (!isWritable(repository)) throw readOnlyError(repository);
    context.rerun.note("fetch", commit);
    if (remote && (await fetchOnly(repository, remote, snapshotRef(ledger, commit))) === commit)
      return addSnapshotRef(ledger, commit);
  }
  const [{ commit, actor } = { commit: "", actor: "" }] = candidates;
  const pruned = await prunedError(ledger, commit);
  if (pruned) throw pruned;
  const where =
    remote === undefined || context.settings.offline ? "is not in this clone" : "is neither here nor on the remote";
  throw new BatonError("SNAPSHOT_MISSING", `the snapshot ${shortId(commit)} ${where}`, {
    kind: context.settings.offline ? "unreachable" : "error",
    hint: context.settings.offline
      ? "run it again without --offline, which fetches it"
      : `${shortActor(actor)} has to run \`baton sync\` where it was made; if that holds it back, and it may be published, \`baton sync --allow-snapshot ${commit.slice(0, 12)}\``,
    facts: { snapshot: commit, made_by: actor },
  });
}

function purgedError({ id, actor, at, payload: { snapshot, why } }: SnapshotTombstone): BatonError {
  const message = `the snapshot ${shortId(snapshot)} was purged by ${shortActor(actor)} at ${at}: ${oneLine(why)}`;
  return new BatonError("SNAPSHOT_MISSING", message, {
    hint: "its files cannot be restored; whoever still has them in a working tree has to record the work again",
    facts: { snapshot, tombstone: id },
  });
}
