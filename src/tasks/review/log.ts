// What reviewers have said of a bean's work, for `log`.

import { FORMS, failingVerdicts, loadRecordedForms } from "#forms";
import { type Ledger, loadEvents, type StoredEvent } from "#ledger";
import { briefId, loadCatalogue, loadReviews, REVIEWED_STREAM, type Review, targetText } from "#review";
import { oneLine, truncate } from "#system";

export type EventWithText = [event: Omit<StoredEvent, "payload">, text: string];

/** A text may be 256 KiB, and `review diff` has all of it. */
const MAX_TEXT = 500;

/** Every revision counts, also a superseded one: its feedback is why the bean went back. */
export async function reviewHistory(ledger: Ledger, bean: string): Promise<EventWithText[]> {
  const isReviewed = (await loadEvents(ledger, REVIEWED_STREAM, bean)).length > 0;
  const revisions = isReviewed ? (await loadCatalogue(ledger)).filter(({ beans }) => beans.includes(bean)) : [];
  const verdicts = (await loadRecordedForms(ledger, bean)).flatMap((form) => failingVerdicts([form]));
  return [
    ...(await loadReviews(ledger, revisions)).flatMap(feedbackOf),
    ...verdicts.map(
      ({ event, findings }): EventWithText => [event, withText(`${FORMS[event.payload.form].title} fail`, findings)],
    ),
  ];
}

function feedbackOf({ revision, observations, requests, assessments }: Review): EventWithText[] {
  const on = `review of ${briefId("rev", revision.id)}`;
  const findings = observations
    .filter(({ superseded, actor }) => !superseded && !revision.authors.includes(actor))
    .map((event): EventWithText => {
      const { title, target, text } = event.payload;
      const place = targetText(target);
      return [event, withText(`${on}: ${title}${place && ` (${place})`}`, text?.text)];
    });
  const questions = requests
    .filter(({ inheritedFrom }) => inheritedFrom === undefined)
    .flatMap((request): EventWithText[] => {
      const { title, mode, text } = request.payload;
      const answers = request.responses.map(
        (event): EventWithText => [
          event,
          withText(`${on}: ${event.payload.outcome} "${title}"`, event.payload.text?.text),
        ],
      );
      return [[request, withText(`${on}: ${mode} request "${title}"`, text?.text)], ...answers];
    });
  const calls = assessments.map((event): EventWithText => {
    const { call, target, text } = event.payload;
    const remarks = [targetText(target), event.own && "the author's own", event.replaced && "since replaced"];
    const remark = remarks.filter(Boolean).join(", ");
    return [event, withText(`${on}: ${call}${remark && ` (${remark})`}`, text?.text)];
  });
  return [...findings, ...questions, ...calls];
}

function withText(head: string, text: string | undefined): string {
  return text ? `${head}: ${truncate(oneLine(text), MAX_TEXT)}` : head;
}
