interface EventNode {
  id: string;
  at: string;
  parents: readonly string[];
}

/**
 * Parents before children, with the id breaking ties, so that one set of events has one order everywhere.
 *
 * An event whose parent is missing has lost its place. It goes after all that it might have followed, since taking it
 * for a root would put it before the very events that give it meaning.
 */
export function causalOrder<T extends EventNode>(events: readonly T[]): T[] {
  const known = new Set(events.map(({ id }) => id));
  const waiting = new Map<string, number>();
  const children = new Map<string, T[]>();
  const ready: T[] = [];
  const adrift: T[] = [];
  function release(event: T): void {
    (event.parents.every((parent) => known.has(parent)) ? ready : adrift).push(event);
  }
  for (const event of events) {
    const parents = new Set(event.parents.filter((parent) => known.has(parent)));
    waiting.set(event.id, parents.size);
    for (const parent of parents) children.set(parent, [...(children.get(parent) ?? []), event]);
    if (parents.size === 0) release(event);
  }
  const ordered: T[] = [];
  for (;;) {
    const next = takeLeast(ready, ({ id }) => id) ?? takeLeast(adrift, ({ at, id }) => at + id);
    if (next === undefined) return ordered;
    ordered.push(next);
    for (const child of children.get(next.id) ?? []) {
      const left = (waiting.get(child.id) ?? 0) - 1;
      waiting.set(child.id, left);
      if (left === 0) release(child);
    }
  }
}

/** The events that no other follows: the parents of the next one. */
export function newest(events: readonly EventNode[]): string[] {
  const followed = new Set(events.flatMap(({ parents }) => parents));
  return events
    .map(({ id }) => id)
    .filter((id) => !followed.has(id))
    .sort();
}

function takeLeast<T>(items: T[], key: (item: T) => string): T | undefined {
  if (items.length === 0) return undefined;
  const least = items.reduce((best, item) => (key(item) < key(best) ? item : best));
  return items.splice(items.indexOf(least), 1)[0];
}

/** For events that are ordered across subjects: the time in milliseconds, but later than any that the writer has seen. */
export function laterThan(seen: readonly number[], now: Date): number {
  return seen.reduce((latest, order) => Math.max(latest, order + 1), now.getTime());
}

/** The ids of the events that the writer of `event` had seen. */
export function ancestorsOf(event: EventNode, events: readonly EventNode[]): Set<string> {
  const byId = new Map(events.map((each) => [each.id, each]));
  const found = new Set(event.parents);
  for (const id of found) for (const parent of byId.get(id)?.parents ?? []) found.add(parent);
  return found;
}
