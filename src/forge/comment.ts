// An event as a comment: one line that people read, and after it the signed event, which they do not see.

import type { StoredEvent } from "../ledger/event.ts";
import { packEvent, unpackEvent } from "../ledger/sync/trailers.ts";
import { oneLine, truncate } from "../system/text.ts";

/** The least that any forge allows. */
const LONGEST_COMMENT = 65_000;
const LONGEST_LINE = 2000;
const HIDDEN = /<!-- baton ([0-9a-f]{64}) ([A-Za-z0-9+/=; ]*)-->/;

export interface EventComment {
  /** The id of the event that it is the comment of. */
  id: string;
  visibleText: string;
  /** That event first, unless it was too long, or cannot be read. */
  events: StoredEvent[];
}

/** A line as the words of a comment. It opens no markup, and notifies nobody. */
export function escapeForComment(line: string): string {
  return truncate(oneLine(line), LONGEST_LINE)
    .replace(/[\\`*_[\]~|$]/g, "\\$&")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replace(/(?<!\w)@/g, "@\u200b");
}

export function eventMarker({ id }: Pick<StoredEvent, "id">): string {
  return `<!-- baton ${id}`;
}

/** Events are left off from the end until it fits. */
export function formatEventComment(
  line: string,
  entries: readonly [StoredEvent, ...StoredEvent[]],
): { body: string; carried: number } {
  for (let carried = entries.length; ; carried--) {
    const body = `${escapeForComment(line)} ${eventMarker(entries[0])}${entries
      .slice(0, carried)
      .map((entry) => ` ;${packEvent(entry)}`)
      .join("")} -->`;
    if (body.length <= LONGEST_COMMENT || carried === 0) return { body, carried };
  }
}

/** Undefined for a comment that Baton did not write. */
export function readEventComment(body: string): EventComment | undefined {
  const [hidden, id, packed = ""] = HIDDEN.exec(body) ?? [];
  if (hidden === undefined || id === undefined) return undefined;
  const entries = packed
    .split(";")
    .slice(1)
    .flatMap((each) => unpackEvent(each).value ?? []);
  return { id, visibleText: body.replace(hidden, "").trim(), events: entries };
}
