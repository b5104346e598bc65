import { isClosed } from "../file/fields.ts";
import { statusOf } from "../standing.ts";
import type { Bean, StoreContents } from "../store.ts";

/** The ids of beans that have an open blocker, and of their descendants. */
export function blockedIds(contents: StoreContents): Set<string> {
  return withDescendants(contents.beans, directlyBlocked(contents));
}

/** Beans that someone could start now. */
export function readyBeans(contents: StoreContents): Set<Bean> {
  const { beans } = contents;
  const closed = beans.filter((bean) => isClosed(statusOf(bean))).map(({ id }) => id);
  const unavailable = withDescendants(beans, closed.concat(directlyBlocked(contents)));
  return new Set(
    beans.filter((bean) => {
      const status = statusOf(bean);
      const isStartable = status !== "in-progress" && status !== "draft" && !bean.standing?.isTaken;
      return isStartable && !unavailable.has(bean.id) && bean.document.conflictLine === undefined;
    }),
  );
}

/** The ids of beans that have an open blocker of their own. */
export function directlyBlocked({ beans, unreadable }: StoreContents): string[] {
  // An unreadable blocker counts as open. A blocker that does not exist blocks nothing.
  const open = new Set(unreadable.map(({ id }) => id));
  for (const bean of beans) if (!isClosed(statusOf(bean))) open.add(bean.id);
  const blocked: string[] = [];
  const blockingTargets = new Set<string>();
  for (const { id, document, standing } of beans) {
    const { blocking, blocked_by } = document.fields;
    if (standing?.isWaiting || (blocked_by.length > 0 && blocked_by.some((blocker) => open.has(blocker))))
      blocked.push(id);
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
