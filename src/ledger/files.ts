// Turning the ledger's files into events.

import QuickLRU from "quick-lru";
import { type GitPlace, readBlobs, type TreeEntry } from "#git";
import { sha256 } from "#system";
import { decodeEvent, type StoredEvent } from "./event.ts";
import { describeFile, folderOf } from "./layout.ts";

export interface LedgerContents {
  events: StoredEvent[];
  /** Files that could not be read as events, with the reason. */
  damaged: { path: string; problem: string }[];
}

/** A command reads its bean's events again after each step. */
const decoded = new QuickLRU<string, ReturnType<typeof decodeEvent>>({ maxSize: 128 });

function decodeOnce(id: string, bytes: Buffer, signatures: string[]): ReturnType<typeof decodeEvent> {
  const key = [id, ...signatures].join();
  const result = decoded.get(key) ?? decodeEvent(bytes, signatures);
  decoded.set(key, result);
  return result;
}

export async function readFiles(
  place: GitPlace,
  files: readonly Pick<TreeEntry, "path" | "id">[],
): Promise<LedgerContents> {
  return eventsOfFiles(files, await readContents(place, files));
}

export function readContents(
  place: GitPlace,
  files: readonly Pick<TreeEntry, "id">[],
): Promise<(Buffer | undefined)[]> {
  const blobs = files.map(({ id }) => id);
  return readBlobs(place, blobs);
}

/** `contents` has the bytes of each file, in the same order. */
export function eventsOfFiles(
  files: readonly Pick<TreeEntry, "path">[],
  contents: readonly (Buffer | undefined)[],
): LedgerContents {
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
    const { value, problem } = decodeOnce(id, bytes, signatures.get(id) ?? []);
    if (problem !== undefined) damaged.push({ path, problem });
    else if (folderOf(value.subject) !== folder) damaged.push({ path, problem: "it belongs to another subject" });
    else events.push(value);
  }
  return { events, damaged };
}
