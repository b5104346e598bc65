import { findRequest } from "../../../../review/facts.ts";
import { shownId } from "../../../../review/ids.ts";
import { requestView, staleDiagnostics } from "../../../../review/view.ts";
import { operand } from "../../../args/command.ts";
import { nonBlank } from "../../../args/values.ts";
import { INCLUDE_BODY } from "../../../review/args.ts";
import { reviewCommand } from "../../../review/command.ts";
import { requestText } from "../../../review/text.ts";

export default reviewCommand({
  meta: { description: "Show one input request, with its responses" },
  schema: "input-request-show",
  args: { id: operand("The request", nonBlank), "include-body": INCLUDE_BODY },
  examples: ["baton review input-request show 3f2a9c1b --include-body"],
  async run(args, { ledger, catalogue, trust }) {
    const { request, revision } = await findRequest(ledger, catalogue, args.id);
    const viewing = { revision, trust, body: args["include-body"] };
    return {
      document: { revisionId: shownId("rev", revision.id), inputRequest: requestView(request, viewing) },
      diagnostics: staleDiagnostics(revision),
      text: () => requestText(request, viewing),
    };
  },
});
