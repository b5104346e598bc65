import { formatTime, parseTime } from "../system/time.ts";
import type { Bean } from "./store.ts";

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;

/** Both in RFC 3339. A time that is missing or unreadable takes the other's value, or else the file's mtime. */
export function timesOf({ document, modified }: Bean): { created: string | undefined; updated: string | undefined } {
  const updated = standardTime(document.fields.updated_at);
  const created = standardTime(document.fields.created_at) ?? updated ?? (modified && formatTime(modified));
  return { created, updated: updated ?? created };
}

function standardTime(written: string): string | undefined {
  const time = parseTime(written);
  return time && (RFC_3339.test(written) ? written : formatTime(time));
}
