// A fast path for setting one value in simple front matter, without loading the YAML library. A property test checks
// that it agrees with `header.ts`.
import { readSimpleYaml } from "#system";
import { FIELD_NAMES } from "./fields.ts";
import { isTimeKey, writeEntry, writeScalar } from "./scalar.ts";

const ENTRY = /^([A-Za-z][\w-]*):(?: (.+))?\n/gm;

/** Undefined if the edit needs more than replacing one line's value or adding one line. */
export function setPlainText(text: string, key: string, value: string): string | undefined {
  const header = /^(?:#.*\n)*\w/.test(text) ? readSimpleYaml(text) : undefined;
  if (header === undefined) return undefined;
  if (header[key] === value) return text;
  const entries = [...text.matchAll(ENTRY)];
  const existing = entries.findLast(([, name]) => name === key);
  const earlier = FIELD_NAMES.slice(0, FIELD_NAMES.indexOf(key));
  const entry = existing ?? entries.findLast(([, name = ""]) => earlier.includes(name));
  const written = entry?.[2];
  if (entry === undefined || written === undefined) return undefined;
  const end = entry.index + entry[0].length;
  if (existing === undefined) return text.slice(0, end) + writeEntry(key, value) + text.slice(end);
  const quoting = written.startsWith('"') ? "double" : written.startsWith("'") ? "single" : "plain";
  return `${text.slice(0, entry.index)}${key}: ${writeScalar(value, { quoting, time: isTimeKey(key) })}\n${text.slice(end)}`;
}
