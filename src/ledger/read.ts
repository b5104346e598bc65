import { changesBetween, gitList, listFiles, resolve, type TreeEntry } from "#git";
import { findByPrefix } from "#system";
import type { StoredEvent } from "./event.ts";
import { isSameEvent } from "./event.ts";
import { readFiles } from "./files.ts";
import { describeFile, folderOf, subjectOf } from "./layout.ts";
import { type Ledger, ledgerTip } from "./ledger.ts";
import { causalOrder } from "./order.ts";
import { standInsAt } from "./purge/load.ts";
import { tombstoneSubject } from "./purge/tombstone.ts";

const TOMBSTONE_PREFIX = new RegExp(`^${tombstoneSubject("")}`);

/** A subject's events in order. One that is damaged is set aside with a warning. */
export async function readSubject(ledger: Ledger, subject: string): Promise<StoredEvent[]> {
  const tip = await ledgerTip(ledger);
  if (tip === undefined) return [];
  const { events, damaged } = await readFiles(
    ledger.repository,
    await listFiles(ledger.repository, tip, folderOf(subject)),
  );
  for (const { path, problem } of damaged) ledger.context.progress.warn(`set aside ${path} in the ledger: ${problem}`);
  return causalOrder(withStandIns(events, await standInsAt(ledger, tip, (event) => event.subject === subject)));
}

/** Some of the files that a subject had at one commit of the ledger. */
export interface SubjectPart {
  tip: string;
  files: TreeEntry[];
}

/**
 * The files of `earlier` and those that were added since, or without it, all of the subject's, and their events in no
 * order. Undefined if a file was removed or is damaged, or an event is purged: only `readSubject` deals with those.
 */
export async function readSubjectPart(
  ledger: Ledger,
  subject: string,
  earlier: SubjectPart | undefined,
): Promise<(SubjectPart & { events: StoredEvent[] }) | undefined> {
  const { repository } = ledger;
  const tip = await ledgerTip(ledger);
  if (tip === undefined || (await standInsAt(ledger, tip, (event) => event.subject === subject)).length > 0)
    return undefined;
  const folder = folderOf(subject);
  const files = earlier ? [...earlier.files] : await listFiles(repository, tip, folder);
  if (earlier && earlier.tip !== tip) {
    if (!(await resolve(repository, `${earlier.tip}^{tree}`))) return undefined;
    for (const { path, before, after } of await changesBetween(repository, earlier.tip, tip)) {
      if (!path.startsWith(`${folder}/`)) continue;
      if (before !== undefined || after === undefined) return undefined;
      files.push({ mode: "100644", id: after, path });
    }
  }
  const { events, damaged } = await readFiles(repository, files);
  return damaged.length > 0 ? undefined : { tip, files, events };
}

/** The events of each of `names`, in order. With no names, those of every subject of the kind. */
export async function readSubjects(
  ledger: Ledger,
  kind: string,
  names?: Iterable<string>,
): Promise<Map<string, StoredEvent[]>> {
  const subjects = new Map<string, StoredEvent[]>();
  if (names !== undefined) {
    for (const name of names) subjects.set(name, await readSubject(ledger, `${kind}:${name}`));
    return subjects;
  }
  for (const [subject, events] of Map.groupBy(await readAll(ledger, kind), (event) => event.subject))
    subjects.set(subject.slice(kind.length + 1), causalOrder(events));
  return subjects;
}

/** The names of all the subjects of one kind, such as the ids for `bean`. */
export async function listSubjects(ledger: Ledger, kind: string): Promise<string[]> {
  const tip = await ledgerTip(ledger);
  if (tip === undefined) return [];
  const folders = await gitList(ledger.repository, [
    "ls-tree",
    "-r",
    "-d",
    "-z",
    "--name-only",
    "--full-tree",
    tip,
    "--",
    kind,
  ]);
  const purged = await standInsAt(ledger, tip, ({ subject }) => subject.startsWith(`${kind}:`));
  return subjectNames([...folders, ...purged.map(({ subject }) => folderOf(subject))], kind).sort();
}

/** The names of the subjects of one kind that differ between two commits of the ledger. Undefined if one is not here. */
export async function subjectsChanged(
  ledger: Ledger,
  kind: string,
  { from, to }: Record<"from" | "to", string | undefined>,
): Promise<string[] | undefined> {
  if (from === to) return [];
  if (from === undefined || to === undefined || !(await resolve(ledger.repository, `${from}^{tree}`))) return undefined;
  const changes = await changesBetween(ledger.repository, from, to);
  const folders = new Set(changes.flatMap(({ path }) => describeFile(path)?.folder ?? []));
  return subjectNames([...folders], kind);
}

/** A tombstone's folder stands for the subject of the event that it purges. */
function subjectNames(folders: readonly string[], kind: string): string[] {
  const subjects = folders.flatMap((folder) => subjectOf(folder)?.replace(TOMBSTONE_PREFIX, "") ?? []);
  return [...new Set(subjects)].flatMap((subject) =>
    subject.startsWith(`${kind}:`) ? subject.slice(kind.length + 1) : [],
  );
}

/** The real event may still be here, where the remote would not let it be removed. It is never shown again. */
export function withStandIns(events: StoredEvent[], standIns: readonly StoredEvent[]): StoredEvent[] {
  if (standIns.length === 0) return events;
  return [...events.filter((event) => !standIns.some((each) => isSameEvent(each, event))), ...standIns];
}

/** Every event under one kind of subject, or in the whole ledger, in no order. */
export async function readAll(ledger: Ledger, kind = "."): Promise<StoredEvent[]> {
  const { events } = await readFiles(ledger.repository, await ledgerFiles(ledger, kind));
  const isWanted = ({ subject }: { subject: string }): boolean => kind === "." || subject.startsWith(`${kind}:`);
  return withStandIns(events, await standInsAt(ledger, await ledgerTip(ledger), isWanted));
}

export async function ledgerFiles(ledger: Ledger, folder = "."): Promise<TreeEntry[]> {
  const tip = await ledgerTip(ledger);
  return tip === undefined ? [] : listFiles(ledger.repository, tip, folder);
}

/** The events whose ids begin with `prefix`. */
export async function eventsWithPrefix(ledger: Ledger, prefix: string): Promise<StoredEvent[]> {
  const isMatch = (id: string | undefined): boolean => id?.startsWith(prefix.toLowerCase()) ?? false;
  const files = (await ledgerFiles(ledger)).filter(({ path }) => isMatch(describeFile(path)?.event));
  const { events } = await readFiles(ledger.repository, files);
  return withStandIns(events, await standInsAt(ledger, await ledgerTip(ledger), ({ id }) => isMatch(id)));
}

/** The one event whose id begins with `prefix`. */
export async function findEvent(ledger: Ledger, prefix: string): Promise<StoredEvent> {
  return findByPrefix(await eventsWithPrefix(ledger, prefix), prefix, {
    noun: "event",
    hint: "`baton log ID --json` gives the ids of a bean's events",
    describe: (matches) => ({
      details: matches.slice(0, 10).map(({ id, type, subject }) => `${id.slice(0, 16)}  ${type}  ${subject}`),
    }),
  });
}
