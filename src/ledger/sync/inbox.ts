// Only one of many writers can move the remote's ledger at a time. One that loses the race leaves its events in an
// inbox: a ref of its own, whose one commit has only their files. Every fetch reads the inboxes, so the next push of
// the ledger has their events, and a later one deletes them.

import {
  cacheIn,
  git,
  gitList,
  type Remote,
  type RemoteListing,
  resolveEach,
  type TrackedRef,
  type TreeEntry,
  writeCommit,
} from "#git";
import { type Cache, sha256 } from "#system";
import type { StoredEvent } from "../event.ts";
import { readFiles } from "../files.ts";
import { eventPath, filesOf } from "../layout.ts";
import { type Ledger, ledgerTip, remoteLedgerTip, trackedLedger, usesBranches } from "../ledger.ts";
import { TOMBSTONE_KIND } from "../purge/tombstone.ts";
import { importEvents } from "../write.ts";

export interface Inbox extends TrackedRef {
  commit: string;
  paths: string[];
}

interface KnownInboxes {
  /** The paths of the files in each inbox that the remote was last seen to have, by its ref. */
  paths: Record<string, string[]>;
  /** Set once the remote has refused to delete one. This clone then adds no more. */
  arePermanent?: boolean;
}

/** Past this many, nobody is deleting them, and each one makes every fetch slower. */
const MAX_INBOXES = 500;
const FOLDER = "-inbox/";
/** Begins the name of an inbox whose writer sees it into the ledger. The time comes next, so that the names sort by it. */
const FOLLOWED = "followed-";

function cacheOf({ repository, remote, ref }: Ledger): Cache<KnownInboxes> {
  return cacheIn(repository, `inboxes-${sha256(`${remote?.name} ${ref}`).slice(0, 8)}`);
}

function knownInboxes(ledger: Ledger): KnownInboxes {
  return cacheOf(ledger).read()?.data ?? { paths: {} };
}

/** The paths of all the files that wait in inboxes. */
export function pathsInInboxes(ledger: Ledger): Set<string> {
  return new Set(Object.values(knownInboxes(ledger).paths).flat());
}

/** The refs of the inboxes that had the event when the remote was last seen. */
export function inboxesWithEvent(ledger: Ledger, event: StoredEvent): string[] {
  const path = eventPath(event);
  return Object.entries(knownInboxes(ledger).paths).flatMap(([ref, paths]) => (paths.includes(path) ? ref : []));
}

/** Writes the commit of an inbox. Undefined if these events have to go into the ledger itself. */
export async function writeInbox(
  ledger: Ledger,
  remote: Remote,
  events: readonly StoredEvent[],
  { isFollowed = false } = {},
): Promise<Inbox | undefined> {
  const { paths, arePermanent } = knownInboxes(ledger);
  const hasTombstone = events.some(({ subject }) => subject.startsWith(`${TOMBSTONE_KIND}:`));
  if (arePermanent || hasTombstone || events.length === 0 || Object.keys(paths).length >= MAX_INBOXES) return undefined;
  const files = events.flatMap(filesOf);
  const plan = { parents: [], files, message: "Events for the ledger", onBranch: usesBranches(ledger) };
  const commit = await writeCommit(ledger.repository, plan);
  const { ref, tracking } = trackedLedger(ledger, remote);
  const name = FOLDER + (isFollowed ? `${FOLLOWED}${ledger.context.now().getTime()}-${commit}` : commit);
  return { ref: ref + name, tracking: tracking + name, commit, paths: files.map(({ path }) => path) };
}

export function recordPushedInbox(ledger: Ledger, { ref, paths }: Inbox): void {
  const known = knownInboxes(ledger);
  cacheOf(ledger).write({ ...known, paths: { ...known.paths, [ref]: paths } });
}

/** Adds the events of the inboxes that a fetch has brought to the local ledger, and forgets those that are gone. */
export async function takeInboxes(ledger: Ledger, remote: Remote, { refs }: RemoteListing): Promise<void> {
  const known = cacheOf(ledger).read()?.data;
  const listed = [...refs].filter(([ref]) => ref.startsWith(ledger.ref + FOLDER));
  const fresh = listed.filter(([ref]) => known?.paths[ref] === undefined);
  if (known && fresh.length === 0 && listed.length === Object.keys(known.paths).length) return;
  const files = await filesOfCommits(ledger, fresh);
  const tip = await ledgerTip(ledger);
  const { events } = await readFiles(ledger.repository, [...files.values()].flat());
  const lacking = await pathsLacking(
    ledger,
    tip,
    events.flatMap(filesOf).map(({ path }) => path),
  );
  await importEvents(
    ledger,
    events.filter((event) => filesOf(event).some(({ path }) => lacking.has(path))),
  );
  const paths = listed.map(([ref, commit]) => [
    ref,
    known?.paths[ref] ?? files.get(commit)?.map(({ path }) => path) ?? [],
  ]);
  await keepOnly(ledger, remote, { ...known, paths: Object.fromEntries(paths) });
}

/** One process for all of them. A tombstone counts only in the ledger itself. */
async function filesOfCommits(
  { repository }: Ledger,
  inboxes: readonly [ref: string, commit: string][],
): Promise<Map<string, TreeEntry[]>> {
  const input = inboxes.map(([, commit]) => `${commit}\n`).join("");
  const lines = input
    ? await gitList(repository, ["diff-tree", "--stdin", "-r", "--root", "--no-renames"], { input })
    : [];
  const files = new Map<string, TreeEntry[]>();
  let entries: TreeEntry[] = [];
  for (const line of lines) {
    const [, mode = "", id = "", path] = /^:\d+ (\d+) \w+ (\w+) A\t(.+)/.exec(line) ?? [];
    if (!line.startsWith(":")) {
      entries = [];
      files.set(line, entries);
    } else if (path && !path.startsWith(`${TOMBSTONE_KIND}/`)) entries.push({ mode, id, path });
  }
  return files;
}

/** Those of `paths` that the ledger commit `tip` does not have. */
export async function pathsLacking(
  { repository }: Ledger,
  tip: string | undefined,
  paths: readonly string[],
): Promise<Set<string>> {
  const found = tip === undefined ? [] : await resolveEach(repository, paths, (path) => `${tip}:${path}`);
  return new Set(paths.filter((_, index) => found[index] === undefined));
}

/** The refs of the inboxes whose events the remote's ledger has. A file that this clone left out, as purged or damaged, needs none. */
export async function spentInboxes(ledger: Ledger): Promise<string[]> {
  const { paths } = knownInboxes(ledger);
  const notThere = await pathsLacking(ledger, await remoteLedgerTip(ledger), Object.values(paths).flat());
  const leftOut = await pathsLacking(ledger, await ledgerTip(ledger), [...notThere]);
  const isSpent = (ref: string): boolean => !paths[ref]?.some((path) => notThere.has(path) && !leftOut.has(path));
  return Object.keys(paths).filter(isSpent);
}

/** The refs of the inboxes that their writers still follow, oldest first. */
export async function followedInboxes(ledger: Ledger): Promise<string[]> {
  const followed = Object.keys(knownInboxes(ledger).paths).filter((ref) =>
    ref.startsWith(ledger.ref + FOLDER + FOLLOWED),
  );
  return [...new Set(followed).difference(new Set(await spentInboxes(ledger)))].sort();
}

export function areInboxesPermanent(ledger: Ledger): boolean {
  return knownInboxes(ledger).arePermanent === true;
}

export async function forgetInboxes(ledger: Ledger, remote: Remote, deleted: readonly string[]): Promise<void> {
  if (deleted.length === 0) return;
  const known = knownInboxes(ledger);
  const paths = Object.entries(known.paths).filter(([ref]) => !deleted.includes(ref));
  await keepOnly(ledger, remote, { ...known, paths: Object.fromEntries(paths) });
}

/** Call this after a fetch, with the inboxes that stayed although the remote took the ledger. */
export function noticeRefusedDeletion(ledger: Ledger, refs: readonly string[]): void {
  const known = knownInboxes(ledger);
  if (refs.some((ref) => ref in known.paths)) cacheOf(ledger).write({ ...known, arePermanent: true });
}

async function keepOnly(ledger: Ledger, remote: Remote, known: KnownInboxes): Promise<void> {
  const { tracking } = trackedLedger(ledger, remote);
  const tracked = await gitList(ledger.repository, ["for-each-ref", "--format=%(refname)", tracking + FOLDER]);
  const gone = tracked.filter((ref) => !(ledger.ref + ref.slice(tracking.length) in known.paths));
  if (gone.length > 0)
    await git(ledger.repository, ["update-ref", "--stdin"], { input: gone.map((ref) => `delete ${ref}\n`).join("") });
  cacheOf(ledger).write(known);
}
