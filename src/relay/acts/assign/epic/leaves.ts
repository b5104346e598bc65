// Which beans `assign --each` takes under an epic, and what they wait for.
import { isClosed } from "#beans";
import { stop } from "#system";
import { ancestorsOf, type BeanGraph, findBlockers } from "../links.ts";

export interface EpicLeaves {
  /** Open, no draft, and never assigned. */
  fresh: string[];
  drafts: string[];
  /** Those that have been assigned, however that ended. */
  assigned: string[];
}

/** Nothing is taken from under a bean that is scrapped, or that was itself assigned. */
export function findLeaves({ nodes, children, assignments }: BeanGraph, epic: string): EpicLeaves {
  const leaves: EpicLeaves = { fresh: [], drafts: [], assigned: [] };
  const under = new Set(children.get(epic));
  for (const id of under) {
    const status = nodes.get(id)?.status ?? "";
    if (id === epic || status === "scrapped") continue;
    if (assignments.has(id)) leaves.assigned.push(id);
    else if (status === "draft") leaves.drafts.push(id);
    else if (!isClosed(status) && !children.has(id)) leaves.fresh.push(id);
    if (!assignments.has(id)) for (const child of children.get(id) ?? []) under.add(child);
  }
  return leaves;
}

/** The beans from a bean's parent up to the epic, with the epics above it that earlier runs recorded. */
export function parentsOf(graph: BeanGraph, id: string, epic: string): string[] {
  const ancestors = ancestorsOf(graph, id);
  return ancestors.slice(0, ancestors.findLastIndex((each) => each === epic || graph.parents.has(each)) + 1);
}

/** Stops if one of `fresh` would wait for ever. An assigned bean waits for what its assignment recorded. */
export async function requireNoCycle(graph: BeanGraph, fresh: readonly string[]): Promise<void> {
  const waits = new Map<string, Set<string>>();
  const waiters = new Map<string, string[]>();
  const reached = new Set(fresh);
  for (const id of reached) {
    const blockers = await blockersOf(graph, id);
    waits.set(id, new Set(blockers));
    for (const blocker of blockers) {
      reached.add(blocker);
      waiters.getOrInsert(blocker, []).push(id);
    }
  }
  const free = new Set([...reached].filter((id) => waits.get(id)?.size === 0));
  for (const id of free)
    for (const waiter of waiters.get(id) ?? [])
      if (waits.get(waiter)?.delete(id) && waits.get(waiter)?.size === 0) free.add(waiter);
  const path = new Set<string>();
  let id = fresh.find((each) => !free.has(each));
  for (; id !== undefined && !path.has(id); id = waits.get(id)?.values().next().value) path.add(id);
  if (id === undefined) return;
  const cycle = [...[...path].slice([...path].indexOf(id)), id];
  throw stop("BLOCKING_CYCLE", `these beans would wait for each other: ${cycle.join(" waits for ")}`, {
    details: ["A bean also waits for its ancestors' blockers, and for the children of a blocker."],
    hint: "drop one link, with `baton update ID --remove-blocked-by ID` or `--remove-blocking ID`; nothing was published",
    facts: { cycle },
  });
}

async function blockersOf(graph: BeanGraph, id: string): Promise<string[]> {
  const [node, relay] = [graph.nodes.get(id), await graph.relayOf(id)];
  if (relay) return relay.state === "assigned" ? (relay.assignment.payload.links?.blockers ?? []) : [];
  return node ? findBlockers(graph, { id, node, isInEpic: true }) : [];
}
