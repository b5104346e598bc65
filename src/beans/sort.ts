import { PRIORITIES, STATUSES, TYPES } from "./fields.ts";
import type { Bean } from "./store.ts";
import { timesOf } from "./times.ts";

export type SortKey = readonly (string | number)[];

const KEYS = new Map<string, (bean: Bean) => SortKey>([
  ["created", (bean) => newestFirst(timesOf(bean).created)],
  ["updated", (bean) => newestFirst(timesOf(bean).updated)],
  ["status", ({ document }) => [rank(STATUSES, document.fields.status, STATUSES.indexOf("in-progress"))]],
  ["priority", ({ document }) => [rank(PRIORITIES, document.fields.priority, PRIORITIES.indexOf("normal"))]],
  ["id", () => []],
]);

export const SORT_NAMES: readonly string[] = [...KEYS.keys()];

/** Any name but those of `SORT_NAMES` gives the default order. Ties go by id. */
export function sortBeans(beans: readonly Bean[], name = ""): Bean[] {
  return sortBy(beans, KEYS.get(name) ?? defaultKey);
}

export function sortBy(beans: readonly Bean[], keyOf: (bean: Bean) => SortKey): Bean[] {
  return beans
    .map((bean) => ({ bean, key: [...keyOf(bean), bean.id, bean.path] }))
    .sort((a, b) => compareKeys(a.key, b.key))
    .map(({ bean }) => bean);
}

function defaultKey({ document: { fields } }: Bean): SortKey {
  return [
    rank(STATUSES, fields.status),
    fields.order === "" ? 1 : 0,
    fields.order,
    rank(PRIORITIES, fields.priority),
    rank(TYPES, fields.type),
    fields.title.toLowerCase(),
  ];
}

function newestFirst(time: string | undefined): SortKey {
  return [time === undefined ? Number.POSITIVE_INFINITY : -Date.parse(time)];
}

export function rank(order: readonly string[], value: string, unknown = order.length): number {
  return order.includes(value) ? order.indexOf(value) : unknown;
}

function compareKeys(a: SortKey, b: SortKey): number {
  for (const [index, left] of a.entries()) {
    const right = b[index] ?? left;
    if (left !== right) return left < right ? -1 : 1;
  }
  return 0;
}
