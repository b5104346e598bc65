// A snapshot is a commit that a ref of its own keeps alive: PREFIX/snapshots/COMMIT.

import { unescape as unescaped } from "node:querystring";
import { commitTree } from "../../git/commit.ts";
import { isObjectId, shortId } from "../../git/names.ts";
import { hasCommit, isFullyFetched, resolve } from "../../git/objects.ts";
import { fetchOnly } from "../../git/remote/remote.ts";
import { git, gitList } from "../../git/run.ts";
import type { Snapshot } from "../../git/worktree/snapshot.ts";
import { shortActor } from "../../identity/actor-id.ts";
import { BatonError } from "../../system/error.ts";
import type { Ledger } from "../ledger.ts";

export interface StoredSnapshot extends Pick<Snapshot, "head" | "tree" | "indexTree"> {
  /** The paths that `git add --intent-to-add` had marked. No tree can say that, so the commit's message does. */
  intended?: readonly string[];
}

const INTENT_TO_ADD_TRAILER = "Intent-to-add: ";

export function snapshotRef({ prefix }: Ledger, commit: string): string {
  return `${prefix}snapshots/${commit}`;
}

/** Commits a frozen tree on its HEAD, with the index as the last parent, as a stash has it. */
export async function saveSnapshot(ledger: Ledger, frozen: StoredSnapshot, message: string): Promise<string> {
  const { repository, context } = ledger;
  const name = JSON.stringify([frozen.head, frozen.tree, frozen.indexTree, frozen.intended]);
  const earlier = context.rerun.recall(name).at(-1);
  if (earlier && (await hasCommit(repository, earlier))) return addSnapshotRef(ledger, earlier);
  const head = frozen.head === undefined ? [] : [frozen.head];
  const index = await commitTree(repository, frozen.indexTree, { parents: head, message: `The index of: ${message}` });
  const trailers = (frozen.intended ?? []).map((path) => `${INTENT_TO_ADD_TRAILER}${encodeURI(path)}`).join("\n");
  const plan = { parents: [...head, index], message: trailers === "" ? message : `${message}\n\n${trailers}` };
  const commit = await commitTree(repository, frozen.tree, plan);
  context.rerun.note(name, commit);
  return addSnapshotRef(ledger, commit);
}

export async function addSnapshotRef(ledger: Ledger, commit: string): Promise<string> {
  await git(ledger.repository, ["update-ref", snapshotRef(ledger, commit), commit]);
  return commit;
}

/** Keeps a snapshot in this clone, under a ref that nothing sends. */
export async function addLocalOnlyRef(ledger: Ledger, commit: string): Promise<void> {
  await git(ledger.repository, ["update-ref", `refs/baton-local/snapshots/${commit}`, commit]);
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

/** Whether this clone keeps it for sending, and so has all of it. */
export async function hasSnapshot(ledger: Ledger, commit: string): Promise<boolean> {
  return (await resolve(ledger.repository, snapshotRef(ledger, commit))) !== undefined;
}

/** Fetches the first of these snapshots that can be had, unless one is here. They must stand for the same thing. */
export async function fetchSnapshotIfMissing(
  ledger: Ledger,
  made: readonly { commit: string; actor: string }[],
): Promise<string> {
  const { repository, remote, context } = ledger;
  for (const { commit } of made) {
    if (await hasSnapshot(ledger, commit)) return commit;
    if (await isFullyFetched(repository, commit))
      return context.rerun.recall("fetch").includes(commit) ? addSnapshotRef(ledger, commit) : commit;
  }
  for (const { commit } of remote === undefined || context.settings.offline ? [] : made) {
    context.rerun.note("fetch", commit);
    if (remote && (await fetchOnly(repository, remote, snapshotRef(ledger, commit))) === commit)
      return addSnapshotRef(ledger, commit);
  }
  const [{ commit, actor } = { commit: "", actor: "" }] = made;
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
