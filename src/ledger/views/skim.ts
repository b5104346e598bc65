// Reading every subject of a kind quickly, where most events cannot matter to the reader.

import { listFiles, type TreeEntry } from "#git";
import { verifyAhead } from "#identity";
import { parseIfJson, sha256, silent } from "#system";
import type { StoredEvent } from "../event.ts";
import { eventsOfFiles, type LedgerContents, readContents } from "../files.ts";
import { folderOf, subjectOf } from "../layout.ts";
import { type Ledger, ledgerTip } from "../ledger.ts";
import { causalOrder } from "../order.ts";
import { standInsAt } from "../purge/load.ts";
import { readSubject, withStandIns } from "../read.ts";

/** With this many files, it pays to compile the code that reads them early, and to verify on other threads. */
const LARGE_LEDGER = 2000;
/** While one batch is decoded, git reads the next, and other threads verify the last. */
const BATCHES_AT_ONCE = 4;
const FILES_PER_BATCH = 500;

/** An event's file as `JSON.parse` gives it. Nothing about it has been checked but its id. */
export interface UncheckedEvent {
  id: string;
  json: unknown;
}

/** The events that end a run of others, which are left out, by id. */
export type EventRuns = Map<string, { parents: string[]; omitted: string[] }>;

type FindRuns = (events: UncheckedEvent[]) => EventRuns;

/** One command fills several caches from the same commit of the ledger. A process that lives on gets the memory back. */
let lastRead: { key: string; findRuns: FindRuns; subjects: Map<string, StoredEvent[]>; timer: Timer } | undefined;
const KEPT_FOR = 30_000;

/**
 * Like `readSubjects` for a whole kind, without the events that `findRuns` leaves out. Those are not validated, and their
 * signatures are not read. A subject with a damaged or purged event is read whole.
 */
export async function skimSubjects(
  ledger: Ledger,
  kind: string,
  findRuns: FindRuns,
): Promise<Map<string, StoredEvent[]>> {
  const tip = await ledgerTip(ledger);
  const standIns = await standInsAt(ledger, tip, ({ subject }) => subject.startsWith(`${kind}:`));
  const key = JSON.stringify([tip, kind, standIns]);
  if (lastRead?.key === key && lastRead.findRuns === findRuns) return new Map(lastRead.subjects);
  const files = tip === undefined ? [] : await listFiles(ledger.repository, tip, kind);
  const subjects = await skimFiles(ledger, { kind, files, standIns }, findRuns);
  clearTimeout(lastRead?.timer);
  const forget = (): void => {
    lastRead = undefined;
  };
  lastRead = { key, findRuns, subjects, timer: setTimeout(forget, KEPT_FOR).unref() };
  return new Map(subjects);
}

async function skimFiles(
  ledger: Ledger,
  { kind, files, standIns }: { kind: string; files: TreeEntry[]; standIns: StoredEvent[] },
  findRuns: FindRuns,
): Promise<Map<string, StoredEvent[]>> {
  const isLarge = files.length >= LARGE_LEDGER;
  // A bytecode build starts with a JIT that is slow to step in (`scripts/build.ts`). A long loop needs the usual one.
  if (isLarge) Bun.unsafe.setJITPolicy(1);
  const purged = Map.groupBy(standIns, ({ subject }) => folderOf(subject));
  const byFolder = Map.groupBy(files, ({ path }) => folderInPath(path));
  for (const folder of purged.keys()) byFolder.getOrInsert(folder, []);
  const subjects = new Map<string, StoredEvent[] | undefined>();
  const verifying: Promise<void>[] = [];
  const batches = inBatches(byFolder);
  async function readBatches(): Promise<void> {
    for (const batch of batches) {
      const skimmed = await skimFolders(ledger, batch, (folder, events) =>
        purged.has(folder) ? new Map() : findRuns(events),
      );
      for (const { folder, events, damaged } of skimmed) {
        const kept = withStandIns(events, purged.get(folder) ?? []);
        if (kept[0] !== undefined) subjects.set(kept[0].subject, damaged.length > 0 ? undefined : causalOrder(kept));
        if (isLarge) verifying.push(...events.map(verifyAhead));
      }
    }
  }
  await Promise.all(Array.from({ length: BATCHES_AT_ONCE }, readBatches));
  await Promise.all(verifying);
  const quiet = { ...ledger, context: silent(ledger.context) };
  const named = new Map<string, StoredEvent[]>();
  for (const folder of byFolder.keys()) {
    const subject = subjectOf(folder) ?? "";
    if (subjects.has(subject))
      named.set(subject.slice(kind.length + 1), subjects.get(subject) ?? (await readSubject(quiet, subject)));
  }
  return named;
}

type FolderFiles = [folder: string, files: TreeEntry[]];

function* inBatches(folders: Iterable<FolderFiles>): Generator<FolderFiles[]> {
  let batch: FolderFiles[] = [];
  let size = 0;
  for (const folder of folders) {
    batch.push(folder);
    size += folder[1].length;
    if (size < FILES_PER_BATCH) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  yield batch;
}

/** Reads the folders' events, and then the signatures of those that are not left out. */
async function skimFolders(
  { repository }: Ledger,
  folders: readonly FolderFiles[],
  findRuns: (folder: string, events: UncheckedEvent[]) => EventRuns,
): Promise<(LedgerContents & { folder: string })[]> {
  const contents = new Map<TreeEntry, Buffer | undefined>();
  async function read(files: TreeEntry[]): Promise<void> {
    const found = await readContents(repository, files);
    for (const [index, file] of files.entries()) contents.set(file, found[index]);
  }
  await read(folders.flatMap(([, files]) => files.filter(isEventFile)));
  const skimmed = folders.map(([folder, files]) => {
    const unchecked = files.filter(isEventFile).map((file) => {
      const [id, bytes] = [idInPath(file.path), contents.get(file)];
      return { id, json: bytes && sha256(bytes) === id ? parseIfJson(bytes.toString()) : undefined };
    });
    const runs = findRuns(folder, unchecked);
    const omitted = new Set([...runs.values()].flatMap((run) => run.omitted));
    return { folder, runs, kept: files.filter(({ path }) => !omitted.has(idInPath(path))) };
  });
  await read(skimmed.flatMap(({ kept }) => kept.filter((file) => !isEventFile(file))));
  return skimmed.map(({ folder, runs, kept }) => {
    // The copies let go of the rest of git's output.
    const copies = kept.map((file) => contents.get(file)).map((bytes) => bytes && Buffer.from(bytes));
    const { events, damaged } = eventsOfFiles(kept, copies);
    return { folder, damaged, events: events.map((event) => ({ ...event, ...runs.get(event.id) })) };
  });
}

function isEventFile({ path }: TreeEntry): boolean {
  return path.endsWith(".json");
}

function folderInPath(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}

function idInPath(path: string): string {
  const start = path.lastIndexOf("/") + 1;
  return path.slice(start, start + 64);
}
