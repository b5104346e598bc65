// What an executor has signed offline. It is in no ledger until the remote has accepted it, because it may yet lose.

import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { GitLocation } from "../../git/locate.ts";
import type { StoredEvent } from "../../ledger/event.ts";
import { packEvent, unpackEvent } from "../../ledger/sync/trailers.ts";
import { encodeName } from "../../system/disk/files.ts";
import { readJsonFile, readJsonFiles, writeJsonFile } from "../../system/disk/json.ts";
import { sha256 } from "../../system/token.ts";
import { type RelayEvent, relayEvents, subjectOf } from "../rules/events.ts";
import { replayOn } from "../rules/replay.ts";
import type { LocalRelay } from "./load.ts";

export const JournalSchema = v.object({
  v: v.literal(1),
  id: v.string(),
  /** The same for every version of one working tree's journal of one claim. */
  key: v.string(),
  /** Rises with each change, so that an old bundle cannot replace a newer one. */
  serial: v.number(),
  /** In the order in which they were written. */
  events: v.array(v.string()),
});

export type Journal = v.InferOutput<typeof JournalSchema>;

/** A journal is this working tree's own, or was brought by a bundle for any of the repository's trees to deliver. */
export type Shelf = "own" | "brought";

export function readJournals(location: GitLocation, shelf: Shelf): Journal[] {
  return readJsonFiles(folderOf(location, shelf), JournalSchema);
}

export function allJournals(location: GitLocation): Journal[] {
  return [...readJournals(location, "own"), ...readJournals(location, "brought")];
}

export function ownJournal(location: GitLocation, id: string): Journal | undefined {
  return readJsonFile(pathOf(location, "own", { id, key: "" }), JournalSchema);
}

/** One with no events is removed. Call it under the repository's lock. */
export function saveJournal(location: GitLocation, shelf: Shelf, journal: Journal): void {
  if (journal.events.length > 0) writeJsonFile(pathOf(location, shelf, journal), journal);
  else rmSync(pathOf(location, shelf, journal), { force: true });
}

export function withEvents(journal: Journal, events: readonly StoredEvent[]): Journal {
  return { ...journal, serial: journal.serial + 1, events: events.map(packEvent) };
}

/** Its events that `known` lacks. */
export function waitingIn(journal: Journal | undefined, known: readonly Pick<StoredEvent, "id">[] = []): RelayEvent[] {
  const entries = journal?.events.flatMap((packed) => unpackEvent(packed).value ?? []) ?? [];
  return relayEvents(entries).filter(
    ({ id, subject }) => subject === subjectOf(journal?.id ?? "") && !known.some((entry) => entry.id === id),
  );
}

/** The relay as it will be if all that waits here is delivered. */
export function withWaiting(view: LocalRelay): LocalRelay {
  const waiting = waitingIn(ownJournal(view.ledger.repository, view.id), view.entries);
  if (waiting.length === 0) return view;
  const { relay, history } = replayOn(view, waiting);
  return {
    ...view,
    relay,
    history: [...view.history, ...history.map((judged) => ({ ...judged, provisional: true }))],
    // Evidence may be withdrawn before it is delivered, so nothing follows it.
    entries: [...view.entries, ...waiting.filter(({ type }) => type !== "relay.ready")],
  };
}

/** Whether a new line has to wait behind a claim or a release that is not yet delivered. */
export function isProvisional({ history }: Pick<LocalRelay, "history">): boolean {
  return history.some(({ provisional, event }) => provisional && event.type !== "relay.ready");
}

/** Call it under the repository's lock. New evidence, or giving the bean back, withdraws evidence that still waits. */
export function addToJournal(location: GitLocation, id: string, event: RelayEvent): void {
  const journal = ownJournal(location, id) ?? { v: 1, id, key: event.id, serial: 0, events: [] };
  const supersedes = event.type === "relay.ready" || event.type === "relay.release";
  saveJournal(
    location,
    "own",
    withEvents(journal, [...waitingIn(journal).filter(({ type }) => !supersedes || type !== "relay.ready"), event]),
  );
}

function folderOf({ gitDirectory, commonDirectory }: GitLocation, shelf: Shelf): string {
  return shelf === "own" ? join(gitDirectory, "baton/offline") : join(commonDirectory, "baton/brought");
}

function pathOf(location: GitLocation, shelf: Shelf, { id, key }: Pick<Journal, "id" | "key">): string {
  return join(
    folderOf(location, shelf),
    `${shelf === "own" ? encodeName(id) : sha256(`${id} ${key}`).slice(0, 24)}.json`,
  );
}

/** Where events of this relay wait for `baton sync`, if any do. */
export function shelfWaiting({ ledger, id, entries, history }: LocalRelay): Shelf | undefined {
  if (history.some(({ provisional }) => provisional)) return "own";
  const brought = readJournals(ledger.repository, "brought").filter((journal) => journal.id === id);
  return brought.some((journal) => waitingIn(journal, entries).length > 0) ? "brought" : undefined;
}
