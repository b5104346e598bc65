import { blockedIds, readyBeans } from "./readiness.ts";
import { searchFor } from "./search.ts";
import type { Bean, StoreContents } from "./store.ts";

/** A bean passes with any value of `anyOf`, if there are some, and no value of `noneOf`. */
export interface Choice {
  anyOf: readonly string[];
  noneOf: readonly string[];
}

/** Every part that is given must hold. */
export interface Filter {
  status?: Choice;
  type?: Choice;
  priority?: Choice;
  tags?: Choice;
  /** Full ids, of which the parent is one. */
  parent?: readonly string[] | undefined;
  hasParent?: boolean;
  noParent?: boolean;
  hasBlocking?: boolean;
  noBlocking?: boolean;
  blocked?: boolean;
  ready?: boolean;
  search?: string | undefined;
}

export function filterBeans(contents: StoreContents, filter: Filter): Bean[] {
  const blocked = filter.blocked ? blockedIds(contents) : undefined;
  const ready = filter.ready ? readyBeans(contents) : undefined;
  const matches = filter.search ? searchFor(filter.search) : undefined;
  return contents.beans.filter((bean) => {
    const { status, type, priority, tags, parent, blocking } = bean.document.fields;
    return (
      passes([status], filter.status) &&
      passes([type], filter.type) &&
      passes([priority], filter.priority) &&
      passes(tags, filter.tags) &&
      (filter.parent?.includes(parent) ?? true) &&
      !(parent === "" ? filter.hasParent : filter.noParent) &&
      !(blocking.length === 0 ? filter.hasBlocking : filter.noBlocking) &&
      (blocked?.has(bean.id) ?? true) &&
      (ready?.has(bean) ?? true) &&
      (matches?.(bean) ?? true)
    );
  });
}

export function passes(values: readonly string[], choice: Choice | undefined): boolean {
  if (choice === undefined) return true;
  const wanted = choice.anyOf.length === 0 || values.some((value) => choice.anyOf.includes(value));
  return wanted && !values.some((value) => choice.noneOf.includes(value));
}
