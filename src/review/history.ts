// Every review event in one order, and the keys that `--filter` takes for events and for revisions.
import { expandActor } from "#identity";
import { CALLS, type FeedbackBody, type ReviewEvent, type RevisionEventBody } from "./events.ts";
import { currentVerdict, type Review } from "./feedback.ts";
import { hasIdPrefix, isBefore, type QueryFields } from "./query.ts";

export interface HistoryItem {
  event: ReviewEvent;
  review: Review;
}

const PUBLIC_TYPES = {
  "review.capture": "revision-captured",
  "review.observation": "review-observation-recorded",
  "review.assessment": "review-assessment-recorded",
  "review.validation": "validation-check-recorded",
  "review.request": "input-request-opened",
  "review.response": "input-request-responded",
  "review.commit": "revision-commit-associated",
  "review.ref": "revision-ref-associated",
} as const;

/** `review-initialized` is accepted for compatibility. Baton never writes one, so it matches nothing. */
export const EVENT_TYPES: readonly string[] = [
  ...Object.values(PUBLIC_TYPES),
  "revision-commit-withdrawn",
  "revision-ref-withdrawn",
  "review-initialized",
];

/** `type:` also takes these, and matches every type that contains the word. */
const TYPE_WORDS = ["captured", "observation", "assessment", "validation", "input-request", "associated", "withdrawn"];

export function publicEventType({ type, payload }: RevisionEventBody | FeedbackBody): string {
  return type === "review.withdraw" ? `revision-${payload.axis}-withdrawn` : PUBLIC_TYPES[type];
}

export function eventTrack({ payload }: ReviewEvent): string | undefined {
  return "track" in payload ? payload.track : undefined;
}

/** By time. Within one second the order is the capture, then the feedback, then the landing. */
export function historyItems(reviews: readonly Review[]): HistoryItem[] {
  return reviews
    .flatMap((review) => {
      const isLanding = (event: ReviewEvent): boolean => eventTrack(event) !== undefined;
      const { events } = review.revision;
      return [...events.filter((event) => !isLanding(event)), ...review.feedback, ...events.filter(isLanding)].map(
        (event) => ({ event, review }),
      );
    })
    .sort((a, b) => Date.parse(a.event.at) - Date.parse(b.event.at));
}

/** A few words for a row of the history. */
export function eventSummary({ type, payload }: ReviewEvent): string {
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

export function eventText({ payload }: ReviewEvent): string | undefined {
  return "text" in payload ? payload.text?.text : undefined;
}

export function isSelfAssessment({ event, review }: HistoryItem): boolean {
  return review.assessments.some(({ id, own }) => id === event.id && own);
}

export const HISTORY_FILTERS: QueryFields<HistoryItem> = {
  keys: {
    type: ({ event }, value) => publicEventType(event).includes(value),
    track: ({ event }, value) => eventTrack(event) === value,
    actor: ({ event }, value) => event.actor === expandActor(value) || event.actor === `actor:${value}`,
    revision: ({ review }, value) => hasIdPrefix(review.revision.id, value),
    snapshot: ({ review }, value) =>
      review.revision.captures.some(({ payload }) =>
        [payload.snapshot, payload.target.tree].some((id) => hasIdPrefix(id, value)),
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
    type: [...EVENT_TYPES, ...TYPE_WORDS],
    assessment: CALLS,
    is: ["open", "answered"],
  },
  text: ({ event }) => `${eventSummary(event)} ${eventText(event) ?? ""}`,
};

const STATES: Readonly<Record<string, (review: Review) => boolean>> = {
  open: ({ requests }) => requests.some(({ status }) => status === "open"),
  answered: ({ requests }) => requests.some(({ status }) => status !== "open"),
  unassessed: ({ assessments }) => currentVerdict(assessments).status === "unassessed",
  contested: ({ assessments }) => currentVerdict(assessments).status === "contested",
  "follow-up": ({ assessments }) =>
    currentVerdict(assessments).candidates.some(({ payload }) => payload.call === "accepted-with-follow-up"),
  stale: ({ revision, feedback }) => revision.supersededBy.length > 0 && feedback.length > 0,
  superseded: ({ revision }) => revision.supersededBy.length > 0,
};

function matchesAnyEvent(key: string): (review: Review, value: string) => boolean {
  return (review, value) => historyItems([review]).some((item) => HISTORY_FILTERS.keys[key]?.(item, value));
}

const hasState = (review: Review, value: string): boolean => STATES[value]?.(review) ?? false;

export const REVISION_FILTERS: QueryFields<Review> = {
  keys: {
    ...Object.fromEntries(["track", "actor", "revision", "snapshot", "tag"].map((key) => [key, matchesAnyEvent(key)])),
    assessment: ({ assessments }, value) =>
      currentVerdict(assessments).candidates.some(({ payload }) => payload.call === value),
    is: hasState,
    attention: (review, value) => hasState(review, value === "open-request" ? "open" : value),
    before: ({ revision }, value) => isBefore(revision.capture.at, value),
    after: ({ revision }, value) => !isBefore(revision.capture.at, value),
  },
  values: {
    assessment: CALLS,
    is: Object.keys(STATES),
    attention: ["open-request", "unassessed", "contested", "follow-up", "stale"],
  },
  text: (review) => historyItems([review]).map(HISTORY_FILTERS.text).join("\n"),
};
