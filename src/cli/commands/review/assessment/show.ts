import { onTrack, verdictText, verdictView } from "#review";
import { flag } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { EXACT_REVISION, REVISION, REVISION_OPERAND, readRevision, TRACK_FILTER } from "../../../args/review/flags.ts";
import { listOutput } from "../../../text/review/output.ts";

export default reviewCommand({
  meta: { description: "Show a revision's verdict: unassessed, resolved, or contested" },
  schema: "assessment-show",
  args: {
    id: REVISION_OPERAND,
    revision: REVISION,
    "exact-revision": EXACT_REVISION,
    track: TRACK_FILTER,
    all: flag("Include the assessments that were replaced"),
    "include-summary": flag("Include the summaries"),
  },
  examples: ["baton review assessment show --include-summary --pretty"],
  async run(args, { open, trust }) {
    const { revision, assessments: all } = await open(readRevision(args));
    const assessments = onTrack(all, args.track);
    const items = assessments.filter(({ replaced }) => args.all || !replaced);
    const filters = { trackId: args.track, all: args.all, includeBody: args["include-summary"] };
    const listed = listOutput(items, { revision, trust, filters, key: "assessments", noun: "assessment" });
    return {
      ...listed,
      document: { ...listed.document, current: verdictView(assessments) },
      text: (terminal) => `Verdict: ${verdictText(assessments)}\n${listed.text(terminal)}`,
    };
  },
});
