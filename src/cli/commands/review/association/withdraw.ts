import { briefId, fullId, namedRevision, withdrawAssociation } from "#review";
import { operand, option } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { ID_VALUE, SIGN_KEY, TRACK } from "../../../args/review/flags.ts";
import { readWriter } from "../../../args/review/writer.ts";
import { nonBlank } from "../../../args/values.ts";
import { associationDocument } from "../../../text/review/output.ts";

export default reviewCommand({
  meta: { description: "Withdraw an association, for good" },
  schema: "association-withdraw",
  writes: true,
  args: {
    id: operand("The association", nonBlank),
    revision: option("Its revision; by default, whichever has it", ID_VALUE),
    track: TRACK,
    "sign-key": SIGN_KEY,
  },
  examples: ["baton review association withdraw assoc-commit:3f2a9c1b"],
  async run(args, session) {
    const revisions = args.revision
      ? [namedRevision(session.ledger, session.catalogue, args.revision)]
      : session.catalogue;
    const writer = await readWriter(session, args);
    const result = await withdrawAssociation(writer, revisions, { input: args.id, track: writer.track });
    const { id, axis, diagnostics } = result;
    return {
      document: { ...associationDocument(result), [`${axis}AssociationId`]: fullId(`assoc-${axis}`, id) },
      diagnostics,
      recorded: `the withdrawal of ${briefId(`assoc-${axis}`, id)}`,
      text: () => `Withdrew ${briefId(`assoc-${axis}`, id)}`,
    };
  },
});
