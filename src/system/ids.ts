import { BatonError, type ErrorParts } from "./error.ts";

export interface IdLookupOptions<T> {
  /** What the candidates are, such as "event". */
  noun: string;
  /** Where to find the right id, if no candidate matches. */
  hint: string;
  /** What an ambiguity error shows of the candidates that match. By default, their ids. */
  describe?(matches: T[]): Pick<ErrorParts, "details" | "facts">;
  /** One code for both errors, in place of `NOT_FOUND` and `AMBIGUOUS_ID`. */
  code?: "NOT_FOUND" | "USAGE";
}

/** The one candidate whose hexadecimal id begins with `prefix`. */
export function findByPrefix<T extends { id: string }>(
  candidates: readonly T[],
  prefix: string,
  { noun, hint, describe, code }: IdLookupOptions<T>,
): T {
  const matches = candidates.filter(({ id }) => id.startsWith(prefix.toLowerCase()));
  const [match] = matches;
  const kind = code === "USAGE" ? "usage" : "error";
  if (match === undefined) throw new BatonError(code ?? "NOT_FOUND", `there is no ${noun} ${prefix}`, { kind, hint });
  if (matches.length === 1) return match;
  throw new BatonError(code ?? "AMBIGUOUS_ID", `${matches.length} ${noun}s begin with ${prefix}`, {
    kind,
    hint: "give more of the id",
    ...(describe?.(matches) ?? { details: matches.map(({ id }) => id) }),
  });
}
