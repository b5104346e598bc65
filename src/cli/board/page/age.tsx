// How old the page's data is. Nothing may be said to be so now, from data that is old.
import type { JSX } from "preact";
import type { LiveBoard } from "./live.ts";
import { ago, span, useNow } from "./parts/time.tsx";

/** A tab in the background polls only once a minute. */
const MAX_SILENCE = 90_000;
const MAX_FRESH_AGE = 5 * 60_000;

interface Freshness {
  /** What is known of the page, and of the remote. */
  lines: string[];
  isOld: boolean;
  /** The age of the oldest source. Undefined if the remote was never read. */
  age: string | undefined;
}

function useFreshness({ board: { server, records }, problem, heardAt }: LiveBoard): Freshness {
  const now = useNow();
  const silence = now - heardAt.current;
  const isCut = server !== undefined && (problem !== undefined || silence > MAX_SILENCE);
  const own = server === undefined ? `Written ${ago(silence)}` : isCut ? `Not live for ${span(silence)}` : "Live";
  const readAt = records?.remote?.readAt;
  if (readAt === null) return { lines: [own, "Remote never read"], isOld: true, age: undefined };
  const age = Math.max(silence, readAt ? now - Date.parse(readAt) : 0);
  return {
    lines: readAt ? [own, `Remote read ${ago(now - Date.parse(readAt))}`] : [own],
    isOld: isCut || age > MAX_FRESH_AGE + (server?.every ?? 0),
    age: ago(age),
  };
}

export function Age({ live }: { live: LiveBoard }): JSX.Element {
  const { lines, isOld } = useFreshness(live);
  return <p class={isOld ? "age warn" : "age"}>{lines.join("\n")}</p>;
}

export function NothingWaits({ live }: { live: LiveBoard }): JSX.Element {
  const { isOld, age } = useFreshness(live);
  if (!isOld) return <p class="empty">Nothing waits for a person.</p>;
  return (
    <p class="warn">
      {age ? `Nothing was waiting ${age}.` : "Nothing in this clone waits, but the remote was never read."}{" "}
      <code>baton status</code> shows what waits now.
    </p>
  );
}
