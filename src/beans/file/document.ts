import * as v from "valibot";
import { BatonError, lineAt, lineOfKey } from "#system";
import { type Conflict, findConflict } from "./conflict.ts";
import { decodeWithLf } from "./encoding.ts";
import { type BeanFields, FIELDS } from "./fields.ts";
import { beanError, checkNoMalformedHeader, splitFrontMatter } from "./front-matter.ts";
import { type BaseReader, settleTimeConflict } from "./time-conflict.ts";

export const MAX_BEAN_BYTES = 8 * 1024 * 1024;

export interface BeanDocument {
  /** The file's name in error messages. */
  name: string;
  bytes: Uint8Array;
  fields: BeanFields;
  /** Every key of the front matter, known or not, as `readYaml` gives it. */
  header: Record<string, unknown>;
  /** All that follows the closing fence's line, with LF line ends. It usually begins and ends with one. */
  body: string;
  /** The line of the first merge-conflict marker. The fields are then those of the first side, and edits are refused. */
  conflictLine: number | undefined;
  /** If only `updated_at` conflicts, the whole text with that conflict settled. */
  settledText?: string | undefined;
}

type DocumentContent = Pick<BeanDocument, "fields" | "header" | "body">;

export function readDocument(bytes: Uint8Array, name: string, readBase?: BaseReader): BeanDocument {
  checkBeanSize(bytes.length, name);
  const text = decodeWithLf(bytes);
  const conflict = findConflict(text);
  if (conflict === undefined) return { name, bytes, ...readContent(text, name), conflictLine: undefined };
  const conflictLine = lineAt(text, conflict.offset);
  const settledText = settleTimeConflict(conflict, readBase);
  return { name, bytes, ...readConflicted(text, conflict, name), conflictLine, settledText };
}

export function checkBeanSize(size: number, name: string): void {
  if (size <= MAX_BEAN_BYTES) return;
  throw new BatonError("INVALID_BEAN", `${name}: ${size} bytes is over the limit of 8 MiB for a bean`, {
    hint: "move the bulk of the text to a file outside the store, and link to it",
  });
}

function readContent(text: string, name: string): DocumentContent {
  const frontMatter = splitFrontMatter(text, name);
  if (frontMatter === undefined) {
    checkNoMalformedHeader(text, name);
    return withoutHeader(text);
  }
  const { opening, yaml, body, data: header } = frontMatter;
  const fields = v.safeParse(FIELDS, header);
  if (fields.success) return { fields: fields.output, header, body };
  const [issue] = fields.issues;
  const key = String(issue.path?.[0].key);
  const line = lineAt(text, opening.length) - 1 + lineOfKey(yaml, key);
  const reason = issue.path?.length === 1 ? issue.message : "must be a list of words";
  const hint = `correct line ${line} of ${name}; text that starts with [ or { needs quotes`;
  throw beanError(name, line, `${key} ${reason}`, hint);
}

function readConflicted(text: string, { offset, ours }: Conflict, name: string): DocumentContent {
  try {
    const content = readContent(ours, name);
    const bodyStart = ours.length - content.body.length;
    return offset >= bodyStart ? { ...content, body: text.slice(bodyStart) } : content;
  } catch (error) {
    // One side of a conflict may not parse alone. The conflict is then the error worth reporting.
    if (error instanceof BatonError) return withoutHeader(text);
    throw error;
  }
}

function withoutHeader(text: string): DocumentContent {
  return { fields: v.parse(FIELDS, {}), header: {}, body: text };
}
