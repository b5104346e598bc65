import { canonicalJson } from "../ledger/event.ts";
import { BatonError, usageError } from "../system/error.ts";
import { sha256 } from "../system/token.ts";

const NOUNS = {
  rev: "revision",
  obs: "observation",
  validation: "validation check",
  "input-request": "input request",
  "input-request-response": "response",
  assess: "assessment",
  "assoc-commit": "commit association",
  "assoc-ref": "ref association",
} as const;

export type IdKind = keyof typeof NOUNS;

/** Inside, an id is its hex alone. */
export function fullId(kind: IdKind, hex: string): string {
  return `${kind}:sha256:${hex}`;
}

export function briefId(kind: IdKind, hex: string): string {
  return `${kind}:${hex.slice(0, 12)}`;
}

export function contentId(content: object): string {
  return sha256(canonicalJson(content));
}

/** The one candidate that `written` names: a whole id, or four or more of its hex digits. */
export function findReviewId<T extends { id: string }>(
  kind: IdKind,
  written: string,
  among: { candidates: readonly T[]; hint: string },
): T {
  const [, named = kind, digits] =
    /^(?:([a-z-]+):)??(?:sha256:)?([0-9a-f]{4,64})$/.exec(written.trim().toLowerCase()) ?? [];
  if (digits === undefined || named !== kind) {
    throw usageError(
      `"${written}" is not the id of ${/^[aeiou]/.test(NOUNS[kind]) ? "an" : "a"} ${NOUNS[kind]}`,
      `give ${kind}:sha256:…, or 4 or more of its hex digits`,
    );
  }
  const found = among.candidates.filter(({ id }) => id.startsWith(digits));
  const [only, another] = found;
  if (only !== undefined && another === undefined) return only;
  if (only === undefined)
    throw new BatonError("NOT_FOUND", `there is no ${NOUNS[kind]} ${written}`, { hint: among.hint });
  const candidates = found.map(({ id }) => fullId(kind, id));
  throw new BatonError("AMBIGUOUS_ID", `${found.length} ids begin with ${digits}`, {
    details: candidates,
    hint: "give more of the id",
    facts: { candidates },
  });
}
