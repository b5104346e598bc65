// The feedback on one revision, and the verdict that it adds up to.
import { type Ledger, loadEvents, shortEventId } from "#ledger";
import { hasCode, keepOwnError } from "#system";
import type { Revision } from "./catalogue.ts";
import { type FeedbackEvent, REVIEW_STREAM, type ReviewEventOf } from "./events.ts";
import { briefId, FEEDBACK_NAMES, findReviewId } from "./ids.ts";

export type Observation = ReviewEventOf<"observation"> & { superseded: boolean; respondedBy: string[] };
export type InputRequest = ReviewEventOf<"request"> & {
  status: "open" | "responded" | "ambiguous";
  responses: ReviewEventOf<"response">[];
  /** The superseded revision that it was asked on, and that its answers go to. */
  inheritedFrom?: string;
  /** The superseded revision that it was asked on, if it has no say in this one. */
  askedOn?: string;
};
export type RequestObstacle = "open" | "disputed" | "rejected" | "self-approved";
/** `own` is true if an author of the revision wrote it. */
export type Assessment = ReviewEventOf<"assessment"> & { replaced: boolean; own: boolean };

export type Feedback = Observation | InputRequest | Assessment | ReviewEventOf<"validation" | "response">;

export interface Review {
  revision: Revision;
  feedback: FeedbackEvent[];
  observations: Observation[];
  validations: ReviewEventOf<"validation">[];
  requests: InputRequest[];
  /** Those of superseded revisions that were not inherited. They hold nothing up, but a reviewer must see the answers. */
  earlierRequests: InputRequest[];
  assessments: Assessment[];
}

export interface ReviewVerdict {
  status: "unassessed" | "resolved" | "contested";
  /** The assessments that count. */
  candidates: Assessment[];
}

export async function loadReview(ledger: Ledger, revision: Revision): Promise<Review> {
  const review = buildReview(revision, await loadEvents(ledger, REVIEW_STREAM, revision.id));
  const unsettledAtCapture = revision.captures.flatMap(({ payload }) => payload.inherits ?? []);
  for (const inheritedFrom of revision.predecessors) {
    for (const request of requestsIn(await loadEvents(ledger, REVIEW_STREAM, inheritedFrom)))
      if (isUnsettled(request) || unsettledAtCapture.includes(request.id))
        review.requests.push({ ...request, inheritedFrom });
      else review.earlierRequests.push({ ...request, askedOn: inheritedFrom });
  }
  return review;
}

export async function loadReviews(ledger: Ledger, revisions: readonly Revision[]): Promise<Review[]> {
  const reviews = [];
  for (const revision of revisions) reviews.push(await loadReview(ledger, revision));
  return reviews;
}

/** Those that the revision supersedes, and any before them back to the last that a reviewer assessed. Nearest first. */
export async function loadEarlierReviews(
  ledger: Ledger,
  catalogue: readonly Revision[],
  { supersedes, predecessors }: Revision,
): Promise<Review[]> {
  const reviews: Review[] = [];
  for (const id of new Set([...supersedes, ...predecessors])) {
    const isAssessed = reviews.some(({ assessments }) => assessments.some(({ own }) => !own));
    if (isAssessed && !supersedes.includes(id)) break;
    const earlier = catalogue.find((each) => each.id === id);
    if (earlier !== undefined) reviews.push(await loadReview(ledger, earlier));
  }
  return reviews;
}

export function buildReview(revision: Revision, feedback: FeedbackEvent[]): Review {
  const observations = feedback.filter((event) => event.type === "review.observation");
  const assessments = feedback.filter((event) => event.type === "review.assessment");
  const superseded = new Set(observations.flatMap(({ payload }) => payload.supersedes));
  const isAuthor = ({ actor }: FeedbackEvent): boolean => revision.authors.includes(actor);
  return {
    revision,
    feedback,
    observations: observations.map((each) => ({
      ...each,
      superseded: superseded.has(each.id),
      respondedBy: observations.flatMap(({ id, payload }) => (payload.responds_to.includes(each.id) ? id : [])),
    })),
    validations: feedback.filter((event) => event.type === "review.validation"),
    requests: requestsIn(feedback),
    earlierRequests: [],
    assessments: assessments.map((each) => ({
      ...each,
      own: isAuthor(each),
      // An author cannot replace a reviewer's assessment.
      replaced: assessments.some(
        (later) => later.payload.replaces.includes(each.id) && (later.actor === each.actor || !isAuthor(later)),
      ),
    })),
  };
}

/** Every question that was asked of the change, in this revision or in one that it has retired. */
export function allRequests({ requests, earlierRequests }: Review): InputRequest[] {
  return [...requests, ...earlierRequests];
}

function requestsIn(feedback: readonly FeedbackEvent[]): InputRequest[] {
  const responses = Map.groupBy(
    feedback.filter((event) => event.type === "review.response"),
    ({ payload }) => payload.request,
  );
  return feedback
    .filter((event) => event.type === "review.request")
    .map((request) => withResponses(request, responses.get(request.id) ?? []));
}

function withResponses(request: ReviewEventOf<"request">, responses: ReviewEventOf<"response">[]): InputRequest {
  const distinct = new Set(responses.map(({ payload }) => `${payload.outcome} ${payload.text?.text ?? ""}`)).size;
  return { ...request, responses, status: distinct === 0 ? "open" : distinct === 1 ? "responded" : "ambiguous" };
}

/** Rejecting one file or observation rejects the revision, but accepting one does not accept the revision. */
export function currentVerdict(assessments: readonly Assessment[]): ReviewVerdict {
  const candidates = assessments.filter(
    (each) => !each.replaced && (each.payload.target.kind === "revision" || !isAcceptance(each)),
  );
  const calls = new Set(candidates.map(({ payload }) => payload.call));
  return { status: calls.size === 0 ? "unassessed" : calls.size === 1 ? "resolved" : "contested", candidates };
}

export function isAcceptance({ payload }: Assessment): boolean {
  return payload.call === "accepted" || payload.call === "accepted-with-follow-up";
}

/** Why a request stops its revision from landing, if it does. Each actor's last answer counts. */
export function requestObstacle({ actor, payload, responses }: InputRequest): RequestObstacle | undefined {
  if (payload.mode !== "operative") return undefined;
  const answers = new Map(responses.map((response) => [response.actor, response.payload.outcome]));
  const [outcome, another] = new Set(answers.values());
  if (outcome === undefined) return "open";
  if (another !== undefined) return "disputed";
  if (outcome === "rejected") return "rejected";
  return outcome === "approved" && answers.size === 1 && answers.has(actor) ? "self-approved" : undefined;
}

/** A rejection is an answer, which a new revision can respect. Every other obstacle passes on to that revision. */
export function isUnsettled(request: InputRequest): boolean {
  const obstacle = requestObstacle(request);
  return obstacle !== undefined && obstacle !== "rejected";
}

/** Finds an input request by its id, on any revision. */
export async function findRequest(
  ledger: Ledger,
  catalogue: readonly Revision[],
  input: string,
): Promise<{ request: InputRequest; revision: Revision }> {
  const reviews = await loadReviews(ledger, catalogue);
  const candidates = reviews.flatMap(({ revision, requests }) =>
    requests.flatMap((request) => (request.inheritedFrom ? [] : { id: request.id, request, revision })),
  );
  const hint = "`baton review input-request list` shows those here; `baton sync` brings those of other clones";
  return orExplainId(reviews, input, () => findReviewId("input-request", input, { candidates, hint }));
}

/** With no track, all of `events`. */
export function onTrack<T extends FeedbackEvent>(events: readonly T[], track: string | undefined): T[] {
  return events.filter(({ payload }) => track === undefined || payload.track === track);
}

/** The full ids, sorted, of the review's feedback that the user's `inputs` name. */
export function findFeedbackIds(
  review: Review,
  kind: "obs" | "input-request" | "assess",
  inputs: readonly string[],
): string[] {
  const candidates =
    kind === "input-request"
      ? review.requests
      : review.feedback.filter(({ type }) => FEEDBACK_NAMES[type].idKind === kind);
  const hint = `it must be one of ${briefId("rev", review.revision.id)}; \`baton review history\` shows the ids`;
  const find = (input: string): string =>
    orExplainId([review], input, () => findReviewId(kind, input, { candidates, hint }).id);
  return [...new Set(inputs.map(find))].sort();
}

/** Where `find` fails because `input` names a request or an observation in the other's place, says how to answer that. */
function orExplainId<T>(reviews: readonly Review[], input: string, find: () => T): T {
  try {
    return find();
  } catch (error) {
    const digits = /(?:^|:)([0-9a-f]{4,64})$/.exec(input.trim().toLowerCase())?.[1];
    if (digits === undefined || hasCode(error, "AMBIGUOUS_ID")) throw error;
    const isNamed = ({ id }: { id: string }): boolean => id.startsWith(digits);
    const request = reviews.flatMap(allRequests).find(isNamed);
    if (request !== undefined)
      throw keepOwnError(error).with({
        message: `${input} is an input request${request.askedOn ? ` of ${briefId("rev", request.askedOn)}` : ""}`,
        hint: `answer it with \`baton review input-request respond ${shortEventId(request.id)} --outcome approved --reason "ANSWER"\``,
      });
    const owner = reviews.find(({ observations }) => observations.some(isNamed));
    if (owner === undefined) throw error;
    throw keepOwnError(error).with({
      message: `${input} is an observation`,
      hint: `answer it with \`baton review observation add ${briefId("rev", owner.revision.id)} "ANSWER" --responds-to ${digits}\``,
    });
  }
}
