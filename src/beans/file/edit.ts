import { posix } from "node:path";
import { BatonError, formatTime, keepOwnError, readYaml } from "#system";
import { conflictError } from "./conflict.ts";
import { type BeanDocument, readDocument } from "./document.ts";
import { decodeWithLf, encodeLike } from "./encoding.ts";
import type { BeanFields } from "./fields.ts";
import { splitFrontMatter } from "./front-matter.ts";
import type { Header } from "./header.ts";
import { idOfFileName } from "./name.ts";
import { setPlainText } from "./plain-edit.ts";

export interface BeanEdit {
  /** An empty value removes its key, except for `title` and `status`. */
  fields?: Partial<BeanFields>;
  removeKeys?: readonly string[];
  /** The whole new body, in the form of `BeanDocument.body`. */
  body?: string;
}

/** Null means that the key is removed. */
type HeaderChanges = Map<string, string | string[] | null>;

/**
 * The edited file's bytes, with `updated_at` set if `now` is given. Lines that the edit does not touch keep their
 * bytes.
 */
export function editDocument(document: BeanDocument, edit: BeanEdit, now?: Date): Uint8Array {
  const { name } = document;
  checkNotConflicted(document);
  const parts = splitFrontMatter(decodeWithLf(document.bytes), name);
  const opening = parts?.opening ?? `---\n# ${idOfFileName(posix.basename(name))}\n`;
  const yaml = editHeader(document, parts?.yaml ?? "", listHeaderChanges(edit, now));
  const closing = parts?.closing ?? "---\n";
  const body = edit.body ?? document.body;
  const gap = body === "" || closing.endsWith("\n") ? "" : "\n";
  const bytes = encodeLike(document.bytes, opening + yaml + closing + gap + body);
  readEdited(bytes, name);
  return bytes;
}

export function checkNotConflicted(document: BeanDocument): void {
  const conflict = conflictError(document);
  if (conflict) throw conflict;
}

/** Parses bytes that are about to be saved, and refuses them if the next command could not edit them. */
export function readEdited(bytes: Uint8Array, name: string): BeanDocument {
  const document = readDocument(bytes, name);
  if (document.conflictLine === undefined) return document;
  throw new BatonError("VALIDATION_ERROR", `the new text would give ${name} merge-conflict markers`, {
    hint: "put the markers inside a code fence, or indent them",
  });
}

function listHeaderChanges(edit: BeanEdit, now: Date | undefined): HeaderChanges {
  const changes: HeaderChanges = new Map(edit.removeKeys?.map((key) => [key, null]));
  for (const [key, value] of Object.entries({ ...edit.fields, updated_at: now && formatTime(now) })) {
    if (value === undefined) continue;
    if (Array.isArray(value)) changes.set(key, value.map((item) => item.toWellFormed()).filter(Boolean));
    else changes.set(key, value === "" && key !== "title" && key !== "status" ? null : value.toWellFormed());
  }
  return changes;
}

/** Reads the result back, because a splice can change other keys through an anchor, or inside `{…}`. */
function editHeader({ name, header: before }: BeanDocument, text: string, changes: HeaderChanges): string {
  const expected = new Map(Object.entries(before));
  let header: Header = { text, name };
  try {
    for (const [key, value] of changes) {
      header = applyChange(header, key, value);
      if (value === null || (Array.isArray(value) && value.length === 0)) expected.delete(key);
      else expected.set(key, value);
    }
    if (Bun.deepEquals(readYaml(header.text, name), Object.fromEntries(expected))) return header.text;
  } catch (error) {
    throw uneditableError(name, [keepOwnError(error).message]);
  }
  throw uneditableError(name, []);
}

function applyChange(header: Header, key: string, value: string | string[] | null): Header {
  const text = typeof value === "string" ? setPlainText(header.text, key, value) : undefined;
  if (text !== undefined) return { ...header, text };
  const { removeKey, setList, setText }: typeof import("./header.ts") = require("./header.ts");
  if (value === null) return removeKey(header, key);
  return typeof value === "string" ? setText(header, key, value) : setList(header, key, value);
}

function uneditableError(name: string, details: readonly string[]): BatonError {
  return new BatonError("VALIDATION_ERROR", `this edit would break the front matter of ${name}, or change other keys`, {
    details,
    hint: "keep the front matter under 256 KiB, with one `key: value` to a line and no anchor on the keys to change",
  });
}
