import { appendFeedback, findFeedbackIds, MODES, REASONS, snakeCase } from "#review";
import { listChoices, option, optionalOperand } from "../../../args/command.ts";
import { atMostOne } from "../../../args/exclusive.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import {
  ANCHOR_ARGS,
  ID_VALUE,
  loneTitle,
  readAnchor,
  readRevisionAnd,
  readTextArg,
  textArgs,
  title,
  WRITE_ARGS,
} from "../../../args/review/flags.ts";
import { readWriter } from "../../../args/review/writer.ts";
import { oneOf } from "../../../args/values.ts";
import { recordedOutput } from "../../../text/review/output.ts";

export default reviewCommand({
  meta: { description: "Ask a question that someone else has to answer" },
  schema: "input-request-open",
  writes: true,
  args: {
    ...WRITE_ARGS,
    question: optionalOperand("The question, in a line", title),
    title: option("The same as QUESTION", { value: "TEXT", read: title }),
    reason: option(listChoices(REASONS, "by default, manual-decision-required"), {
      value: "REASON",
      read: oneOf(REASONS),
    }),
    mode: option("advisory, or by default operative, which holds up `review gate`", {
      value: "MODE",
      read: oneOf(MODES),
    }),
    ...textArgs("body", "The rest"),
    ...ANCHOR_ARGS,
    observation: option("The observation that it is about", ID_VALUE),
  },
  examples: ['baton review input-request open k3x9 "Document the new form?" --mode advisory'],
  async run(args, session) {
    atMostOne(args, ["file", "observation"]);
    const { input, value: question } = readRevisionAnd(args, {
      name: "title",
      operand: args.question,
      flagged: args.title,
      read: args.question === undefined ? loneTitle : title,
      example: 'baton review input-request open k3x9 "Document the new form?"',
    });
    const review = await session.open(input);
    const { revision } = review;
    const { reason = "manual-decision-required", mode = "operative" } = args;
    const writer = await readWriter(session, args);
    const [about] = findFeedbackIds(review, "obs", args.observation ? [args.observation] : []);
    const anchored = await readAnchor(session.ledger, revision, args);
    const target = about ? { kind: "observation" as const, id: about } : anchored;
    const text = await readTextArg("body", args, session.context);
    const payload = { track: writer.track, key: args["idempotency-key"], title: question, reason, mode, target, text };
    const written = await appendFeedback(writer, revision, { type: "review.request", payload });
    return recordedOutput(written, { mode, reasonCode: snakeCase(reason) });
  },
});
