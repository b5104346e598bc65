import { assessmentView, verdictView } from "../../../../review/view.ts";
import { flag } from "../../../args/command.ts";
import { EXACT_REVISION, REVISION, revisionOf, TRACK_FILTER } from "../../../review/args.ts";
import { reviewCommand } from "../../../review/command.ts";
import { listFacts, onTrack } from "../../../review/listing.ts";
import { assessmentText, verdictText } from "../../../review/text.ts";

export default reviewCommand({
  meta: { description: "Show a revision's verdict: unassessed, resolved, or contested" },
  schema: "assessment-show",
  args: {
    revision: REVISION,
    "exact-revision": EXACT_REVISION,
    track: TRACK_FILTER,
    all: flag("Include the assessments that were replaced"),
    "include-summary": flag("Include the summaries"),
  },
  examples: ["baton review assessment show --include-summary --pretty"],
  async run(args, session) {
    const review = await session.open(revisionOf(args));
    const assessments = onTrack(review.assessments, args.track);
    const listed = listFacts(session, review, {
      name: "assessments",
      noun: "assessment",
      view: assessmentView,
      text: assessmentText,
      items: assessments.filter(({ replaced }) => args.all || !replaced),
      filters: { trackId: args.track, all: args.all, includeBody: args["include-summary"] },
    });
    return {
      ...listed,
      document: { ...listed.document, current: verdictView(assessments) },
      text: (terminal) => `Verdict: ${verdictText(assessments)}\n${listed.text(terminal)}`,
    };
  },
});
