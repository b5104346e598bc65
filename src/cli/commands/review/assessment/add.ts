import {
  appendFeedback,
  assessmentDiagnostics,
  briefId,
  CALLS,
  findFeedbackIds,
  fullId,
  requireShown,
  snakeCase,
} from "#review";
import { oneLine, usageError } from "#system";
import { flag, listChoices, option, optionalOperand, options } from "../../../args/command.ts";
import { atMostOne } from "../../../args/exclusive.ts";
import {
  checkFailure,
  checkLines,
  checksView,
  noChecksError,
  runBeanChecks,
  setupAdvice,
} from "../../../args/review/checks.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import {
  ANCHOR_ARGS,
  ID_VALUE,
  readAnchor,
  readRevisionAnd,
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
  details:
    "It stands until another assessment names it in --replaces. Given a bean whose revision was replaced by one that has not been shown here, it exits 3.",
  schema: "assessment-add",
  writes: true,
  args: {
    ...WRITE_ARGS,
    call: optionalOperand(listChoices(CALLS), oneOf(CALLS)),
    assessment: option(listChoices(CALLS, "the same as CALL"), { value: "CALL", read: oneOf(CALLS) }),
    validate: flag(
      "First run the bean's checks; if one fails, exit 5 and record no acceptance. With no checks, your last `validation run` must have passed",
    ),
    ...textArgs("summary", "Why"),
    ...ANCHOR_ARGS,
    observation: option("Assess this observation, and not the whole revision", ID_VALUE),
    "input-request": option("Assess this request", ID_VALUE),
    "target-assessment": option("Assess this assessment", ID_VALUE),
    replaces: options("An assessment that this one replaces", ID_VALUE),
    "related-observation": options("An observation that it rests on", ID_VALUE),
    "related-input-request": options("A request that it rests on", ID_VALUE),
  },
  examples: ['baton review assessment add k3x9 accepted --summary "The boundary is tested" --validate --sync'],
  async run(args, session) {
    atMostOne(args, ["file", "observation", "input-request", "target-assessment"]);
    const { input, value: call } = readRevisionAnd(args, {
      name: "assessment",
      operand: args.call,
      flagged: args.assessment,
      read: oneOf(CALLS),
      example: "baton review assessment add k3x9 accepted",
    });
    const review = await session.open(input);
    if (input !== undefined) requireShown(session.ledger, session.catalogue, input);
    const { revision } = review;
    const writer = await readWriter(session, args);
    const [about] = FEEDBACK_TARGETS.flatMap(([name, kind, idKind]) =>
      findFeedbackIds(review, idKind, args[name] ? [args[name]] : []).map((id) => ({ kind, id })),
    );
    const anchored = await readAnchor(session.ledger, revision, args);
    const payload = {
      track: writer.track,
      key: args["idempotency-key"],
      call,
      target: about ?? anchored,
      text: await readTextArg("summary", args, session.context),
      replaces: findFeedbackIds(review, "assess", args.replaces),
      observations: findFeedbackIds(review, "obs", args["related-observation"]),
      requests: findFeedbackIds(review, "input-request", args["related-input-request"]),
    };
    const accepts = call === "accepted" || call === "accepted-with-follow-up";
    const checks = args.validate ? await runBeanChecks(writer, revision) : [];
    if (args.validate && checks.length === 0) {
      // With no checks to run, the reviewer's own last run on the revision stands in for them.
      const own = review.validations.findLast(({ actor, payload }) => actor === writer.actor && payload.measured);
      if (own?.payload.status === "passed") {
        session.context.progress.say(
          `There is no check to run, and your last run passed: ${oneLine(own.payload.name)}`,
        );
      } else {
        const { message, hint } = await noChecksError(session.ledger, revision);
        const lastRun = own ? `, and your last run ${own.payload.status}` : "";
        if (accepts)
          throw usageError(
            `${message}${lastRun}, so nothing was recorded`,
            `${hint}; then repeat this command, or leave out --validate to accept it unchecked`,
          );
        session.context.progress.warn(`${message}; ${hint}`);
      }
    }
    const failure = checkFailure(checks);
    const ran = args.validate ? { validationChecks: checksView(checks) } : {};
    if (failure && accepts) {
      const hint = `the acceptance was not recorded; ${setupAdvice(checks)}ask for changes, or leave out --validate to accept it all the same`;
      return {
        document: { revisionId: fullId("rev", revision.id), ...ran },
        recorded: `the result of the checks on ${briefId("rev", revision.id)}`,
        text: () => checkLines(checks).join("\n"),
        failure: { ...failure, hint },
      };
    }
    if (failure) session.context.progress.warn(failure.message);
    const selfAssessment = revision.authors.includes(writer.actor);
    if (selfAssessment)
      session.context.progress.warn("you captured this revision, so this is labelled as its author's own assessment");
    const written = await appendFeedback(writer, revision, { type: "review.assessment", payload });
    const diagnostics = assessmentDiagnostics(review, writer.actor, payload);
    return recordedOutput(written, { assessment: snakeCase(call), selfAssessment, ...ran }, diagnostics);
  },
});
