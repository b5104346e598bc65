import { appendFeedback, CONFIDENCES, findFeedbackIds, resolveAnchor } from "#review";
import { listChoices, option, options, requiredOption } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import {
  ANCHOR_ARGS,
  ID_VALUE,
  readAnchor,
  readRevision,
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
  args: {
    ...WRITE_ARGS,
    title: requiredOption("The point, in a line", { value: "TEXT", read: title }),
    ...textArgs("body", "The rest"),
    ...ANCHOR_ARGS,
    tag: options("A tag, such as state-change:landed", { value: "TAG", read: title }),
    confidence: option(listChoices(CONFIDENCES), { value: "LEVEL", read: oneOf(CONFIDENCES) }),
    supersedes: options("An observation that this one replaces", ID_VALUE),
    "responds-to": options("An observation that this one answers", ID_VALUE),
  },
  examples: [
    'baton review observation add --track agent:codex-41 --title "The offset is exclusive" --file src/page.ts --start-line 12',
  ],
  async run(args, session) {
    const review = await session.open(readRevision(args));
    const { revision } = review;
    const payload = {
      track: args.track,
      key: args["idempotency-key"],
      title: args.title,
      tags: [...new Set(args.tag)].sort(),
      confidence: args.confidence,
      text: await readTextArg("body", args, session.context),
      target: await resolveAnchor(session.ledger, revision, readAnchor(args)),
      supersedes: findFeedbackIds(review, "obs", args.supersedes),
      responds_to: findFeedbackIds(review, "obs", args["responds-to"]),
    };
    const writer = await readWriter(session, args);
    return recordedOutput(await appendFeedback(writer, revision, { type: "review.observation", payload }), {});
  },
});
