import { isClosed } from "./fields.ts";
import { edgesOf } from "./links.ts";
import type { Bean, StoreContents } from "./store.ts";

/** The ids of beans that have an open blocker, and of their descendants. */
export function blockedIds({ beans, unreadable }: StoreContents): Set<string> {
  // A blocker that cannot be read is not known to be closed. One that does not exist blocks nothing.
  const open = new Set([...unreadable, ...beans.filter((bean) => !isClosed(statusOf(bean)))].map(({ id }) => id));
  const edges = beans.flatMap(({ id, document }) => edgesOf(id, document.fields));
  const known = new Set(beans.map(({ id }) => id));
  const blocked = edges.filter((edge) => open.has(edge.blocker) && known.has(edge.blocked));
  return withDescendants(
    beans,
    blocked.map((edge) => edge.blocked),
  );
}

/** Beans that someone could start now. */
export function readyBeans(contents: StoreContents): Set<Bean> {
  const { beans } = contents;
  const blocked = blockedIds(contents);
  const closedIds = beans.filter((bean) => isClosed(statusOf(bean))).map(({ id }) => id);
  const closed = withDescendants(beans, closedIds);
  return new Set(
    beans.filter((bean) => {
      const waiting = statusOf(bean) !== "in-progress" && statusOf(bean) !== "draft";
      return waiting && !closed.has(bean.id) && !blocked.has(bean.id) && bean.document.conflictLine === undefined;
    }),
  );
}

function withDescendants(beans: readonly Bean[], ids: readonly string[]): Set<string> {
  const children = Map.groupBy(beans, ({ document }) => document.fields.parent);
  const found = new Set(ids);
  for (const id of found) for (const child of children.get(id) ?? []) found.add(child.id);
  return found;
}

function statusOf(bean: Bean): string {
  return bean.document.fields.status;
}
