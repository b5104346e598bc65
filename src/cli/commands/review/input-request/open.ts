import { appendFeedback, findFeedbackIds, MODES, REASONS, resolveAnchor, snakeCase } from "#review";
import { listChoices, option, requiredOption } from "../../../args/command.ts";
import { atMostOne } from "../../../args/exclusive.ts";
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
  meta: { description: "Ask a question that someone else has to answer" },
  schema: "input-request-open",
  args: {
    ...WRITE_ARGS,
    title: requiredOption("The question, in a line", { value: "TEXT", read: title }),
    reason: requiredOption(listChoices(REASONS), { value: "REASON", read: oneOf(REASONS) }),
    mode: option("advisory, or by default operative, which holds up `review gate`", {
      value: "MODE",
      read: oneOf(MODES),
    }),
    ...textArgs("body", "The rest"),
    ...ANCHOR_ARGS,
    observation: option("The observation that it is about", ID_VALUE),
  },
  examples: [
    'baton review input-request open --track agent:codex-41 --title "Document the new form?" --reason manual-decision-required',
  ],
  async run(args, session) {
    atMostOne(args, ["file", "observation"]);
    const review = await session.open(readRevision(args));
    const { revision } = review;
    const { track, title, reason, mode = "operative" } = args;
    const [about] = findFeedbackIds(review, "obs", args.observation ? [args.observation] : []);
    const anchored = await resolveAnchor(session.ledger, revision, readAnchor(args));
    const target = about ? { kind: "observation" as const, id: about } : anchored;
    const text = await readTextArg("body", args, session.context);
    const payload = { track, key: args["idempotency-key"], title, reason, mode, target, text };
    const written = await appendFeedback(await readWriter(session, args), revision, {
      type: "review.request",
      payload,
    });
    return recordedOutput(written, { mode, reasonCode: snakeCase(reason) });
  },
});
