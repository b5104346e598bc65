import { feedbackView, findRequest, fullId, staleDiagnostics } from "#review";
import { operand } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { INCLUDE_BODY } from "../../../args/review/flags.ts";
import { nonBlank } from "../../../args/values.ts";
import { feedbackText } from "../../../text/review/events.ts";

export default reviewCommand({
  meta: { description: "Show one input request, with its responses" },
  schema: "input-request-show",
  args: { id: operand("The request", nonBlank), "include-body": INCLUDE_BODY },
  examples: ["baton review input-request show 3f2a9c1b --include-body"],
  async run(args, { ledger, catalogue, trust }) {
    const { request, revision } = await findRequest(ledger, catalogue, args.id);
    const viewOptions = { revision, trust, body: args["include-body"] };
    return {
      document: { revisionId: fullId("rev", revision.id), inputRequest: feedbackView(request, viewOptions) },
      diagnostics: staleDiagnostics(revision),
      text: () => feedbackText(request, viewOptions),
    };
  },
});
