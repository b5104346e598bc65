import { changesBetween, type GitPlace, gitList, listFiles, readBlobs, resolve, type TreeEntry } from "#git";
import { findByPrefix, sha256 } from "#system";
import { decodeEvent, type StoredEvent } from "./event.ts";
import { describeFile, folderOf, subjectOf } from "./layout.ts";
import { type Ledger, ledgerTip } from "./ledger.ts";
import { causalOrder } from "./order.ts";

export interface LedgerContents {
  events: StoredEvent[];
  /** Files that could not be read as events, with the reason. */
  damaged: { path: string; problem: string }[];
}

/** A subject's events in order. One that is damaged is set aside with a warning. */
export async function readSubject(ledger: Ledger, subject: string): Promise<StoredEvent[]> {
  const { events, damaged } = await readFiles(ledger.repository, await ledgerFiles(ledger, folderOf(subject)));
  for (const { path, problem } of damaged) ledger.context.progress.warn(`set aside ${path} in the ledger: ${problem}`);
  return causalOrder(events);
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
  return subjectNames(folders, kind).sort();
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

function subjectNames(folders: readonly string[], kind: string): string[] {
  return folders.flatMap(
    (folder) => (folder.startsWith(`${kind}/`) && subjectOf(folder)?.slice(kind.length + 1)) || [],
  );
}

/** Every event under one kind of subject, or in the whole ledger, in no order. */
export async function readAll(ledger: Ledger, kind = "."): Promise<StoredEvent[]> {
  return (await readFiles(ledger.repository, await ledgerFiles(ledger, kind))).events;
}

export async function ledgerFiles(ledger: Ledger, folder = "."): Promise<TreeEntry[]> {
  const tip = await ledgerTip(ledger);
  return tip === undefined ? [] : listFiles(ledger.repository, tip, folder);
}

/** The one event whose id begins with `prefix`. */
export async function findEvent(ledger: Ledger, prefix: string): Promise<StoredEvent> {
  const isMatch = ({ path }: TreeEntry): boolean => describeFile(path)?.event.startsWith(prefix.toLowerCase()) ?? false;
  const files = (await ledgerFiles(ledger)).filter(isMatch);
  const { events } = await readFiles(ledger.repository, files);
  return findByPrefix(events, prefix, {
    noun: "event",
    hint: "`baton log ID --json` gives the ids of a bean's events",
    describe: (matches) => ({
      details: matches.slice(0, 10).map(({ id, type, subject }) => `${id.slice(0, 16)}  ${type}  ${subject}`),
    }),
  });
}

export async function readFiles(place: GitPlace, files: readonly TreeEntry[]): Promise<LedgerContents> {
  const blobs = files.map(({ id }) => id);
  const contents = await readBlobs(place, blobs);
  const damaged: LedgerContents["damaged"] = [];
  const candidates = [];
  const signatures = new Map<string, string[]>();
  for (const [index, { path }] of files.entries()) {
    const file = describeFile(path);
    const bytes = contents[index];
    if (file === undefined || bytes === undefined) damaged.push({ path, problem: "it is not an event or a signature" });
    else if (sha256(bytes) !== file.hash) damaged.push({ path, problem: "its bytes do not match its name" });
    else if (file.isSignature) signatures.set(file.event, [...(signatures.get(file.event) ?? []), bytes.toString()]);
    else candidates.push({ path, folder: file.folder, id: file.event, bytes });
  }
  const events: StoredEvent[] = [];
  for (const { path, folder, id, bytes } of candidates) {
    const { value, problem } = decodeEvent(bytes, signatures.get(id) ?? []);
    if (problem !== undefined) damaged.push({ path, problem });
    else if (folderOf(value.subject) !== folder) damaged.push({ path, problem: "it belongs to another subject" });
    else events.push(value);
  }
  return { events, damaged };
}
