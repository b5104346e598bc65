// The quick way to read a bean as tools write it, for lists of thousands. A property test holds it to `readDocument`.
import { isUtf8 } from "node:buffer";
import { readSimpleYaml } from "../../system/yaml.ts";
import type { BeanFields } from "./fields.ts";

const MAX_HEADER_BYTES = 8192;

/** Undefined for any other file, valid or not. `body` is as `BeanDocument` has it, in UTF-8. */
export function readPlainBean(bytes: Buffer): { fields: BeanFields; body: Buffer } | undefined {
  const end = bytes.indexOf("\n---");
  if (end < 4 || end > MAX_HEADER_BYTES || bytes[end + 4] !== 0x0a) return undefined;
  if (bytes.includes(0x0d) || (bytes.includes(0x3c) && bytes.includes("<<<<<<<")) || !isUtf8(bytes)) return undefined;
  const text = bytes.toString("utf8", 0, end);
  const header = text.startsWith("---\n") ? readSimpleYaml(text.slice(4)) : undefined;
  if (header === undefined) return undefined;
  let isPlain = true;
  function word(value: unknown): string {
    if (typeof value === "string") return value;
    isPlain &&= value === undefined;
    return "";
  }
  function words(value: unknown): string[] {
    if (Array.isArray(value) && value.every((each) => typeof each === "string" && each !== "")) return value;
    isPlain &&= value === undefined;
    return [];
  }
  const fields = {
    title: word(header.title),
    status: word(header.status),
    type: word(header.type) || "task",
    priority: word(header.priority) || "normal",
    tags: words(header.tags),
    created_at: word(header.created_at),
    updated_at: word(header.updated_at),
    order: word(header.order),
    parent: word(header.parent),
    blocking: words(header.blocking),
    blocked_by: words(header.blocked_by),
  };
  return isPlain ? { fields, body: bytes.subarray(end + 5) } : undefined;
}
