import { formatTime, parseTime } from "#system";
import type { Bean } from "./store.ts";

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;
/** A fast path: nearly all times have this form, and parsing two for each bean would slow a long list. */
const COMMON_VALID_TIME =
  /^\d{4}-(?!02-29|02-3|(?:0[469]|11)-31)(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\dZ$/;

/** Both in RFC 3339. A time that is missing or unreadable takes the other's value, or else the file's mtime. */
export function beanTimes(bean: Bean): { created: string | undefined; updated: string | undefined } {
  const { document } = bean;
  const updated = toRfc3339(document.fields.updated_at);
  const created = toRfc3339(document.fields.created_at) ?? updated ?? (bean.modified && formatTime(bean.modified));
  return { created, updated: updated ?? created };
}

function toRfc3339(written: string): string | undefined {
  if (COMMON_VALID_TIME.test(written)) return written;
  const time = parseTime(written);
  return time && (RFC_3339.test(written) ? written : formatTime(time));
}
