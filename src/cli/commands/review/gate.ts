import { wasMadeHere } from "#ledger";
import {
  briefId,
  changedTreeBlockers,
  fullId,
  gateBlockers,
  mayNameBean,
  rejectedRequestDiagnostics,
  staleDiagnostics,
  verdictText,
  verdictView,
} from "#review";
import { reviewCommand } from "../../args/review/command.ts";
import { REVISION_OPERAND } from "../../args/review/flags.ts";

export default reviewCommand({
  meta: { description: "Say whether a revision may land" },
  details:
    "Exits 3 unless another actor has accepted it, nobody's current call is against it, and no operative request is open, rejected, or approved only by its asker. With a bean or nothing named, it also exits 3 if the working tree that captured it has changed since.",
  schema: "gate",
  args: { revision: REVISION_OPERAND },
  examples: ["baton review gate k3x9", "baton review gate 3f2a9c1b --sync"],
  async run(args, { open, ledger, catalogue }) {
    const review = await open(args.revision);
    const { revision, assessments } = review;
    const isExact = args.revision !== undefined && !mayNameBean(catalogue, args.revision);
    const isAboutThisTree = !isExact && wasMadeHere(ledger.repository, revision.id);
    const drift = isAboutThisTree ? await changedTreeBlockers(ledger, revision) : [];
    const reasons = [...gateBlockers(review), ...drift].map(({ code, message }) => ({ code, message }));
    const name = briefId("rev", revision.id);
    const sameIdentity = assessments.some(({ own }) => own)
      ? "; a reviewer with the author's git identity needs --as NAME"
      : "";
    const hint =
      drift.length > 0
        ? `undo that, or capture it with \`--supersedes ${name}\` for another review; \`baton review gate ${name}\` asks about the revision alone`
        : `\`baton review diff ${name} --sync\` fetches and shows what reviewers have said${sameIdentity}`;
    const failure = {
      code: "GATE_CLOSED",
      kind: "stop",
      message: `${name} may not land yet`,
      details: reasons.map(({ message }) => message),
      hint,
    } as const;
    return {
      document: {
        revisionId: fullId("rev", revision.id),
        passed: reasons.length === 0,
        reasons,
        current: verdictView(assessments),
      },
      diagnostics: [...staleDiagnostics(revision), ...rejectedRequestDiagnostics(review)],
      text: () => `${name}: ${verdictText(assessments)}`,
      failure: reasons.length > 0 ? failure : undefined,
    };
  },
});
