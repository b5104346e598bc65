// The language of `--filter`: words that must all hold, each `key:value` or free text, and negated by a minus.
import { usageError } from "../system/error.ts";
import { parseTime } from "../system/time.ts";

export interface QueryFields<T> {
  keys: Readonly<Record<string, (item: T, value: string) => boolean>>;
  /** For a key that takes only some values. */
  values: Readonly<Record<string, readonly string[]>>;
  text(item: T): string;
}

export function compileFilter<T>(query: string, { keys, values, text }: QueryFields<T>): (item: T) => boolean {
  const tests = [...query.matchAll(/(-?)(?:([a-z]+):)?(?:"([^"]*)"?|(\S+))/g)].map(
    ([, minus, key, quoted, word = ""]) => {
      const value = quoted ?? word;
      const test = key !== undefined && Object.hasOwn(keys, key) ? keys[key] : undefined;
      if (key !== undefined && test === undefined) {
        throw usageError(
          `--filter has no word "${key}:" here`,
          `its words are ${Object.keys(keys)
            .map((each) => `${each}:`)
            .join(" ")}; put other text in quotes`,
        );
      }
      const allowed = key === undefined ? undefined : values[key];
      if (allowed !== undefined && !allowed.includes(value.replaceAll("_", "-")))
        throw usageError(`--filter ${key}:${value} is not known`, `${key}: takes ${allowed.join(", ")}`);
      if ((key === "before" || key === "after") && parseTime(value) === undefined)
        throw usageError(`--filter ${key}:${value} is not a time`, `write ${key}:2026-03-04`);
      return (item: T): boolean =>
        (test
          ? test(item, allowed ? value.replaceAll("_", "-") : value)
          : text(item).toLowerCase().includes(value.toLowerCase())) !==
        (minus === "-");
    },
  );
  return (item) => tests.every((test) => test(item));
}

export function isBefore(at: string, value: string): boolean {
  return Date.parse(at) < (parseTime(value)?.getTime() ?? 0);
}

export function hasIdPrefix(id: string, value: string): boolean {
  return id.startsWith(value.slice(value.lastIndexOf(":") + 1));
}
