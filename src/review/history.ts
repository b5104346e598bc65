// Every review event in one order, and the words that filter events and revisions.
import { expandActor } from "../identity/actor-id.ts";
import { CALLS, type CatalogueEventBody, type FactBody, type ReviewEvent } from "./events.ts";
import { type Review, verdictOf } from "./facts.ts";
import { beginsId, isBefore, type QueryFields } from "./query.ts";

export interface HistoryItem {
  event: ReviewEvent;
  review: Review;
}

const NAMES = {
  "review.capture": "revision-captured",
  "review.observation": "review-observation-recorded",
  "review.assessment": "review-assessment-recorded",
  "review.validation": "validation-check-recorded",
  "review.request": "input-request-opened",
  "review.response": "input-request-responded",
  "review.commit": "revision-commit-associated",
  "review.ref": "revision-ref-associated",
} as const;

/** A ledger needs no setting up, so no event is `review-initialized`; asking for those finds none. */
export const EVENT_TYPES: readonly string[] = [
  ...Object.values(NAMES),
  "revision-commit-withdrawn",
  "revision-ref-withdrawn",
  "review-initialized",
];

export function eventTypeOf({ type, payload }: CatalogueEventBody | FactBody): string {
  return type === "review.withdraw" ? `revision-${payload.axis}-withdrawn` : NAMES[type];
}

export function trackOf({ payload }: ReviewEvent): string | undefined {
  return "track" in payload ? payload.track : undefined;
}

/** By time. Within one second, a revision's capture comes first, and its facts in the order in which they follow each other. */
export function stepsOf(reviews: readonly Review[]): HistoryItem[] {
  return reviews
    .flatMap((review) => {
      const isLanding = (event: ReviewEvent): boolean => trackOf(event) !== undefined;
      const { events } = review.revision;
      return [...events.filter((event) => !isLanding(event)), ...review.facts, ...events.filter(isLanding)].map(
        (event) => ({ event, review }),
      );
    })
    .sort((a, b) => Date.parse(a.event.at) - Date.parse(b.event.at));
}

/** A few words that say what the event is. */
export function gistOf({ type, payload }: ReviewEvent): string {
  switch (type) {
    case "review.capture":
      return payload.summary ?? `${payload.diffstat.fileCount} changed`;
    case "review.observation":
    case "review.request":
      return payload.title;
    case "review.validation":
      return `${payload.name} ${payload.status}`;
    case "review.response":
      return payload.outcome;
    case "review.assessment":
      return payload.call;
    case "review.commit":
      return payload.commit;
    case "review.ref":
      return payload.ref;
    case "review.withdraw":
      return payload.association;
  }
}

export function textOf({ payload }: ReviewEvent): string | undefined {
  return "text" in payload ? payload.text?.text : undefined;
}

export const STEP_WORDS: QueryFields<HistoryItem> = {
  keys: {
    type: ({ event }, value) => eventTypeOf(event).includes(value),
    track: ({ event }, value) => trackOf(event) === value,
    actor: ({ event }, value) => event.actor === expandActor(value) || event.actor === `actor:${value}`,
    revision: ({ review }, value) => beginsId(review.revision.id, value),
    snapshot: ({ review }, value) =>
      review.revision.captures.some(({ payload }) =>
        [payload.snapshot, payload.target.tree].some((id) => beginsId(id, value)),
      ),
    check: ({ event }, value) =>
      event.type === "review.validation" && [event.payload.status, event.payload.name].includes(value),
    assessment: ({ event }, value) => event.type === "review.assessment" && event.payload.call === value,
    is: ({ event, review }, value) =>
      review.requests.some(({ id, status }) => id === event.id && (status === "open") === (value === "open")),
    tag: ({ event }, value) =>
      event.type === "review.observation" &&
      event.payload.tags.some((tag) => tag === value || tag.startsWith(`${value}:`)),
    before: ({ event }, value) => isBefore(event.at, value),
    after: ({ event }, value) => !isBefore(event.at, value),
  },
  values: {
    type: [
      ...EVENT_TYPES,
      "captured",
      "observation",
      "assessment",
      "validation",
      "input-request",
      "associated",
      "withdrawn",
    ],
    assessment: CALLS,
    is: ["open", "answered"],
  },
  text: ({ event }) => `${gistOf(event)} ${textOf(event) ?? ""}`,
};

const STATES: Readonly<Record<string, (review: Review) => boolean>> = {
  open: ({ requests }) => requests.some(({ status }) => status === "open"),
  answered: ({ requests }) => requests.some(({ status }) => status !== "open"),
  unassessed: ({ assessments }) => verdictOf(assessments).status === "unassessed",
  contested: ({ assessments }) => verdictOf(assessments).status === "contested",
  "follow-up": ({ assessments }) =>
    verdictOf(assessments).candidates.some(({ payload }) => payload.call === "accepted-with-follow-up"),
  stale: ({ revision, facts }) => revision.supersededBy.length > 0 && facts.length > 0,
  superseded: ({ revision }) => revision.supersededBy.length > 0,
};

function inAnyStep(key: string): (review: Review, value: string) => boolean {
  return (review, value) => stepsOf([review]).some((step) => STEP_WORDS.keys[key]?.(step, value));
}

const isIn = (review: Review, value: string): boolean => STATES[value]?.(review) ?? false;

export const REVISION_WORDS: QueryFields<Review> = {
  keys: {
    ...Object.fromEntries(["track", "actor", "revision", "snapshot", "tag"].map((key) => [key, inAnyStep(key)])),
    assessment: ({ assessments }, value) =>
      verdictOf(assessments).candidates.some(({ payload }) => payload.call === value),
    is: isIn,
    attention: (review, value) => isIn(review, value === "open-request" ? "open" : value),
    before: ({ revision }, value) => isBefore(revision.capture.at, value),
    after: ({ revision }, value) => !isBefore(revision.capture.at, value),
  },
  values: {
    assessment: CALLS,
    is: Object.keys(STATES),
    attention: ["open-request", "unassessed", "contested", "follow-up", "stale"],
  },
  text: (review) => stepsOf([review]).map(STEP_WORDS.text).join("\n"),
};
