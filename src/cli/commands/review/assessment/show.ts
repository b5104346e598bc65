import { assessmentView, verdictView } from "../../../../review/view.ts";
import { flag } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { EXACT_REVISION, REVISION, readRevision, TRACK_FILTER } from "../../../args/review/flags.ts";
import { assessmentText, verdictText } from "../../../text/review/events.ts";
import { listFacts, onTrack } from "../../../text/review/output.ts";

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
    const review = await session.open(readRevision(args));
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
