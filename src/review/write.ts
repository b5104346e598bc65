import { isAgent, shortActor } from "#identity";
import { type AppendResult, appendOnce, type Ledger, type NewEvent, withLocalLock } from "#ledger";
import { BatonError, sha256 } from "#system";
import type { Revision } from "./catalogue.ts";
import { type FeedbackBody, type FeedbackEvent, REVIEW_STREAM } from "./events.ts";
import type { Review } from "./feedback.ts";
import { loadReview } from "./feedback.ts";

export interface Writer {
  ledger: Ledger;
  actor: string;
  sign?: NewEvent["sign"];
}

export interface WriteResult extends AppendResult<FeedbackBody> {
  revision: Revision;
}

const MAX_TEXT_LENGTH = 256 * 1024;

/** The track of a writer that names none: `agent:codex` for an agent, and `human:dana` for dana@example.com. */
export function defaultTrack(actor: string): string {
  const name = shortActor(actor)
    .replace(/^actor:git-name:|^actor:|@.*/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .match(/[a-z0-9]+/g)
    ?.join("-");
  return `${isAgent(actor) ? "agent" : "human"}:${name?.slice(0, 100) ?? sha256(actor).slice(0, 8)}`;
}

/** Records feedback on exactly this revision. Repeating one's own feedback while it is still current writes nothing. */
export function appendFeedback(
  { ledger, actor, sign }: Writer,
  revision: Revision,
  body: FeedbackBody,
): Promise<WriteResult> {
  if ((body.payload.text?.text.length ?? 0) > MAX_TEXT_LENGTH) {
    throw new BatonError("TOO_LONG", "the text is over the limit of 256 KiB", {
      hint: "commit it as a file, and refer to that",
    });
  }
  return withLocalLock(ledger, async (lock) => {
    const review = await loadReview(ledger, revision);
    const { key, track } = body.payload;
    const byWriter = review.feedback.filter(
      (event) => event.type === body.type && event.actor === actor && event.payload.track === track,
    );
    const result = await appendOnce(lock, REVIEW_STREAM, {
      ...body,
      name: revision.id,
      actor,
      sign,
      // A file's name is never redacted, even if it looks like a secret.
      verbatim: "target" in body.payload ? { target: body.payload.target } : {},
      // After an interruption the check has run again, with other output and times, but only one result was asked for.
      ...(body.type === "review.validation" && { isSameRequest: (earlier, now) => earlier.status === now.status }),
      findRepeat(isEqual, payload) {
        if (key === undefined) return repeatableEvents(review, byWriter).find(isEqual);
        const earlier = byWriter.find((event) => event.payload.key === payload.key);
        if (earlier === undefined || isEqual(earlier)) return earlier;
        throw new BatonError("CONFLICT", `the idempotency key "${key}" was used for something else`, {
          hint: "give this its own key",
        });
      },
    });
    return { ...result, revision };
  });
}

/** Among one writer's events of one type, those that an equal new event would duplicate. */
function repeatableEvents(
  { observations, assessments, requests }: Review,
  byWriter: readonly FeedbackEvent[],
): readonly FeedbackEvent[] {
  // A check that passes, fails and passes again has three results, and a changed answer may change back.
  if (byWriter[0]?.type === "review.validation") return [];
  if (byWriter[0]?.type === "review.response") return byWriter.slice(-1);
  const ended = [
    ...observations.filter((each) => each.superseded),
    ...assessments.filter((each) => each.replaced),
    ...requests.filter((each) => each.status !== "open"),
  ];
  return byWriter.filter(({ id }) => !ended.some((each) => each.id === id));
}
