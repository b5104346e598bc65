// The links between beans, from both ends.
import type { BeanRow } from "../../model.ts";

export interface BeanFamily {
  /** Undefined for an id that the store lacks. */
  find(id: string): BeanRow | undefined;
  children(id: string): readonly string[];
  blockers(id: string): readonly string[];
  blocks(id: string): readonly string[];
}

export function familyOf(beans: readonly BeanRow[]): BeanFamily {
  const byId = new Map<string, BeanRow>();
  const [children, blockers, blocks] = [linkTable(), linkTable(), linkTable()];
  function block(blocker: string, blocked: string): void {
    blockers.add(blocked, blocker);
    blocks.add(blocker, blocked);
  }
  for (const bean of beans) {
    byId.set(bean.id, bean);
    if (bean.parent) children.add(bean.parent, bean.id);
    for (const blocker of bean.blockedBy ?? []) block(blocker, bean.id);
    for (const blocked of bean.blocking ?? []) block(bean.id, blocked);
  }
  return { find: (id) => byId.get(id), children: children.of, blockers: blockers.of, blocks: blocks.of };
}

function linkTable(): { add(from: string, to: string): void; of(from: string): string[] } {
  const links = new Map<string, Set<string>>();
  return {
    add: (from, to) => void links.set(from, (links.get(from) ?? new Set<string>()).add(to)),
    of: (from) => [...(links.get(from) ?? [])],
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
