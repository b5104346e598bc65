import { resolve } from "node:path";
import { openRepository } from "#git";
import { wasMadeHere } from "#ledger";
import {
  compileFilter,
  eventSetView,
  filterByRef,
  fullId,
  hasIdPrefix,
  landingView,
  loadReviews,
  measureReachability,
  mergeStatus,
  REVISION_FILTERS,
  type Review,
  revisionView,
  toDiagnostics,
  verdictText,
  verdictView,
} from "#review";
import { flag, option } from "../../../args/command.ts";
import { atMostOne } from "../../../args/exclusive.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { ID_VALUE, INTEGRATION_REF, REF_ARGS } from "../../../args/review/flags.ts";
import { filePath } from "../../../args/values.ts";
import { listText, revisionText } from "../../../text/review/events.ts";

export default reviewCommand({
  meta: { description: "List revisions, oldest first" },
  schema: "revision-list",
  args: {
    ...REF_ARGS,
    object: option("Only those with this objectId, which is their tree", ID_VALUE),
    worktree: option("Only those captured in this working tree", { value: "DIR", read: filePath }),
    "integration-ref": INTEGRATION_REF,
    all: flag("Include those whose commits are on no branch any more"),
    unreachable: flag("Only those"),
  },
  examples: [
    "baton review revision list --ref main --format text",
    "baton review revision list --filter is:unassessed",
  ],
  async run(args, session) {
    atMostOne(args, ["all", "unreachable"]);
    const { ledger, context } = session;
    const matches = compileFilter(args.filter ?? "", REVISION_FILTERS);
    const tree =
      args.worktree && (await openRepository({ ...context, directory: resolve(context.directory, args.worktree) }));
    const revisions = (await filterByRef(ledger, session.catalogue, args)).filter(
      ({ id, capture }) =>
        hasIdPrefix(capture.payload.target.tree, args.object ?? "") && (!tree || wasMadeHere(tree, id)),
    );
    const [reviews, reach] = await Promise.all([
      loadReviews(ledger, revisions),
      measureReachability(ledger, revisions, args["integration-ref"]),
    ]);
    const matching = reviews.filter(matches);
    const shown = matching.filter(
      ({ revision }) => args.all || (mergeStatus(revision, reach) === "unreachable") === args.unreachable,
    );
    const entries = await Promise.all(
      shown.map(async ({ revision, assessments }) => {
        const view = revisionView(ledger, revision);
        const commitRange = await landingView(revision, reach);
        const sameChange = session.catalogue.filter(
          ({ capture }) => capture.payload.digest === revision.capture.payload.digest,
        );
        const groupedRevisionIds = sameChange.map(({ id }) => fullId("rev", id));
        return {
          ...view,
          commitRange,
          mergeStatus: commitRange.mergeStatus,
          groupedRevisionIds,
          currentAssessment: verdictView(assessments),
        };
      }),
    );
    const line = ({ revision, assessments }: Review): string =>
      `${revisionText(revision, reach)}  [${verdictText(assessments)}]`;
    const hidden = args.unreachable ? 0 : matching.length - shown.length;
    return {
      document: {
        ...eventSetView(reviews.flatMap(({ revision, feedback: facts }) => [...revision.events, ...facts])),
        revisionCount: entries.length,
        entries,
      },
      diagnostics: toDiagnostics({
        unreachable_hidden: hidden > 0 && `${hidden} more have commits that are on no branch; --all shows them`,
      }),
      text: () => listText("revision", shown.map(line)),
    };
  },
});
