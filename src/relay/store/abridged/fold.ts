// Leaving out the progress lines that can no longer change a relay's state, its status or its bean's file.

import type { StoredEvent } from "#ledger";
import { BASELINE_TYPE, counted, type Replay } from "#relay/rules";

/** How many `progress` lines the bean's file keeps. The channel has them all. */
export const KEPT_PROGRESS = 20;

/**
 * Folds each run of old, plain progress lines into its last line, which takes over the run's parents and lists the others
 * as `omitted`. A line is plain if it counts, is no handoff, and no event is concurrent with it. So the events that are
 * left keep their order, and are judged as before.
 *
 * `events` are in causal order, and may have been folded before. The result is undefined if one of them has a missing
 * parent, or if an earlier fold no longer holds.
 */
export function foldProgress(events: readonly StoredEvent[], replayed: Replay): StoredEvent[] | undefined {
  // A baseline changes nothing, and is concurrent with all that follows its claim.
  const chain = events.filter(({ type }) => type !== BASELINE_TYPE);
  const known = new Set(chain.map(({ id }) => id));
  if (!events.every(({ parents }) => parents.every((parent) => known.has(parent)))) return undefined;
  const children = new Map(chain.map(({ id }): [string, string[]] => [id, []]));
  for (const { id, parents } of events) for (const parent of parents) children.get(parent)?.push(id);
  const afterAllEarlier = soleEnds(chain, ({ parents }) => parents);
  const beforeAllLater = soleEnds(chain.toReversed(), ({ id }) => children.get(id) ?? []);
  // The oldest line that the file keeps may end a run, since the end of a run stays.
  const old = counted(replayed)
    .filter((event) => event.type === "relay.progress")
    .slice(0, 1 - KEPT_PROGRESS);
  const plain = new Set(old.flatMap(({ id, payload }) => (payload.handoff === undefined ? id : [])))
    .intersection(afterAllEarlier)
    .intersection(beforeAllLater);
  if (events.some(({ id, omitted }) => omitted !== undefined && !plain.has(id))) return undefined;

  const kept = new Map<string, StoredEvent>();
  for (const event of events) {
    const previous = event.parents.length === 1 ? kept.get(event.parents[0] ?? "") : undefined;
    if (previous && plain.has(previous.id) && plain.has(event.id) && children.get(previous.id)?.length === 1) {
      const omitted = (previous.omitted ?? []).concat(previous.id, event.omitted ?? []);
      kept.delete(previous.id);
      kept.set(event.id, { ...event, parents: previous.parents, omitted });
    } else kept.set(event.id, event);
  }
  return [...kept.values()];
}

/** The ids of the events from which `links` lead, directly or not, to every event before them in the list. */
function soleEnds(events: readonly StoredEvent[], links: (event: StoredEvent) => readonly string[]): Set<string> {
  const ends = new Set<string>();
  const sole = new Set<string>();
  for (const event of events) {
    for (const id of links(event)) ends.delete(id);
    if (ends.add(event.id).size === 1) sole.add(event.id);
  }
  return sole;
}
