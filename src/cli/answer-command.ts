import { openLedger } from "../ledger/ledger.ts";
import { type Answered, type Answering, answerRequest } from "../relay/exception/answer.ts";
import { type Declaration, operand, option } from "./command.ts";
import { eventId, filled } from "./values.ts";

const ARGS = {
  request: operand("The request's id", eventId),
  why: option("A remark for the channel", { value: "TEXT", read: filled }),
};

/** What `exception grant` and `exception deny` have in common. */
export function answering(
  type: Answering["type"],
): Pick<Declaration<typeof ARGS, Answered>, "args" | "notOverMcp" | "run" | "render"> {
  return {
    args: ARGS,
    notOverMcp: () => "only the owner answers a request for an exception",
    run: async ({ request, why }, context) =>
      answerRequest(await openLedger(context), request, { type, why, confirm: context.confirm }),
    render: ({ line, signed }) => `${line}${signed ? "" : " [unsigned]"}`,
  };
}
