import { filePatches } from "#git";
import {
  allRequests,
  eventSetView,
  type Feedback,
  feedbackView,
  fetchRevisionTrees,
  landingDiagnostics,
  landingView,
  markShown,
  measureReachability,
  onTrack,
  revisionView,
  staleDiagnostics,
  verdictText,
  verdictView,
} from "#review";
import { BatonError, keepOwnError, oneLine } from "#system";
import { option } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import {
  ID_VALUE,
  INCLUDE_BODY,
  INTEGRATION_REF,
  REVISION_OPERAND,
  readRevision,
  TRACK_FILTER,
} from "../../../args/review/flags.ts";
import { feedbackText, revisionText } from "../../../text/review/events.ts";

export default reviewCommand({
  meta: { description: "Show all of a revision: its feedback, where it landed, and its whole patch" },
  details: "This grows with the change. The list commands do not.",
  schema: "revision",
  args: {
    id: REVISION_OPERAND,
    revision: option("The same as ID", ID_VALUE),
    track: TRACK_FILTER,
    "include-body": INCLUDE_BODY,
    "integration-ref": INTEGRATION_REF,
  },
  examples: ["baton review revision show k3x9 --format text"],
  async run(args, { ledger, trust, open }) {
    const review = await open(readRevision(args));
    const { revision } = review;
    const viewOptions = { revision, trust, body: args["include-body"] };
    const reach = await measureReachability(ledger, [revision], args["integration-ref"]);
    // The feedback can be shown even if the snapshot cannot be fetched.
    const trees = await fetchRevisionTrees(ledger, revision).catch(keepOwnError);
    const files = trees instanceof BatonError ? [] : await filePatches(ledger.repository, trees);
    if (!(trees instanceof BatonError)) markShown(ledger, revision);
    const observations = onTrack(review.observations, args.track);
    const checks = onTrack(review.validations, args.track);
    const requests = onTrack(allRequests(review), args.track);
    const assessments = onTrack(review.assessments, args.track);
    const view = (each: Feedback): object => feedbackView(each, viewOptions);
    const text = (each: Feedback): string => feedbackText(each, viewOptions);
    const commitRange = await landingView(revision, reach, ledger);
    return {
      document: {
        ...eventSetView([...revision.events, ...review.feedback]),
        revision: revisionView(ledger, revision),
        filters: { trackId: args.track, includeBody: viewOptions.body },
        summary: revision.capture.payload.diffstat,
        currentAssessment: verdictView(assessments),
        observations: observations.map(view),
        inputRequests: requests.map(view),
        assessments: assessments.map(view),
        validationChecks: checks.map(view),
        rows: files.map(({ raw: _raw, ...file }) => file),
        commitRange,
      },
      diagnostics: [
        ...staleDiagnostics(revision),
        ...(await landingDiagnostics(ledger, revision)),
        ...(trees instanceof BatonError
          ? [{ code: "snapshot_missing", message: `${trees.message}; ${trees.hint}` }]
          : []),
      ],
      text: (terminal) =>
        Object.entries({
          Revision: [revisionText(revision, reach), `Verdict: ${verdictText(assessments)}`],
          Files: files.map(({ status, path, oldPath }) =>
            oneLine(`${status} ${oldPath === path ? path : `${oldPath} → ${path}`}`),
          ),
          Observations: observations.map(text),
          Checks: checks.map(text),
          Requests: requests.map(text),
          Assessments: assessments.map(text),
        })
          .flatMap(([heading, lines]) =>
            lines.length > 0 ? [terminal.paint("bold", heading.toUpperCase()), ...lines].join("\n") : [],
          )
          .join("\n\n"),
    };
  },
});
