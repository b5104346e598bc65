// Builds a handoff's payload from the user's input and the bean, with secrets and empty fields removed.
import type { Outline } from "#beans";
import { oneLine, type Progress, truncate, usageError, withoutSecrets } from "#system";
import type { Deliverable, GivenPayload, HandoffPayload } from "./events.ts";
import { chooseDeliverable, findAdvice, leadingVerb, makeSlug, requireOneSentence, slugWords } from "./task.ts";

export type HandoffFields = Omit<HandoffPayload, "schema_version" | "seam" | "task" | "state">;

export interface HandoffRequest extends HandoffFields {
  sentence: string;
  deliverable: Deliverable | undefined;
  summary: string | undefined;
  detail: string | undefined;
  slug: string | undefined;
}

export interface ComposedHandoff {
  task: HandoffPayload["task"];
  fields: HandoffFields;
  summary: string | undefined;
  detail: string | undefined;
  slug: string;
}

const LIST_NAMES = ["acceptance_criteria", "do_not_touch", "out_of_scope", "references", "suggested_skills"] as const;

/** `ids` are the store's bean ids, in full and without their prefix. A slug may not contain one. */
export function composeHandoff(
  request: HandoffRequest,
  { progress, ids }: { progress: Progress; ids: readonly string[] },
): ComposedHandoff {
  const clean = (text: string | undefined): string | undefined => cleanText(text, progress);
  const sentence = requireOneSentence(clean(request.sentence) ?? "");
  const deliverable = chooseDeliverable(sentence, request.deliverable);
  const byVerb = leadingVerb(sentence);
  if (byVerb && byVerb.deliverable !== deliverable)
    progress.warn(`"${byVerb.verb}" asks for a ${byVerb.deliverable}, and the deliverable given is a ${deliverable}`);
  if (byVerb === undefined && request.deliverable === undefined)
    progress.say(`The task is read as asking for a ${deliverable}; --deliverable says otherwise.`);
  const summary = clean(request.summary);
  const detail = clean(request.detail);
  const fields = mergeFields([request], progress);
  if (deliverable === "report") {
    for (const advice of findAdvice([sentence, summary ?? "", detail ?? "", ...(fields.acceptance_criteria ?? [])])) {
      progress.warn(`a report delivers a finding, and this recommends or plans: "${truncate(oneLine(advice), 200)}"`);
    }
  }
  const slug = parseSlug(request.slug, { progress, ids }) ?? makeSlug(sentence, ids);
  return { task: { one_sentence: sentence, deliverable }, fields, summary, detail, slug };
}

/** Each field from the first source that has it, in the payload's order. */
export function mergeFields(sources: readonly (HandoffFields | GivenPayload)[], progress: Progress): HandoffFields {
  const lists: HandoffFields = {};
  for (const name of LIST_NAMES) {
    const items = sources
      .map((source) => source[name]?.flatMap((item) => cleanText(item, progress) ?? []) ?? [])
      .find(({ length }) => length > 0);
    if (items !== undefined) lists[name] = [...new Set(items)];
  }
  const verify = cleanText(sources.find((source) => source.how_to_verify?.trim())?.how_to_verify, progress);
  const { acceptance_criteria, ...rest } = lists;
  return { ...(acceptance_criteria && { acceptance_criteria }), ...(verify && { how_to_verify: verify }), ...rest };
}

export function outlineFields({ acceptance, verify, constraints, outOfScope }: Outline): HandoffFields {
  return {
    acceptance_criteria: acceptance,
    how_to_verify: verify,
    do_not_touch: constraints,
    out_of_scope: outOfScope,
  };
}

/** The limits of an earlier handoff always carry over. Its acceptance criteria do only if the task is the same. */
export function inheritedFields(earlier: HandoffPayload | undefined, sentence: string): HandoffFields {
  if (earlier === undefined || earlier.task.one_sentence === sentence) return earlier ?? {};
  return { do_not_touch: earlier.do_not_touch, out_of_scope: earlier.out_of_scope, references: earlier.references };
}

function cleanText(text: string | undefined, progress: Progress): string | undefined {
  return text === undefined ? undefined : withoutSecrets(text, progress, { personal: true }).trim() || undefined;
}

function parseSlug(
  input: string | undefined,
  { progress, ids }: { progress: Progress; ids: readonly string[] },
): string | undefined {
  const cleaned = cleanText(input, progress);
  if (cleaned === undefined) return undefined;
  // A slug that held a secret is dropped, and one is made from the sentence.
  if (cleaned.includes("[redacted]")) return undefined;
  const words = slugWords(cleaned, ids);
  const given = cleaned.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const hasId = given.some((word) => !words.includes([...word].slice(0, 16).join("")) && !/^\d{1,4}$/.test(word));
  if (given.length >= 2 && given.length <= 4 && !hasId && !/[/\\]/.test(cleaned))
    return given.map((word) => [...word].slice(0, 16).join("")).join("-");
  throw usageError(
    `--slug "${cleaned}" is not two to four words with no id among them`,
    "write one such as cache-digest-differs, or leave it out",
  );
}
