import { closest, distance } from "fastest-levenshtein";

/** The known name that `typed` most likely stands for, if any is near enough. */
export function closestName(typed: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const completion = typed.length >= 3 ? known.find((name) => name.startsWith(typed)) : undefined;
  const best = closest(typed, [...known]);
  const near = distance(typed, best) <= Math.min(Math.max(2, typed.length / 3), typed.length - 1);
  return completion ?? (near ? best : undefined);
}
