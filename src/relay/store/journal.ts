// The events that an executor has signed offline. They are in no ledger until the remote has accepted them, because
// the claim may still lose.

import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { type GitLocation, isWritable, oldOfflinePath, statePath, treeLabel } from "#git";
import { type Ledger, type LocalLock, packEvent, type StoredEvent, unpackEvent, withLocalLock } from "#ledger";
import { RELAY_STREAM, type RelayEvent, relayEvents, replayOn } from "#relay/rules";
import {
  encodeName,
  namesIn,
  readJsonFile,
  readJsonFiles,
  removePath,
  renamePath,
  sha256,
  writeJsonFile,
} from "#system";
import type { LocalRelay } from "./load.ts";

export const JournalSchema = v.object({
  v: v.literal(1),
  /** The bean's id. */
  id: v.string(),
  /** The same for every version of one working tree's journal of one claim. */
  key: v.string(),
  /** Rises with each change, so that an old bundle cannot replace a newer one. */
  serial: v.number(),
  /** In the order in which they were written. */
  events: v.array(v.string()),
});

export type Journal = v.InferOutput<typeof JournalSchema>;

export interface StoredJournal {
  journal: Journal;
  /** The label of the working tree that wrote it, which may have been removed since. Undefined if a bundle brought it. */
  tree: string | undefined;
}

/** The journals of all this clone's working trees, and then those that bundles brought. */
export function allJournals(location: GitLocation): StoredJournal[] {
  const written = treeLabels(location).flatMap((tree) => {
    const journals = treeFolders(location, tree).flatMap((folder) => readJsonFiles(folder, JournalSchema));
    return [...new Map(journals.map((journal) => [journal.id, { journal, tree }])).values()];
  });
  const brought = readJsonFiles(statePath(location, "brought"), JournalSchema);
  return [...written, ...brought.map((journal) => ({ journal, tree: undefined }))];
}

/** This working tree's journal for one bean. */
export function ownJournal(location: GitLocation, id: string): Journal | undefined {
  return treeFolders(location, treeLabel(location))
    .map((folder) => readJsonFile(join(folder, `${encodeName(id)}.json`), JournalSchema))
    .findLast((journal) => journal !== undefined);
}

/** A journal with no events is removed. */
export function saveJournal(lock: LocalLock, { journal, tree }: StoredJournal): void {
  const { repository } = lock.ledger;
  moveOldJournals(lock);
  const path =
    tree === undefined
      ? broughtPath(repository, journal)
      : statePath(repository, "offline", tree, `${encodeName(journal.id)}.json`);
  if (journal.events.length > 0) writeJsonFile(path, journal);
  else removePath(path, { force: true });
}

/** New evidence, or giving the bean back, withdraws evidence that still waits. */
export function addToJournal(lock: LocalLock, event: RelayEvent): void {
  const { repository } = lock.ledger;
  const id = RELAY_STREAM.nameIn(event.subject);
  const journal = ownJournal(repository, id) ?? { v: 1, id, key: event.id, serial: 0, events: [] };
  const supersedes = event.type === "relay.ready" || event.type === "relay.release";
  const remaining = undeliveredEvents(journal).filter(({ type }) => !supersedes || type !== "relay.ready");
  saveJournal(lock, { journal: withEvents(journal, [...remaining, event]), tree: treeLabel(repository) });
}

export function withEvents(journal: Journal, events: readonly StoredEvent[]): Journal {
  return { ...journal, serial: journal.serial + 1, events: events.map(packEvent) };
}

/** The journal's events that are not among `known`. */
export function undeliveredEvents(
  journal: Journal | undefined,
  known: readonly Pick<StoredEvent, "id" | "omitted">[] = [],
): RelayEvent[] {
  if (journal === undefined) return [];
  return relayEvents(journal.events.flatMap((packed) => unpackEvent(packed).value ?? [])).filter(
    ({ id, subject }) =>
      subject === RELAY_STREAM.subject(journal.id) &&
      !known.some((each) => each.id === id || each.omitted?.includes(id)),
  );
}

/** The relay as it will be if this working tree's journal is delivered. */
export function withJournal(local: LocalRelay): LocalRelay {
  const waiting = undeliveredEvents(ownJournal(local.ledger.repository, local.id), local.events);
  if (waiting.length === 0) return local;
  const { relay, history } = replayOn(local, waiting);
  return {
    ...local,
    relay,
    history: [...local.history, ...history.map((judged) => ({ ...judged, provisional: true }))],
    // Evidence may be withdrawn before it is delivered, so no event may have it as a parent.
    events: [...local.events, ...waiting.filter(({ type }) => type !== "relay.ready")],
  };
}

/** Whether a new line has to wait behind a claim or a release that is not yet delivered. */
export function isProvisional({ history }: Pick<LocalRelay, "history">): boolean {
  return history.some(({ provisional, event }) => provisional && event.type !== "relay.ready");
}

/** Release 0.1 kept a linked working tree's journals where `git worktree remove` deletes them. This moves them out. */
export async function migrateJournals(ledger: Ledger): Promise<void> {
  if (isWritable(ledger.repository) && oldJournals(ledger.repository).length > 0)
    await withLocalLock(ledger, moveOldJournals);
}

function moveOldJournals({ ledger: { repository } }: LocalLock): void {
  for (const { tree, name } of oldJournals(repository)) {
    const path = statePath(repository, "offline", tree, name);
    // Release 0.1 does not see a journal that was moved, and may begin another. Then `sync` has to judge both.
    const displaced = readJsonFile(path, JournalSchema);
    if (displaced) writeJsonFile(broughtPath(repository, displaced), displaced);
    mkdirSync(dirname(path), { recursive: true });
    renamePath(join(oldOfflinePath(repository, tree), name), path);
  }
}

function broughtPath(location: GitLocation, { id, key }: Journal): string {
  return statePath(location, "brought", `${sha256(`${id} ${key}`).slice(0, 24)}.json`);
}

function oldJournals(location: GitLocation): { tree: string; name: string }[] {
  const linked = treeLabels(location).slice(1);
  return linked.flatMap((tree) => namesIn(oldOfflinePath(location, tree)).map((name) => ({ tree, name })));
}

/** The main working tree first, and then every linked one that exists or has left a journal. */
function treeLabels(location: GitLocation): string[] {
  const folders = [location.commonDirectory, statePath(location, "offline")];
  const linked = new Set(folders.flatMap((folder) => namesIn(join(folder, "worktrees"))));
  return [".", ...[...linked].map((name) => join("worktrees", name))];
}

/** Reading must not write, so it also looks in the old place. A file there is the newer one. */
function treeFolders(location: GitLocation, tree: string): string[] {
  return [...new Set([statePath(location, "offline", tree), oldOfflinePath(location, tree)])];
}
