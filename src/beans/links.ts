// The rules for a new link. Links that are already in the files are never judged here.
import { BatonError } from "../system/error.ts";
import type { BeanFields } from "./file/fields.ts";
import { candidateIds } from "./file/name.ts";
import { readListing } from "./query/listing.ts";
import { type Bean, lookUpBean, type Store } from "./store.ts";

/** The bean that is being linked. */
export interface LinkSource {
  store: Store;
  id: string;
  /** Of a refusal. `beans` has one for `create` and another for `update`. */
  errorCode: string;
}

type BlockingLinks = Pick<BeanFields, "blocking" | "blocked_by">;

const PARENT_TYPES = new Map<string, readonly string[]>([
  ["milestone", []],
  ["epic", ["milestone"]],
  ["feature", ["milestone", "epic"]],
]);
const TASK_PARENT_TYPES = ["milestone", "epic", "feature"];

/** The full id of a parent that a bean of this type may have. Only that parent and its ancestors are read. */
export function resolveParent(linker: LinkSource, input: string, type: string): string {
  const allowed = PARENT_TYPES.get(type) ?? TASK_PARENT_TYPES;
  if (allowed.length === 0) throw linkError(linker, "a milestone cannot have a parent", "leave out --parent");
  const parent = findTarget(linker, input, "parent");
  const parentType = parent.document.fields.type;
  if (!allowed.includes(parentType)) {
    const message = `a bean of type ${type} cannot have ${parent.id}, of type ${parentType}, as its parent`;
    throw linkError(
      linker,
      message,
      `\`baton list ${allowed.map((each) => `-t ${each}`).join(" ")}\` shows those that fit`,
    );
  }
  const cycle = findPath(parent.id, linker.id, (id) => {
    const above = lookUpBean(linker.store, [id])?.document.fields.parent;
    return above ? [above] : [];
  });
  if (cycle === undefined) return parent.id;
  const message = `that parent would make a cycle: ${[linker.id, ...cycle].join(" → ")}`;
  throw linkError(linker, message, `first run \`baton update ${cycle.at(-2)} --remove-parent\``);
}

export function resolveBlocks(linker: LinkSource, inputs: BlockingLinks): BlockingLinks {
  return {
    blocking: [...new Set(inputs.blocking.map((input) => findTarget(linker, input, "blocked bean").id))],
    blocked_by: [...new Set(inputs.blocked_by.map((input) => findTarget(linker, input, "blocker").id))],
  };
}

/**
 * Refuses an `added` link that closes a cycle, once the bean's links are `all`. A link is stored on either of its
 * ends, so a cycle can mix both keys, and the search has to read the whole store.
 */
export function checkNoBlockingCycle(linker: LinkSource, added: BlockingLinks, all: BlockingLinks): void {
  if (added.blocking.length + added.blocked_by.length === 0) return;
  const others = readListing(linker.store).beans.filter(({ id }) => id !== linker.id);
  const edges = [
    ...others.flatMap(({ id, document }) => blockingEdges(id, document.fields)),
    ...blockingEdges(linker.id, all),
  ];
  const byBlocker = Map.groupBy(edges, (edge) => edge.blocker);
  for (const { blocker, blocked } of blockingEdges(linker.id, added)) {
    const cycle = findPath(blocked, blocker, (id) => byBlocker.get(id)?.map((edge) => edge.blocked) ?? []);
    if (cycle === undefined) continue;
    const hint = "drop one of those links, with `baton update ID --remove-blocking ID` or `--remove-blocked-by ID`";
    throw linkError(linker, `that link would make a cycle: ${[blocker, ...cycle].join(" blocks ")}`, hint);
  }
}

export function blockingEdges(id: string, links: BlockingLinks): { blocker: string; blocked: string }[] {
  return [
    ...links.blocking.map((blocked) => ({ blocker: id, blocked })),
    ...links.blocked_by.map((blocker) => ({ blocker, blocked: id })),
  ];
}

function findTarget(linker: LinkSource, input: string, role: string): Bean {
  const target = lookUpBean(linker.store, candidateIds(input, linker.store.prefix));
  if (target === undefined) throw linkError(linker, `${role} "${input}" was not found`, "`baton list` shows the ids");
  if (target.id === linker.id) throw linkError(linker, `${linker.id} cannot be linked to itself`, "name another bean");
  return target;
}

/** A shortest path, with both its ends. */
function findPath(from: string, to: string, next: (id: string) => readonly string[]): string[] | undefined {
  const cameFrom = new Map<string, string | undefined>([[from, undefined]]);
  for (const id of cameFrom.keys()) {
    if (id === to) {
      const path: string[] = [];
      for (let step: string | undefined = to; step !== undefined; step = cameFrom.get(step)) path.push(step);
      return path.reverse();
    }
    for (const neighbour of next(id)) if (!cameFrom.has(neighbour)) cameFrom.set(neighbour, id);
  }
  return undefined;
}

function linkError({ errorCode: code }: LinkSource, message: string, hint: string): BatonError {
  return new BatonError(code, message, { hint });
}
