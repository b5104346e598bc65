import { appendFeedback, findRequest, fullId, OUTCOME_MEANINGS, OUTCOMES, toDiagnostics } from "#review";
import { listChoices, operand, requiredOption } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { KEY, readTextArg, SIGN_KEY, textArgs } from "../../../args/review/flags.ts";
import { readWriter } from "../../../args/review/writer.ts";
import { nonBlank, oneOf } from "../../../args/values.ts";
import { recordedOutput } from "../../../text/review/output.ts";

export default reviewCommand({
  meta: { description: "Answer an input request, on its own track and revision" },
  details: `The answer itself, even a no, goes in --reason. The outcome says what follows: ${OUTCOMES.map((each) => `${each} (${OUTCOME_MEANINGS[each]})`).join(", ")}.`,
  schema: "input-request-respond",
  writes: true,
  args: {
    id: operand("The request", nonBlank),
    outcome: requiredOption(listChoices(OUTCOMES), { value: "OUTCOME", read: oneOf(OUTCOMES) }),
    ...textArgs("reason", "The answer"),
    "idempotency-key": KEY,
    "sign-key": SIGN_KEY,
  },
  examples: [
    'baton review input-request respond 3f2a9c1b --outcome approved --reason "It goes in the next release" --sync',
  ],
  async run(args, session) {
    const { request, revision } = await findRequest(session.ledger, session.catalogue, args.id);
    const { outcome } = args;
    const text = await readTextArg("reason", args, session.context);
    const earlier = request.responses.find(({ payload }) => payload.outcome !== outcome);
    const payload = { track: request.payload.track, key: args["idempotency-key"], request: request.id, outcome, text };
    const written = await appendFeedback(await readWriter(session, args), revision, {
      type: "review.response",
      payload,
    });
    const diagnostics = toDiagnostics({
      input_request_ambiguous:
        earlier && `it was answered before as ${earlier.payload.outcome}, and both answers stand`,
    });
    return recordedOutput(written, { inputRequestId: fullId("input-request", request.id), outcome }, diagnostics);
  },
});
