// Which bean comes first, and which beans an id covers. Everything here is pure.
import { PRIORITIES } from "#beans";
import type { Relay } from "#relay/rules";

/** By priority, then by how many open beans wait for it, directly or not, and then the oldest, or else by `lot`. */
export function inWorkOrder<T extends { relay: Relay }>(
  beans: readonly T[],
  open: readonly Relay[],
  lot: () => number = () => 0,
): T[] {
  const waiting = new Map<string, string[]>();
  for (const { id, assignment } of open)
    for (const blocker of assignment.payload.links?.blockers ?? []) waiting.getOrInsert(blocker, []).push(id);
  function countUnblocked(id: string): number {
    const found = new Set(waiting.get(id));
    for (const each of found) for (const next of waiting.get(each) ?? []) found.add(next);
    return found.size;
  }
  const ranked = beans.map((bean) => {
    const { id, assignment } = bean.relay;
    const rank = PRIORITIES.indexOf(assignment.payload.links?.priority ?? "");
    const priority = rank === -1 ? PRIORITIES.indexOf("normal") : rank;
    return { bean, priority, unblocks: countUnblocked(id), lot: lot(), age: `${assignment.at} ${id}` };
  });
  ranked.sort(
    (a, b) => a.priority - b.priority || b.unblocks - a.unblocks || a.lot - b.lot || (a.age < b.age ? -1 : 1),
  );
  return ranked.map(({ bean }) => bean);
}

/** Whether `input`, with or without the prefix, names the bean or one of `ancestors`. */
export function isUnder(
  { id, assignment: { payload } }: Relay,
  input: string,
  ancestors = payload.links?.ancestors ?? [],
): boolean {
  return [id, ...ancestors].some((each) => each === input || each === payload.prefix + input);
}
