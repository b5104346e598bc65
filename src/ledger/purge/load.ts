// Reading the tombstones in commits of the ledger, and deciding which of them count.

import QuickLRU from "quick-lru";
import { listFiles, resolveAll, type TreeEntry } from "#git";
import { checkSignatures, isAgent } from "#identity";
import type { StoredEvent } from "../event.ts";
import { readFiles } from "../files.ts";
import { describeFile, folderOf } from "../layout.ts";
import { type Ledger, ledgerTip } from "../ledger.ts";
import { knownTrust } from "../trust-branch.ts";
import type { SnapshotTombstone } from "./tombstone.ts";
import {
  type EventTombstone,
  isFaithfulCopy,
  ownerOf,
  parseTombstone,
  standIn,
  TOMBSTONE_KIND,
  type Tombstone,
} from "./tombstone.ts";

/** Commits of the ledger. Undefined stands for an empty one. */
export type LedgerTips = readonly (string | undefined)[];

/** By the commits that were read. Every read of a subject asks, and most ledgers have none. */
const alreadyRead = new QuickLRU<string, Promise<Tombstone[]>>({ maxSize: 16 });

/** Every well-formed tombstone, whether or not it counts. */
export function readTombstones(ledger: Ledger, tips: LedgerTips): Promise<Tombstone[]> {
  const key = `${ledger.repository.commonDirectory} ${tips.join(" ")}`;
  const tombstones =
    alreadyRead.get(key) ??
    eventsUnder(ledger, tips, TOMBSTONE_KIND).then((events) => events.flatMap((event) => parseTombstone(event) ?? []));
  alreadyRead.set(key, tombstones);
  return tombstones;
}

/** Those of the tombstones that `isWanted` selects which count. */
async function validTombstones(
  ledger: Ledger,
  tips: LedgerTips,
  isWanted: (tombstone: Tombstone) => boolean,
): Promise<Tombstone[]> {
  const all = await readTombstones(ledger, tips);
  const valid = [];
  for (const tombstone of all.filter(isWanted))
    if ((await tombstoneProblem(ledger, tips, tombstone)) === undefined) valid.push(tombstone);
  return valid;
}

/** Why a tombstone does not count, if it does not. */
export async function tombstoneProblem(
  ledger: Ledger,
  tips: LedgerTips,
  tombstone: Tombstone,
): Promise<string | undefined> {
  const { trust } = await knownTrust(ledger);
  if (isAgent(tombstone.actor) || checkSignatures(tombstone, trust) !== "valid")
    return "it is not signed with a person's enrolled key";
  if (tombstone.type === "purge.snapshot") return undefined;
  const { event } = tombstone.payload;
  const present = await eventsUnder(ledger, tips, folderOf(event.subject));
  const real = present.find(({ id }) => id === event.id);
  if (real && !isFaithfulCopy(tombstone, real)) return "it changes more of the event than its text";
  const purgedByTheSame = (await readTombstones(ledger, tips)).flatMap((each) =>
    each.type === "purge.event" && each.actor === tombstone.actor && checkSignatures(each, trust) === "valid"
      ? each.payload.event
      : [],
  );
  const owner = ownerOf(event, [...present, ...purgedByTheSame]);
  return owner === undefined || owner === tombstone.actor ? undefined : "it is not signed by the relay's owner";
}

/** What readers see in place of the purged events that `isWanted` selects. */
export async function standInsAt(
  ledger: Ledger,
  tip: string | undefined,
  isWanted: (event: { id: string; subject: string }) => boolean,
): Promise<StoredEvent[]> {
  const tombstones = await eventTombstones(ledger, [tip], isWanted);
  const replaced = tombstones.flatMap(({ payload }) => payload.replaces);
  const current = tombstones.filter(({ id }) => !replaced.includes(id)).sort((a, b) => (a.id < b.id ? -1 : 1));
  return [...new Map(current.map((tombstone) => [tombstone.payload.event.id, standIn(tombstone)])).values()];
}

/** For each of the commits, the paths of the purged events and their signatures that it still has. */
export async function purgedPaths(ledger: Ledger, tips: LedgerTips): Promise<string[][]> {
  const paths = tips.map((): string[] => []);
  for (const tombstone of await readTombstones(ledger, tips)) {
    if (tombstone.type !== "purge.event") continue;
    const { event, replaces } = tombstone.payload;
    const stems = [
      `${folderOf(event.subject)}/${event.id}`,
      ...replaces.map((id) => `${folderOf(tombstone.subject)}/${id}`),
    ];
    const names = tips.flatMap((tip) => (tip ? stems.map((stem) => `${tip}:${stem}.json`) : []));
    // Usually the event is long gone, and then no signature needs checking.
    if (!(await resolveAll(ledger.repository, names)).some(Boolean)) continue;
    if ((await tombstoneProblem(ledger, tips, tombstone)) !== undefined) continue;
    for (const [index, tip] of tips.entries()) {
      const folders = [event.subject, tombstone.subject].map((subject) => filesUnder(ledger, [tip], folderOf(subject)));
      for (const { path } of (await Promise.all(folders)).flat())
        if (stems.includes(`${describeFile(path)?.folder}/${describeFile(path)?.event}`)) paths[index]?.push(path);
    }
  }
  return paths;
}

export async function eventTombstones(
  ledger: Ledger,
  tips: LedgerTips,
  isWanted: (event: { id: string; subject: string }) => boolean,
): Promise<EventTombstone[]> {
  const valid = await validTombstones(
    ledger,
    tips,
    ({ type, payload }) => type === "purge.event" && isWanted(payload.event),
  );
  return valid.filter((tombstone) => tombstone.type === "purge.event");
}

/** The tombstone of each purged snapshot, by the snapshot's commit. */
export async function purgedSnapshots(ledger: Ledger): Promise<Map<string, SnapshotTombstone>> {
  const valid = await validTombstones(ledger, [await ledgerTip(ledger)], ({ type }) => type === "purge.snapshot");
  return new Map(valid.flatMap((each) => (each.type === "purge.snapshot" ? [[each.payload.snapshot, each]] : [])));
}

export async function filesUnder({ repository }: Ledger, tips: LedgerTips, folder: string): Promise<TreeEntry[]> {
  const lists = await Promise.all(tips.map((tip) => (tip === undefined ? [] : listFiles(repository, tip, folder))));
  return [...new Map(lists.flat().map((file) => [`${file.path} ${file.id}`, file])).values()];
}

async function eventsUnder(ledger: Ledger, tips: LedgerTips, folder: string): Promise<StoredEvent[]> {
  return (await readFiles(ledger.repository, await filesUnder(ledger, tips, folder))).events;
}
