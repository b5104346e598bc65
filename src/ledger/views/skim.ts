// Reading every subject of a kind quickly, where most events cannot matter to the reader.

import { listFiles, readBlobs, type TreeEntry } from "#git";
import { parseIfJson, sha256, silent } from "#system";
import type { StoredEvent } from "../event.ts";
import { readFiles } from "../files.ts";
import { folderOf } from "../layout.ts";
import { type Ledger, ledgerTip } from "../ledger.ts";
import { causalOrder } from "../order.ts";
import { standInsAt } from "../purge/load.ts";
import { readSubject, withStandIns } from "../read.ts";

/** With this many files, the code that reads them is worth compiling early. */
const LARGE_LEDGER = 2000;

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
  const { repository } = ledger;
  // The binary starts with a JIT that is slow to step in (`scripts/build.ts`). A long loop needs the usual one.
  if (files.length >= LARGE_LEDGER) Bun.unsafe.setJITPolicy(1);
  const eventFiles = files.filter(({ path }) => path.endsWith(".json"));
  const contents = await readBlobs(
    repository,
    eventFiles.map(({ id }) => id),
  );
  const byFolder = new Map<string, UncheckedEvent[]>();
  for (const [index, { path }] of eventFiles.entries()) {
    const [id, bytes] = [idInPath(path), contents[index]];
    const json = bytes && sha256(bytes) === id ? parseIfJson(bytes.toString()) : undefined;
    byFolder.getOrInsert(folderInPath(path), []).push({ id, json });
  }
  for (const { subject } of standIns) byFolder.delete(folderOf(subject));
  const runs = new Map([...byFolder].map(([folder, events]) => [folder, findRuns(events)]));
  const omitted = new Set([...runs.values()].flatMap((each) => [...each.values()].flatMap((run) => run.omitted)));
  const { events, damaged } = await readFiles(
    repository,
    files.filter(({ path }) => !(omitted.has(idInPath(path)) && runs.get(folderInPath(path))?.size)),
  );
  const subjects = new Map<string, StoredEvent[]>();
  const damagedFolders = new Set(damaged.map(({ path }) => folderInPath(path)));
  for (const [subject, kept] of Map.groupBy(withStandIns(events, standIns), (event) => event.subject)) {
    const folder = folderOf(subject);
    subjects.set(
      subject.slice(kind.length + 1),
      damagedFolders.has(folder)
        ? await readSubject({ ...ledger, context: silent(ledger.context) }, subject)
        : causalOrder(kept.map((event) => ({ ...event, ...runs.get(folder)?.get(event.id) }))),
    );
  }
  return subjects;
}

function folderInPath(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}

function idInPath(path: string): string {
  const start = path.lastIndexOf("/") + 1;
  return path.slice(start, start + 64);
}
