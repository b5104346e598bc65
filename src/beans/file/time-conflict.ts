// Every edit rewrites `updated_at`, so two edits to different parts of one bean conflict on that line.

import { parseTime, unlessOwnError } from "#system";
import type { Conflict } from "./conflict.ts";
import { type FrontMatter, splitFrontMatter } from "./front-matter.ts";

const KEY = "updated_at";

/** Gives the text that both sides of a merge began from, with LF line ends, if it is known. */
export type BaseReader = () => string | undefined;

/**
 * The merged text with the later time, or undefined if anything else conflicts. Git draws the lines next to
 * `updated_at` into its conflict, and only the base tells which side changed those.
 */
export function settleTimeConflict({ ours, theirs, hunks }: Conflict, readBase?: BaseReader): string | undefined {
  if (!hunks.every((lines) => lines.some((line) => line.startsWith(`${KEY}:`)))) return undefined;
  const [first, second] = [parse(ours), parse(theirs)];
  if (!first || !second || first.opening !== second.opening || first.body !== second.body) return undefined;
  const [ourTime, theirTime] = [first, second].map(({ data }) => parseTime(String(data[KEY])));
  if (!ourTime || !theirTime) return undefined;
  const [ourKeys, theirKeys] = [linesByKey(first), linesByKey(second)];
  const merged = new Map(ourKeys).set(KEY, (theirTime > ourTime ? theirKeys : ourKeys).get(KEY) ?? "");
  const keys = interleave([...ourKeys.keys()], [...theirKeys.keys()]);
  const differing = keys.filter((key) => key !== KEY && ourKeys.get(key) !== theirKeys.get(key));
  const base = differing.length > 0 ? parse(readBase?.() ?? "") : undefined;
  const baseKeys = base && linesByKey(base);
  for (const key of differing) {
    if (baseKeys === undefined) return undefined;
    if (baseKeys.get(key) === ourKeys.get(key)) merged.set(key, theirKeys.get(key) ?? "");
    else if (baseKeys.get(key) !== theirKeys.get(key)) return undefined;
  }
  const text = first.opening + keys.map((key) => merged.get(key)).join("") + first.closing + first.body;
  return parse(text) && text;
}

/** Our keys, with each one that only they have placed after the key that it follows on their side. */
function interleave(ours: readonly string[], theirs: readonly string[]): string[] {
  const keys = [...ours];
  for (const [index, key] of theirs.entries())
    if (!keys.includes(key)) keys.splice(keys.indexOf(theirs[index - 1] ?? "") + 1, 0, key);
  return keys;
}

function parse(text: string): FrontMatter | undefined {
  return unlessOwnError(() => splitFrontMatter(text, ""));
}

/** Each top-level key's line, with the lines below it. Comments above the first key are under the empty key. */
function linesByKey({ yaml }: FrontMatter): Map<string, string> {
  const entries = new Map<string, string>();
  let key = "";
  for (const line of yaml.split(/(?<=\n)/)) {
    key = /^([^\s#:-][^:]*):/.exec(line)?.[1] ?? key;
    entries.set(key, (entries.get(key) ?? "") + line);
  }
  return entries;
}
