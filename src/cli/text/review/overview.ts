// What `review diff` prints above the patch: all of a review that belongs to no line of it.

import type { Trust } from "#identity";
import { allRequests, briefId, type Feedback, type Review, verdictText } from "#review";
import { feedbackText, revisionText } from "./events.ts";

/** `earlier` are the reviews that this one supersedes. Their findings and replies are what the new change answers. */
export function overviewText(review: Review, earlier: readonly Review[], trust: Trust): string {
  const { revision, assessments, validations } = review;
  // A check that passed needs no output.
  const text = (event: Feedback): string =>
    feedbackText(event, { trust, body: event.type !== "review.validation" || event.payload.status !== "passed" });
  const lastResults = new Map(validations.map((each) => [`${each.actor} ${each.payload.name}`, each]));
  const now = [
    revisionText(revision),
    `Verdict: ${verdictText(assessments)}`,
    ...[...standingCalls(review), ...allRequests(review), ...lastResults.values()].map(text),
  ];
  const before = earlier.map((each) => {
    const [name, old] = [revision, each.revision].map(({ id }) => briefId("rev", id));
    return [
      `It supersedes ${old}: ${verdictText(each.assessments)}. \`baton review diff ${name} --since ${old}\` shows what changed.`,
      ...[...standingCalls(each), ...each.observations.filter(({ superseded }) => !superseded)].map(text),
    ];
  });
  return [now, ...before].map((lines) => lines.join("\n")).join("\n\n");
}

/** One without a summary says no more than the verdict does. */
function standingCalls({ assessments }: Review): Feedback[] {
  return assessments.filter(({ replaced, payload }) => !replaced && payload.text !== undefined);
}
