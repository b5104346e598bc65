// The links between beans, from both ends.
import type { BeanRow } from "../../model.ts";

export interface BeanFamily {
  /** Undefined for an id that the store lacks. */
  find(id: string): BeanRow | undefined;
  children(id: string): readonly string[];
  blockers(id: string): readonly string[];
  blocks(id: string): readonly string[];
}

/** Each table is made when it is first needed, since most of them are needed only by an open card. */
export function familyOf(beans: readonly BeanRow[]): BeanFamily {
  const byId = once(() => {
    const table = new Map<string, BeanRow>();
    for (const bean of beans) table.set(bean.id, bean);
    return table;
  });
  const children = once(() => Map.groupBy(beans, ({ parent }) => parent));
  const edges = once(() =>
    beans.flatMap(({ id, blockedBy = [], blocking = [] }) => [
      ...blockedBy.map((from) => ({ from, to: id })),
      ...blocking.map((to) => ({ from: id, to })),
    ]),
  );
  const incoming = once(() => Map.groupBy(edges(), ({ to }) => to));
  const outgoing = once(() => Map.groupBy(edges(), ({ from }) => from));
  return {
    find: (id) => byId().get(id),
    children: (id) => [
      ...new Set(
        children()
          .get(id)
          ?.map((child) => child.id),
      ),
    ],
    blockers: (id) => [
      ...new Set(
        incoming()
          .get(id)
          ?.map(({ from }) => from),
      ),
    ],
    blocks: (id) => [
      ...new Set(
        outgoing()
          .get(id)
          ?.map(({ to }) => to),
      ),
    ],
  };
}

function once<T>(make: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= make();
    return value;
  };
}

/** A store that was edited by hand may have a cycle of parents. */
export function descendants(family: BeanFamily, root: string): BeanRow[] {
  const found = new Set([root]);
  for (const id of found) for (const child of family.children(id)) found.add(child);
  return [...found].slice(1).flatMap((id) => family.find(id) ?? []);
}

/** It counts the work itself: the beans under `root` that have no children, and are not scrapped. */
export function progressOf(family: BeanFamily, root: string): { done: number; total: number } {
  const leaves = descendants(family, root).filter(
    ({ id, stage }) => family.children(id).length === 0 && stage !== "scrapped",
  );
  return { done: leaves.filter(({ stage }) => stage === "done").length, total: leaves.length };
}

/** Whether it is ready or blocked, and otherwise its status. */
export function standingOf({ stage, status }: BeanRow): string {
  return stage === "ready" || stage === "blocked" ? stage : status;
}
