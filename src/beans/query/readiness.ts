import { isClosed } from "../file/fields.ts";
import type { Bean, StoreContents } from "../store.ts";

/** The ids of beans that have an open blocker, and of their descendants. */
export function blockedIds(contents: StoreContents): Set<string> {
  return withDescendants(contents.beans, directlyBlocked(contents));
}

/** Beans that someone could start now. */
export function readyBeans(contents: StoreContents): Set<Bean> {
  const { beans } = contents;
  const closed = beans.filter((bean) => isClosed(bean.document.fields.status)).map(({ id }) => id);
  const unavailable = withDescendants(beans, closed.concat(directlyBlocked(contents)));
  return new Set(
    beans.filter(({ id, document: { fields, conflictLine } }) => {
      const isStartable = fields.status !== "in-progress" && fields.status !== "draft";
      return isStartable && !unavailable.has(id) && conflictLine === undefined;
    }),
  );
}

function directlyBlocked({ beans, unreadable }: StoreContents): string[] {
  // An unreadable blocker counts as open. A blocker that does not exist blocks nothing.
  const open = new Set(unreadable.map(({ id }) => id));
  for (const bean of beans) if (!isClosed(bean.document.fields.status)) open.add(bean.id);
  const blocked: string[] = [];
  const blockingTargets = new Set<string>();
  for (const { id, document } of beans) {
    const { blocking, blocked_by } = document.fields;
    if (blocked_by.length > 0 && blocked_by.some((blocker) => open.has(blocker))) blocked.push(id);
    if (blocking.length > 0 && open.has(id)) for (const target of blocking) blockingTargets.add(target);
  }
  return blockingTargets.size === 0
    ? blocked
    : blocked.concat(beans.filter(({ id }) => blockingTargets.has(id)).map(({ id }) => id));
}

function withDescendants(beans: readonly Bean[], ids: readonly string[]): Set<string> {
  const children = Map.groupBy(beans, ({ document }) => document.fields.parent);
  const found = new Set(ids);
  for (const id of found) {
    const direct = children.get(id);
    if (direct !== undefined) for (const child of direct) found.add(child.id);
  }
  return found;
}
