import type { BeanFields } from "../file/fields.ts";
import type { Bean, StoreContents } from "../store.ts";
import { blockedIds, readyBeans } from "./readiness.ts";
import { compileSearch } from "./search.ts";

/** A bean passes with any value of `anyOf`, if there are some, and no value of `noneOf`. */
export interface ValueFilter {
  anyOf: readonly string[];
  noneOf: readonly string[];
}

type BeanPredicate = (bean: Bean) => boolean;

/** Every part that is given must hold. */
export interface BeanFilter {
  status?: ValueFilter;
  type?: ValueFilter;
  priority?: ValueFilter;
  tags?: ValueFilter;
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

export function filterBeans(contents: StoreContents, filter: BeanFilter): Bean[] {
  const blocked = filter.blocked ? blockedIds(contents) : undefined;
  const ready = filter.ready ? readyBeans(contents) : undefined;
  const matches = filter.search ? compileSearch(filter.search) : undefined;
  const choice = (
    given: ValueFilter | undefined,
    read: (fields: BeanFields) => readonly string[],
  ): BeanPredicate | undefined =>
    given && given.anyOf.length + given.noneOf.length > 0
      ? ({ document }) => matchesFilter(read(document.fields), given)
      : undefined;
  const { parent } = filter;
  // Only the tests that were asked for are run, the cheap ones first.
  const tests: (BeanPredicate | false | undefined)[] = [
    choice(filter.status, ({ status }) => [status]),
    choice(filter.type, ({ type }) => [type]),
    choice(filter.priority, ({ priority }) => [priority]),
    choice(filter.tags, ({ tags }) => tags),
    parent && (({ document }) => parent.includes(document.fields.parent)),
    filter.hasParent && (({ document }) => document.fields.parent !== ""),
    filter.noParent && (({ document }) => document.fields.parent === ""),
    filter.hasBlocking && (({ document }) => document.fields.blocking.length > 0),
    filter.noBlocking && (({ document }) => document.fields.blocking.length === 0),
    blocked && (({ id }) => blocked.has(id)),
    ready && ((bean) => ready.has(bean)),
    matches,
  ];
  return tests.reduce((beans, test) => (test ? beans.filter(test) : beans), contents.beans);
}

export function matchesFilter(values: readonly string[], choice: ValueFilter | undefined): boolean {
  if (choice === undefined) return true;
  const wanted = choice.anyOf.length === 0 || values.some((value) => choice.anyOf.includes(value));
  return wanted && !values.some((value) => choice.noneOf.includes(value));
}
