import { resolveAnchor } from "../../../../review/anchor.ts";
import { CALLS, type ReviewEventOf } from "../../../../review/events.ts";
import { currentVerdict, type Review } from "../../../../review/feedback.ts";
import { briefId } from "../../../../review/ids.ts";
import type { Diagnostic } from "../../../../review/landing.ts";
import { snakeCase } from "../../../../review/view.ts";
import { listChoices, option, options, requiredOption } from "../../../args/command.ts";
import { atMostOne } from "../../../args/exclusive.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import {
  ANCHOR_ARGS,
  readAnchor,
  readRevision,
  readTextArg,
  textArgs,
  WRITE_ARGS,
} from "../../../args/review/flags.ts";
import { factIds, recordFact, writerOf } from "../../../args/review/writer.ts";
import { nonBlank, oneOf } from "../../../args/values.ts";

const id = { value: "ID", read: nonBlank };

export default reviewCommand({
  meta: { description: "Record the reviewer's call" },
  details: "It stands until another assessment names it in --replaces.",
  schema: "assessment-add",
  args: {
    ...WRITE_ARGS,
    assessment: requiredOption(listChoices(CALLS), { value: "CALL", read: oneOf(CALLS) }),
    ...textArgs("summary", "Why"),
    ...ANCHOR_ARGS,
    observation: option("Assess this observation, and not the whole revision", id),
    "input-request": option("Assess this request", id),
    "target-assessment": option("Assess this assessment", id),
    replaces: options("An assessment that this one replaces", id),
    "related-observation": options("An observation that it rests on", id),
    "related-input-request": options("A request that it rests on", id),
  },
  examples: [
    'baton review assessment add --revision 3f2a9c1b --track human:dana --assessment accepted --summary "The boundary is tested"',
  ],
  async run(args, session) {
    atMostOne(args, ["file", "observation", "input-request", "target-assessment"]);
    const review = await session.open(readRevision(args));
    const { revision } = review;
    const writer = await writerOf(session, args);
    const [about] = (
      [
        ["observation", "obs", args.observation],
        ["input_request", "input-request", args["input-request"]],
        ["assessment", "assess", args["target-assessment"]],
      ] as const
    ).flatMap(([kind, idKind, written]) =>
      factIds(review, idKind, written ? [written] : []).map((each) => ({ kind, id: each })),
    );
    const anchored = await resolveAnchor(session.ledger, revision, readAnchor(args));
    const payload = {
      track: args.track,
      key: args["idempotency-key"],
      call: args.assessment,
      target: about ?? anchored,
      text: await readTextArg("summary", args, session.context),
      replaces: factIds(review, "assess", args.replaces),
      observations: factIds(review, "obs", args["related-observation"]),
      requests: factIds(review, "input-request", args["related-input-request"]),
    };
    const selfAssessment = revision.authors.includes(writer.actor);
    if (selfAssessment)
      session.context.progress.warn("you captured this revision, so this is labelled as its author's own assessment");
    return recordFact(writer, {
      revision,
      act: { type: "review.assessment", payload },
      id: { kind: "assess", name: "assessmentId" },
      fields: (summaryContentHash) => ({ assessment: snakeCase(payload.call), summaryContentHash, selfAssessment }),
      diagnostics: cautions(review, writer.actor, payload),
    });
  },
});

function cautions(
  { revision, assessments, requests }: Review,
  actor: string,
  payload: ReviewEventOf<"assessment">["payload"],
): Diagnostic[] {
  const own = revision.authors.includes(actor);
  const rivals = currentVerdict(assessments).candidates.filter(
    (each) => !payload.replaces.includes(each.id) && each.payload.call !== payload.call,
  );
  const others = assessments.filter((each) => payload.replaces.includes(each.id) && each.actor !== actor);
  const ids = (all: readonly { id: string }[]): string => all.map((each) => briefId("assess", each.id)).join(", ");
  return Object.entries({
    assessment_by_author:
      own && "this is the author's own assessment, and `review gate` does not take it for an acceptance",
    assessment_competing_candidates:
      rivals.length > 0 &&
      `${ids(rivals)} says otherwise, so the revision is contested; --replaces retires an assessment`,
    assessment_cross_actor_replacement:
      others.length > 0 && `${ids(others)} is another actor's${own ? ", and an author cannot replace it" : ""}`,
    assessment_unlinked_follow_up:
      payload.call === "accepted-with-follow-up" &&
      !requests.some(({ status }) => status === "open") &&
      "no input request is open for the follow-up",
  }).flatMap(([code, message]) => (message ? { code, message } : []));
}
