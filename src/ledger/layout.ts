// Where events are in the ledger's tree:
//
//   KIND/ab/cd/NAME/EVENT.json        the event's bytes; `abcd` begins the SHA-256 of the subject
//   KIND/ab/cd/NAME/EVENT.HASH.sig    one signature, named by its own SHA-256
//
// Every file is named by its content, so two ledgers never disagree about a path, and merging them is a union.

import { type FileToCommit, isRefName } from "#git";
import { BatonError, type Config, type Context, decodeName, encodeName, sha256 } from "#system";
import type { StoredEvent } from "./event.ts";

export const DEFAULT_PREFIX = "refs/baton/";

const FOLDER = String.raw`([a-z][a-z-]*)/[0-9a-f]{2}/[0-9a-f]{2}/((?:[\w-]|%[0-9A-F]{2})+)`;
const SUBJECT_FOLDER = new RegExp(`^${FOLDER}$`);
const FILE = new RegExp(String.raw`^(${FOLDER})/([0-9a-f]{64})\.(?:json|([0-9a-f]{64})\.sig)$`);

export interface LedgerFile {
  folder: string;
  event: string;
  isSignature: boolean;
  /** The SHA-256 that its bytes must have. */
  hash: string;
}

export function refsPrefix({ settings }: Context, config: Config): string {
  const written = settings.refsPrefix ?? config["refs.prefix"] ?? DEFAULT_PREFIX;
  const prefix = written.replace(/\/?$/, "/");
  if (/^refs\/.+\/$/.test(prefix) && isRefName(`${prefix}ledger`)) return prefix;
  throw new BatonError("INVALID_CONFIG", `the refs prefix "${written}" is not a folder of refs`, {
    hint: "set refs.prefix, or BATON_REFS_PREFIX, to something like refs/heads/baton/",
  });
}

export function folderOf(subject: string): string {
  const hash = sha256(subject);
  const colon = subject.indexOf(":");
  return `${subject.slice(0, colon)}/${hash.slice(0, 2)}/${hash.slice(2, 4)}/${encodeName(subject.slice(colon + 1))}`;
}

export function eventPath({ subject, id }: Pick<StoredEvent, "subject" | "id">): string {
  return `${folderOf(subject)}/${id}.json`;
}

export function subjectOf(folder: string): string | undefined {
  const [, kind, name = ""] = SUBJECT_FOLDER.exec(folder) ?? [];
  const subject = `${kind}:${decodeName(name)}`;
  return kind !== undefined && folderOf(subject) === folder ? subject : undefined;
}

export function describeFile(path: string): LedgerFile | undefined {
  const [, folder, , , event = "", signature] = FILE.exec(path) ?? [];
  if (folder === undefined) return undefined;
  return { folder, event, isSignature: signature !== undefined, hash: signature ?? event };
}

export function filesOf(event: StoredEvent): FileToCommit[] {
  const stem = `${folderOf(event.subject)}/${event.id}`;
  return [
    { path: `${stem}.json`, content: event.bytes },
    ...event.signatures.map((signature) => ({ path: `${stem}.${sha256(signature)}.sig`, content: signature })),
  ];
}
