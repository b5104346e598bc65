import { posix } from "node:path";
import { BatonError } from "../../system/error.ts";
import { formatTime } from "../../system/time.ts";
import { readYaml } from "../../system/yaml.ts";
import { conflictError } from "./conflict.ts";
import { type BeanDocument, type BeanFields, readDocument } from "./document.ts";
import { decodeWithLf, encodeLike } from "./encoding.ts";
import { splitFrontMatter } from "./front-matter.ts";
import type { Header } from "./header.ts";
import { idOfFileName } from "./name.ts";
import { setPlainText } from "./plain-edit.ts";

export interface BeanEdit {
  /** An empty value takes its key away, except that `title` and `status` stay. */
  fields?: Partial<BeanFields>;
  removeKeys?: readonly string[];
  /** The whole new body, in the form of `BeanDocument.body`. */
  body?: string;
}

/** Null stands for a key that is taken away. */
type HeaderChanges = Map<string, string | string[] | null>;

/** The file with the edit made, and `updated_at` set to any `now`. Every line that is not named keeps its bytes. */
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

/** Reads bytes that are about to be saved, and refuses those that the next command could not edit. */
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
    if (Array.isArray(value)) {
      changes.set(
        key,
        value.flatMap((item) => item.toWellFormed() || []),
      );
    } else if (value !== undefined) {
      changes.set(key, value === "" && key !== "title" && key !== "status" ? null : value.toWellFormed());
    }
  }
  return changes;
}

/** The result is read back, because a splice can reach further than it looks: through an anchor, or inside `{…}`. */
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
    if (error instanceof BatonError) throw uneditableError(name, [error.message]);
    throw error;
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
