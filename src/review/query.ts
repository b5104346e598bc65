// The language of `--filter`: words that must all hold, each `key:value` or free text, and negated by a minus.
import { parseTime, usageError } from "#system";

export interface QueryFields<T> {
  keys: Readonly<Record<string, (item: T, value: string) => boolean>>;
  /** The allowed values, for the keys that have a fixed set. */
  values: Readonly<Record<string, readonly string[]>>;
  text(item: T): string;
}

export function compileFilter<T>(query: string, fields: QueryFields<T>): (item: T) => boolean {
  const words = [...query.matchAll(/(-?)(?:([a-z]+):)?(?:"([^"]*)"?|(\S+))/g)];
  const tests = words.map(([, minus, key, quoted, bare = ""]) => ({
    test: compileWord(fields, key, quoted ?? bare),
    wanted: minus === "",
  }));
  return (item) => tests.every(({ test, wanted }) => test(item) === wanted);
}

function compileWord<T>(
  { keys, values, text }: QueryFields<T>,
  key: string | undefined,
  value: string,
): (item: T) => boolean {
  if (key === undefined) return (item) => text(item).toLowerCase().includes(value.toLowerCase());
  const test = Object.hasOwn(keys, key) ? keys[key] : undefined;
  if (test === undefined) {
    const known = Object.keys(keys).join(": ");
    throw usageError(`--filter has no word "${key}:" here`, `its words are ${known}:; put other text in quotes`);
  }
  const allowed = values[key];
  const wanted = allowed ? value.replaceAll("_", "-") : value;
  if (allowed && !allowed.includes(wanted))
    throw usageError(`--filter ${key}:${value} is not known`, `${key}: takes ${allowed.join(", ")}`);
  if ((key === "before" || key === "after") && parseTime(value) === undefined)
    throw usageError(`--filter ${key}:${value} is not a time`, `write ${key}:2026-03-04`);
  return (item) => test(item, wanted);
}

export function isBefore(at: string, value: string): boolean {
  return Date.parse(at) < (parseTime(value)?.getTime() ?? 0);
}

export function hasIdPrefix(id: string, value: string): boolean {
  return id.startsWith(value.slice(value.lastIndexOf(":") + 1));
}
