// A long relay has thousands of commits. What was found in a range of them stays true, so only the newer ones are read.

import { cacheIn, isAncestor, isShallow, type Repository } from "#git";
import { eventsInCommits, packEvent, type StoredEvent, unpackEvent } from "#ledger";
import { sha256 } from "#system";

/** Fewer commits than this are read in less time than it takes to keep them. */
export const LONG_RANGE = 100;

interface RangeCache<T> {
  /** What was found from the range's start up to an ancestor of its end, if anything was kept. */
  earlier: { to: string; found: T } | undefined;
  keep(found: T): void;
}

/** `name` says what is looked for. `from` and `to` are the ids of commits. */
export async function openRangeCache<T>(
  repository: Repository,
  { name, from, to }: Record<"name" | "from" | "to", string>,
): Promise<RangeCache<T>> {
  // Deepening a clone adds commits behind those that were read.
  if (isShallow(repository)) return { earlier: undefined, keep() {} };
  const cache = cacheIn<{ to: string; found: T }>(repository, `ranges/${sha256(`${from} ${name}`).slice(0, 24)}`);
  const last = cache.read()?.data;
  return {
    earlier: last && (await isAncestor(repository, last.to, to)) ? last : undefined,
    keep(found) {
      if (last?.to !== to) cache.write({ to, found });
    },
  };
}

/** Whether these events were read without many of their progress lines, each of which may have a commit. */
export function isLongHistory(events: readonly StoredEvent[]): boolean {
  return events.reduce((count, { omitted }) => count + (omitted?.length ?? 0), 0) >= LONG_RANGE;
}

/** Like `eventsInCommits`, for the commits after `from` up to `to`. */
export async function eventsInLongRange(
  repository: Repository,
  { ending, from, to }: Record<"ending" | "from" | "to", string>,
): Promise<StoredEvent[]> {
  const { earlier, keep } = await openRangeCache<string[]>(repository, { name: `events ${ending}`, from, to });
  const newer = earlier?.to === to ? [] : await eventsInCommits(repository, ending, [to, `^${earlier?.to ?? from}`]);
  const events = [...newer, ...(earlier?.found.flatMap((packed) => unpackEvent(packed).value ?? []) ?? [])];
  keep(events.map(packEvent));
  return events;
}
