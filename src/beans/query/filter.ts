import type { BeanFields } from "../file/fields.ts";
import { statusOf } from "../standing.ts";
import type { Bean, StoreContents } from "../store.ts";
import { blockedIds } from "./readiness.ts";
import { type BeanPredicate, compileSearch } from "./search.ts";

/** A bean matches if it has a value in `anyOf` (or that list is empty), and no value in `noneOf`. */
export interface ValueFilter {
  anyOf: readonly string[];
  noneOf: readonly string[];
}

/** A bean must match every condition that is set. */
export interface BeanFilter {
  status?: ValueFilter;
  type?: ValueFilter;
  priority?: ValueFilter;
  tags?: ValueFilter;
  /** The bean's parent must be one of these full ids. */
  parent?: readonly string[];
  hasParent?: boolean;
  noParent?: boolean;
  hasBlocking?: boolean;
  noBlocking?: boolean;
  blocked?: boolean;

  search?: string;
}

export function filterBeans(contents: StoreContents, filter: BeanFilter): Bean[] {
  const blocked = filter.blocked ? blockedIds(contents) : undefined;

  const matches = filter.search ? compileSearch(filter.search) : undefined;
  const byValue = (given: ValueFilter | undefined, read: (fields: BeanFields, bean: Bean) => readonly string[]) =>
    given &&
    given.anyOf.length + given.noneOf.length > 0 &&
    ((bean: Bean) => matchesFilter(read(bean.document.fields, bean), given));
  const { parent } = filter;
  // Only the tests that were asked for are run, the cheap ones first.
  const tests: (BeanPredicate | false | undefined)[] = [
    byValue(filter.status, (_fields, bean) =>
      bean.standing
        ? [statusOf(bean), bean.standing.label, ...(bean.standing.relay?.stopped_run ? ["claimed"] : [])]
        : [statusOf(bean)],
    ),
    byValue(filter.type, ({ type }) => [type]),
    byValue(filter.priority, ({ priority }) => [priority]),
    byValue(filter.tags, ({ tags }) => tags),
    parent && (({ document }) => parent.includes(document.fields.parent)),
    filter.hasParent && (({ document }) => document.fields.parent !== ""),
    filter.noParent && (({ document }) => document.fields.parent === ""),
    filter.hasBlocking && (({ document }) => document.fields.blocking.length > 0),
    filter.noBlocking && (({ document }) => document.fields.blocking.length === 0),
    blocked && (({ id }) => blocked.has(id)),

    matches,
  ];
  return tests.reduce((beans, test) => (test ? beans.filter(test) : beans), contents.beans);
}

export function matchesFilter(values: readonly string[], { anyOf, noneOf }: ValueFilter): boolean {
  const wanted = anyOf.length === 0 || values.some((value) => anyOf.includes(value));
  return wanted && !values.some((value) => noneOf.includes(value));
}
