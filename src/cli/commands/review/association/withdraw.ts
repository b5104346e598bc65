import { findRevision } from "../../../../review/catalogue.ts";
import { briefId, findReviewId, fullId } from "../../../../review/ids.ts";
import { operand, option } from "../../../args/command.ts";
import { recordLanding } from "../../../args/review/associating.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { SIGN_KEY, TRACK } from "../../../args/review/flags.ts";
import { writerOf } from "../../../args/review/writer.ts";
import { nonBlank } from "../../../args/values.ts";

export default reviewCommand({
  meta: { description: "Withdraw an association, for good" },
  schema: "association-withdraw",
  args: {
    id: operand("The association", nonBlank),
    revision: option("Its revision; by default, whichever has it", { value: "ID", read: nonBlank }),
    track: TRACK,
    "sign-key": SIGN_KEY,
  },
  examples: ["baton review association withdraw assoc-commit:3f2a9c1b --track agent:codex-41"],
  async run(args, session) {
    const revisions = args.revision ? [findRevision(session.catalogue, args.revision)] : session.catalogue;
    const isRef =
      args.id.startsWith("assoc-ref:") || revisions.some(({ refs }) => refs.some(({ id }) => id.startsWith(args.id)));
    const axis = isRef ? "ref" : "commit";
    const candidates = revisions.flatMap((revision) =>
      (isRef ? revision.refs : revision.commits).map(({ id }) => ({ id, revision })),
    );
    const { id, revision } = findReviewId(`assoc-${axis}`, args.id, {
      candidates,
      hint: "`baton review association list` shows the ids",
    });
    const { document, diagnostics } = await recordLanding(await writerOf(session, args), revision, {
      act: { type: "review.withdraw", payload: { track: args.track, axis, association: id } },
      existing: revision.events.find(({ type, payload }) => type === "review.withdraw" && payload.association === id),
    });
    return {
      document: { ...document, [`${axis}AssociationId`]: fullId(`assoc-${axis}`, id) },
      diagnostics,
      text: () => `Withdrew ${briefId(`assoc-${axis}`, id)}`,
    };
  },
});
