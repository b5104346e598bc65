// An event as a forge comment: a line for people to read, and then the signed event in a hidden HTML comment.

import { packEvent, type StoredEvent, unpackEvent } from "#ledger";
import { oneLine, truncate } from "#system";

/** Within the limit of every forge. */
const MAX_COMMENT_LENGTH = 65_000;
const MAX_LINE_LENGTH = 2000;
const HIDDEN_PART = /<!-- baton ([0-9a-f]{64}) ([A-Za-z0-9+/=; ]*)-->/;

export interface EventComment {
  /** The id of the event that the comment reports. */
  id: string;
  visibleText: string;
  /** The embedded events. The reported one is first, unless it was too long or cannot be read. */
  events: StoredEvent[];
}

/** Escapes a line so that it starts no markup and @-mentions nobody. */
export function escapeForComment(line: string): string {
  return truncate(oneLine(line), MAX_LINE_LENGTH)
    .replace(/[\\`*_[\]~|$]/g, "\\$&")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replace(/(?<!\w)@/g, "@\u200b");
}

export function eventMarker({ id }: Pick<StoredEvent, "id">): string {
  return `<!-- baton ${id}`;
}

/** Drops events from the end until the comment fits. `carried` is how many it still embeds. */
export function formatEventComment(
  line: string,
  events: readonly [StoredEvent, ...StoredEvent[]],
): { body: string; carried: number } {
  for (let carried = events.length; ; carried--) {
    const packed = events.slice(0, carried).map((event) => ` ;${packEvent(event)}`);
    const body = `${escapeForComment(line)} ${eventMarker(events[0])}${packed.join("")} -->`;
    if (body.length <= MAX_COMMENT_LENGTH || carried === 0) return { body, carried };
  }
}

/** Undefined for a comment that Baton did not write. */
export function readEventComment(body: string): EventComment | undefined {
  const [hidden, id, packed = ""] = HIDDEN_PART.exec(body) ?? [];
  if (hidden === undefined || id === undefined) return undefined;
  const [, ...parts] = packed.split(";");
  const events = parts.flatMap((part) => unpackEvent(part).value ?? []);
  return { id, visibleText: body.replace(hidden, "").trim(), events };
}
