// A fast path for listing thousands of beans. A property test checks that it agrees with `readDocument`.
import { isUtf8 } from "node:buffer";
import { readSimpleYaml } from "#system";
import type { BeanFields } from "./fields.ts";

const MAX_HEADER_BYTES = 8192;

/** Undefined unless the file is UTF-8 with LF line ends and simple YAML. `body` is the bytes of `BeanDocument.body`. */
export function readPlainBean(bytes: Buffer): { fields: BeanFields; body: Buffer } | undefined {
  const end = bytes.indexOf("\n---");
  if (end < 4 || end > MAX_HEADER_BYTES || bytes[end + 4] !== 0x0a) return undefined;
  if (bytes.includes(0x0d) || (bytes.includes(0x3c) && bytes.includes("<<<<<<<")) || !isUtf8(bytes)) return undefined;
  const top = bytes.toString("utf8", 0, end);
  const header = top.startsWith("---\n") ? readSimpleYaml(top.slice(4)) : undefined;
  if (header === undefined) return undefined;
  let isPlain = true;
  function text(value: unknown): string {
    if (typeof value === "string") return value;
    isPlain &&= value === undefined;
    return "";
  }
  function list(value: unknown): string[] {
    if (Array.isArray(value) && value.every((each) => typeof each === "string" && each !== "")) return value;
    isPlain &&= value === undefined;
    return [];
  }
  const fields = {
    title: text(header.title),
    status: text(header.status),
    type: text(header.type) || "task",
    priority: text(header.priority) || "normal",
    tags: list(header.tags),
    created_at: text(header.created_at),
    updated_at: text(header.updated_at),
    order: text(header.order),
    parent: text(header.parent),
    blocking: list(header.blocking),
    blocked_by: list(header.blocked_by),
  };
  return isPlain ? { fields, body: bytes.subarray(end + 5) } : undefined;
}
