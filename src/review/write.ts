import { appendOnce } from "../ledger/append.ts";
import type { NewEvent } from "../ledger/create.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { withLocalLock } from "../ledger/write.ts";
import { BatonError } from "../system/error.ts";
import type { Revision } from "./catalogue.ts";
import { type FeedbackBody, type FeedbackEvent, REVIEW_STREAM } from "./events.ts";
import type { Review } from "./feedback.ts";
import { loadReview } from "./feedback.ts";

export interface Writer {
  ledger: Ledger;
  actor: string;
  sign?: NewEvent["sign"];
}

export interface WriteResult {
  entry: FeedbackEvent;
  created: boolean;
}

const MAX_TEXT_LENGTH = 256 * 1024;

/** Records a fact of exactly this revision. Saying again what one has said, and what still stands, records nothing. */
export function appendFeedback(
  { ledger, actor, sign }: Writer,
  revision: Revision,
  act: FeedbackBody,
): Promise<WriteResult> {
  if ((act.payload.text?.text.length ?? 0) > MAX_TEXT_LENGTH) {
    throw new BatonError("TOO_LONG", "the text is over the limit of 256 KiB", {
      hint: "commit it as a file, and refer to that",
    });
  }
  return withLocalLock(ledger, async (lock) => {
    const review = await loadReview(ledger, revision);
    const { key, track } = act.payload;
    const own = review.feedback.filter(
      (fact) => fact.type === act.type && fact.actor === actor && fact.payload.track === track,
    );
    const { event, isNew } = await appendOnce(lock, REVIEW_STREAM, {
      ...act,
      name: revision.id,
      actor,
      sign,
      // A file's name is no text to redact, whatever it looks like.
      verbatim: "target" in act.payload ? { target: act.payload.target } : {},
      // A check that runs again has other output and times, but it is still the one result that was asked for.
      ...(act.type === "review.validation" && { isSameRequest: (earlier, now) => earlier.status === now.status }),
      findRepeat(isEqual, payload) {
        if (key === undefined) return repeatableEvents(review, own).find(isEqual);
        const earlier = own.find((fact) => fact.payload.key === payload.key);
        if (earlier === undefined || isEqual(earlier)) return earlier;
        throw new BatonError("CONFLICT", `the idempotency key "${key}" was used for something else`, {
          hint: "give this its own key",
        });
      },
    });
    return { entry: event, created: isNew };
  });
}

/** Of one writer's events of one type, those that saying the same again would only repeat. */
function repeatableEvents(
  { observations, assessments, requests }: Review,
  own: readonly FeedbackEvent[],
): readonly FeedbackEvent[] {
  // A check that passes, fails and passes again has three results, and a changed answer may change back.
  if (own[0]?.type === "review.validation") return [];
  if (own[0]?.type === "review.response") return own.slice(-1);
  const ended = [
    ...observations.filter((each) => each.superseded),
    ...assessments.filter((each) => each.replaced),
    ...requests.filter((each) => each.status !== "open"),
  ];
  return own.filter(({ id }) => !ended.some((each) => each.id === id));
}
