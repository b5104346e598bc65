import { canonicalJson } from "#ledger";
import { findByPrefix, sha256, usageError } from "#system";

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

/** For each type of feedback: the prefix of its ids, and the JSON keys of its id and its long text. */
export const FEEDBACK_NAMES = {
  "review.observation": { idKind: "obs", idKey: "observationId", textKey: "body" },
  "review.validation": { idKind: "validation", idKey: "validationCheckId", textKey: "summary" },
  "review.request": { idKind: "input-request", idKey: "inputRequestId", textKey: "body" },
  "review.response": { idKind: "input-request-response", idKey: "inputRequestResponseId", textKey: "reason" },
  "review.assessment": { idKind: "assess", idKey: "assessmentId", textKey: "summary" },
} as const;

/** The id as commands print it. Events store only the hex digits. */
export function fullId(kind: IdKind, hex: string): string {
  return `${kind}:sha256:${hex}`;
}

export function briefId(kind: IdKind, hex: string): string {
  return `${kind}:${hex.slice(0, 12)}`;
}

export function contentId(content: object): string {
  return sha256(canonicalJson(content));
}

/** The one candidate that the user named, by a whole id or by four or more of its hex digits. */
export function findReviewId<T extends { id: string }>(
  kind: IdKind,
  input: string,
  { candidates, hint }: { candidates: readonly T[]; hint: string },
): T {
  const [, named = kind, digits] =
    /^(?:([a-z-]+):)??(?:sha256:)?([0-9a-f]{4,64})$/.exec(input.trim().toLowerCase()) ?? [];
  if (digits === undefined || named !== kind) {
    const noun = `${/^[aeiou]/.test(NOUNS[kind]) ? "an" : "a"} ${NOUNS[kind]}`;
    const orBean = kind === "rev" ? ", or the id of a bean that has a revision in this clone" : "";
    const hint = `give ${kind}:sha256:…, or 4 or more of its hex digits${orBean}`;
    throw usageError(`"${input}" is not the id of ${noun}`, hint);
  }
  return findByPrefix(candidates, digits, {
    noun: NOUNS[kind],
    hint,
    describe(matches) {
      const ids = matches.map(({ id }) => fullId(kind, id));
      return { details: ids, facts: { candidates: ids } };
    },
  });
}
