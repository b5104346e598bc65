import { appendFeedback, CONFIDENCES, findFeedbackIds } from "#review";
import { listChoices, option, optionalOperand, options } from "../../../args/command.ts";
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
  meta: { description: "Record what a reviewer should know, of the whole revision or of some lines" },
  schema: "observation-add",
  writes: true,
  args: {
    ...WRITE_ARGS,
    point: optionalOperand("The point, in a line", title),
    title: option("The same as POINT", { value: "TEXT", read: title }),
    ...textArgs("body", "The rest"),
    ...ANCHOR_ARGS,
    tag: options("A tag; blocker, behavior, risk and follow-up fill the forms", { value: "TAG", read: title }),
    confidence: option(listChoices(CONFIDENCES), { value: "LEVEL", read: oneOf(CONFIDENCES) }),
    supersedes: options("An observation that this one replaces", ID_VALUE),
    "responds-to": options("An observation that this one answers", ID_VALUE),
  },
  examples: ['baton review observation add k3x9 "The offset is exclusive" --file src/page.ts:12'],
  async run(args, session) {
    const { input, value } = readRevisionAnd(args, {
      name: "title",
      operand: args.point,
      flagged: args.title,
      read: args.point === undefined ? loneTitle : title,
      example: 'baton review observation add k3x9 "The offset is exclusive"',
    });
    const review = await session.open(input);
    const { revision } = review;
    const writer = await readWriter(session, args);
    const payload = {
      track: writer.track,
      key: args["idempotency-key"],
      title: value,
      tags: [...new Set(args.tag)].sort(),
      confidence: args.confidence,
      text: await readTextArg("body", args, session.context),
      target: await readAnchor(session.ledger, revision, args),
      supersedes: findFeedbackIds(review, "obs", args.supersedes),
      responds_to: findFeedbackIds(review, "obs", args["responds-to"]),
    };
    return recordedOutput(await appendFeedback(writer, revision, { type: "review.observation", payload }), {});
  },
});
