// How much of an attempt is new.
import { type DiffRange, filePatches, type GitPlace } from "#git";
import type { RunEventOf } from "../events.ts";

export interface ChangedLines {
  /** Each added or removed line with its file. A change with no lines, such as a binary file's, counts as one. */
  lines: string[];
  paths: string[];
}

export async function changedLines(place: GitPlace, ends: DiffRange): Promise<ChangedLines> {
  const files = await filePatches(place, ends);
  return {
    lines: files.flatMap(({ path, raw, patch }) => {
      const hunks = patch.indexOf("\n@@ ");
      const lines = hunks === -1 ? [raw] : (patch.slice(hunks).match(/(?<=\n)[-+][^\n]*/g) ?? []);
      return lines.map((line) => `${path}\0${line}`);
    }),
    paths: [...new Set(files.flatMap(({ path, oldPath }) => [oldPath, path]))],
  };
}

/** The percentage of `lines` that `previous` lacks. If it lacks none: `same`, or `narrower` if some were dropped. */
export function measureNovelty(
  lines: readonly string[],
  previous: readonly string[],
): RunEventOf<"attempt">["payload"]["novelty"] {
  const unmatched = new Map<string, number>();
  for (const line of previous) unmatched.set(line, (unmatched.get(line) ?? 0) + 1);
  let fresh = 0;
  for (const line of lines) {
    const count = unmatched.get(line) ?? 0;
    if (count === 0) fresh++;
    else unmatched.set(line, count - 1);
  }
  if (fresh === 0) return lines.length < previous.length ? "narrower" : "same";
  // Clamp to 1-99, so that a partial change never rounds to 0% or 100%.
  return fresh === lines.length ? 100 : Math.min(99, Math.max(1, Math.round((100 * fresh) / lines.length)));
}
