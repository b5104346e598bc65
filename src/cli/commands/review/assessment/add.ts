import { appendFeedback, assessmentDiagnostics, CALLS, findFeedbackIds, resolveAnchor, snakeCase } from "#review";
import { listChoices, option, options, requiredOption } from "../../../args/command.ts";
import { atMostOne } from "../../../args/exclusive.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import {
  ANCHOR_ARGS,
  ID_VALUE,
  readAnchor,
  readRevision,
  readTextArg,
  textArgs,
  WRITE_ARGS,
} from "../../../args/review/flags.ts";
import { readWriter } from "../../../args/review/writer.ts";
import { oneOf } from "../../../args/values.ts";
import { recordedOutput } from "../../../text/review/output.ts";

/** Each flag that aims the assessment at other feedback, with the target's kind and the prefix of its id. */
const FEEDBACK_TARGETS = [
  ["observation", "observation", "obs"],
  ["input-request", "input_request", "input-request"],
  ["target-assessment", "assessment", "assess"],
] as const;

export default reviewCommand({
  meta: { description: "Record the reviewer's call" },
  details: "It stands until another assessment names it in --replaces.",
  schema: "assessment-add",
  args: {
    ...WRITE_ARGS,
    assessment: requiredOption(listChoices(CALLS), { value: "CALL", read: oneOf(CALLS) }),
    ...textArgs("summary", "Why"),
    ...ANCHOR_ARGS,
    observation: option("Assess this observation, and not the whole revision", ID_VALUE),
    "input-request": option("Assess this request", ID_VALUE),
    "target-assessment": option("Assess this assessment", ID_VALUE),
    replaces: options("An assessment that this one replaces", ID_VALUE),
    "related-observation": options("An observation that it rests on", ID_VALUE),
    "related-input-request": options("A request that it rests on", ID_VALUE),
  },
  examples: [
    'baton review assessment add --revision 3f2a9c1b --track human:dana --assessment accepted --summary "The boundary is tested"',
  ],
  async run(args, session) {
    atMostOne(args, ["file", "observation", "input-request", "target-assessment"]);
    const review = await session.open(readRevision(args));
    const { revision } = review;
    const writer = await readWriter(session, args);
    const [about] = FEEDBACK_TARGETS.flatMap(([flag, kind, idKind]) =>
      findFeedbackIds(review, idKind, args[flag] ? [args[flag]] : []).map((id) => ({ kind, id })),
    );
    const anchored = await resolveAnchor(session.ledger, revision, readAnchor(args));
    const payload = {
      track: args.track,
      key: args["idempotency-key"],
      call: args.assessment,
      target: about ?? anchored,
      text: await readTextArg("summary", args, session.context),
      replaces: findFeedbackIds(review, "assess", args.replaces),
      observations: findFeedbackIds(review, "obs", args["related-observation"]),
      requests: findFeedbackIds(review, "input-request", args["related-input-request"]),
    };
    const selfAssessment = revision.authors.includes(writer.actor);
    if (selfAssessment)
      session.context.progress.warn("you captured this revision, so this is labelled as its author's own assessment");
    const written = await appendFeedback(writer, revision, { type: "review.assessment", payload });
    const diagnostics = assessmentDiagnostics(review, writer.actor, payload);
    return recordedOutput(written, { assessment: snakeCase(payload.call), selfAssessment }, diagnostics);
  },
});
