import { openLedger } from "#ledger";
import { type AnswerOptions, type AnswerResult, answerRequest } from "#relay/acts";
import { type Declaration, operand, option } from "./args/command.ts";
import { eventId, nonBlank } from "./args/values.ts";

const ARGS = {
  request: operand("The request's id", eventId),
  why: option("A remark for the channel", { value: "TEXT", read: nonBlank }),
};

/** What `exception grant` and `exception deny` have in common. */
export function answerCommand(
  type: AnswerOptions["type"],
): Pick<Declaration<typeof ARGS, AnswerResult>, "args" | "notOverMcp" | "run" | "render"> {
  return {
    args: ARGS,
    notOverMcp: "only the owner answers a request for an exception",
    run: async ({ request, why }, context) =>
      answerRequest(await openLedger(context), request, { type, why, confirm: context.confirm }),
    render: ({ line, signed }) => `${line}${signed ? "" : " [unsigned]"}`,
  };
}
