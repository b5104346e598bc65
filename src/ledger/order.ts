interface EventNode {
  id: string;
  at: string;
  parents: readonly string[];
}

/**
 * Parents before children, with `tieBreak` ordering the rest, so that one set of events has one order everywhere.
 *
 * An event with a missing parent goes after everything that it might have followed. Treating it as a root would put
 * it before the events that give it meaning.
 */
export function causalOrder<T extends EventNode>(events: readonly T[], tieBreak = ({ id }: T): string => id): T[] {
  const known = new Set(events.map(({ id }) => id));
  const unplacedParents = new Map<string, number>();
  const children = new Map<string, T[]>();
  const ready: T[] = [];
  const orphans: T[] = [];
  function enqueue(event: T): void {
    (event.parents.every((parent) => known.has(parent)) ? ready : orphans).push(event);
  }
  for (const event of events) {
    const parents = new Set(event.parents.filter((parent) => known.has(parent)));
    unplacedParents.set(event.id, parents.size);
    for (const parent of parents) children.set(parent, [...(children.get(parent) ?? []), event]);
    if (parents.size === 0) enqueue(event);
  }
  const ordered: T[] = [];
  for (;;) {
    const next = takeLeast(ready, tieBreak) ?? takeLeast(orphans, ({ at, id }) => at + id);
    if (next === undefined) return ordered;
    ordered.push(next);
    for (const child of children.get(next.id) ?? []) {
      const left = (unplacedParents.get(child.id) ?? 0) - 1;
      unplacedParents.set(child.id, left);
      if (left === 0) enqueue(child);
    }
  }
}

export interface PlacedEvent<T> {
  event: T;
  /** The decisions that come before the event, although its writer had not seen them. */
  missed: T[];
}

/**
 * A causal order in which a decision and its ancestors come before everything concurrent with them. So a decision is
 * always judged against exactly what its writer saw, whatever arrives later.
 *
 * `rankOf` is 0 for an event that is no decision. Of two concurrent decisions, the lower rank goes first.
 */
export function decisionsFirst<T extends EventNode>(
  events: readonly T[],
  rankOf: (event: T) => number,
): PlacedEvent<T>[] {
  const causal = causalOrder(events, (event) => `${rankOf(event)}${event.id}`);
  const decisions = causal.filter((event) => rankOf(event) > 0);
  const byId = new Map(causal.map((event) => [event.id, event]));
  // For each event, the index of the first decision that it is, or is an ancestor of.
  const groups = new Map<string, number>();
  for (const [index, decision] of decisions.entries()) {
    const group = new Set([decision.id]);
    for (const id of group)
      for (const parent of byId.get(id)?.parents ?? []) if (!groups.has(parent)) group.add(parent);
    // Behind a missing parent, any earlier event may be an ancestor.
    if (!group.isSubsetOf(byId)) for (const { id } of causal.slice(0, causal.indexOf(decision))) group.add(id);
    for (const id of group) if (byId.has(id) && !groups.has(id)) groups.set(id, index);
  }
  const groupOf = ({ id }: T): number => groups.get(id) ?? decisions.length;
  // For each event, how many of the decisions a writer has seen once it has seen that event.
  const decisionsSeen = new Map<string, number>();
  return causal
    .toSorted((a, b) => groupOf(a) - groupOf(b))
    .map((event) => {
      const seen = event.parents.reduce((most, id) => Math.max(most, decisionsSeen.get(id) ?? groupOf(event)), 0);
      decisionsSeen.set(event.id, rankOf(event) > 0 ? groupOf(event) + 1 : seen);
      return { event, missed: decisions.slice(seen, groupOf(event)) };
    });
}

/** The ids of the events that no other follows: the parents of the next event. */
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
  const ancestors = new Set(event.parents);
  for (const id of ancestors) for (const parent of byId.get(id)?.parents ?? []) ancestors.add(parent);
  return ancestors;
}
