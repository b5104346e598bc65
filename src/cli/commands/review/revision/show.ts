import { filePatches } from "../../../../git/diff.ts";
import { fetchRevisionTrees } from "../../../../review/catalogue.ts";
import { landingDiagnostics, measureReachability } from "../../../../review/landing.ts";
import {
  assessmentView,
  eventSetView,
  landingView,
  observationView,
  requestView,
  revisionView,
  staleDiagnostics,
  validationView,
  verdictView,
} from "../../../../review/view.ts";
import { BatonError, keepOwnError } from "../../../../system/error.ts";
import { oneLine } from "../../../../system/text.ts";
import { option } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import {
  INCLUDE_BODY,
  INTEGRATION_REF,
  REVISION_OPERAND,
  readRevision,
  TRACK_FILTER,
} from "../../../args/review/flags.ts";
import { nonBlank } from "../../../args/values.ts";
import {
  assessmentText,
  observationText,
  requestText,
  revisionText,
  validationText,
  verdictText,
} from "../../../text/review/events.ts";
import { onTrack } from "../../../text/review/output.ts";

export default reviewCommand({
  meta: { description: "Show all of a revision: its facts, where it landed, and its whole patch" },
  details: "This grows with the change. The list commands do not.",
  schema: "revision",
  args: {
    id: REVISION_OPERAND,
    revision: option("The same as ID", { value: "ID", read: nonBlank }),
    track: TRACK_FILTER,
    "include-body": INCLUDE_BODY,
    "integration-ref": INTEGRATION_REF,
  },
  examples: ["baton review revision show 3f2a9c1b --format text"],
  async run(args, { ledger, trust, open }) {
    const review = await open(readRevision({ revision: args.revision, "exact-revision": args.id }));
    const { revision } = review;
    const viewing = { revision, trust, body: args["include-body"] };
    const reach = await measureReachability(ledger, [revision], args["integration-ref"]);
    // What was said of a revision can be read even where its files cannot be had.
    const ends = await fetchRevisionTrees(ledger, revision).catch(keepOwnError);
    const files = ends instanceof BatonError ? [] : await filePatches(ledger.repository, ends);
    const observations = onTrack(review.observations, args.track);
    const checks = onTrack(review.validations, args.track);
    const requests = onTrack(review.requests, args.track);
    const assessments = onTrack(review.assessments, args.track);
    const commitRange = await landingView(revision, reach, ledger);
    return {
      document: {
        ...eventSetView([...revision.events, ...review.feedback]),
        revision: revisionView(ledger, revision),
        filters: { trackId: args.track, includeBody: viewing.body },
        summary: revision.capture.payload.diffstat,
        currentAssessment: verdictView(assessments),
        observations: observations.map((each) => observationView(each, viewing)),
        inputRequests: requests.map((each) => requestView(each, viewing)),
        assessments: assessments.map((each) => assessmentView(each, viewing)),
        validationChecks: checks.map((each) => validationView(each, viewing)),
        rows: files.map(({ raw: _raw, ...file }) => file),
        commitRange,
      },
      diagnostics: [
        ...staleDiagnostics(revision),
        ...(await landingDiagnostics(ledger, revision)),
        ...(ends instanceof BatonError ? [{ code: "snapshot_missing", message: `${ends.message}; ${ends.hint}` }] : []),
      ],
      text: (terminal) =>
        Object.entries({
          Revision: [revisionText(revision, reach), `Verdict: ${verdictText(assessments)}`],
          Files: files.map(({ status, path, oldPath }) =>
            oneLine(`${status} ${oldPath === path ? path : `${oldPath} → ${path}`}`),
          ),
          Observations: observations.map((each) => observationText(each, viewing)),
          Checks: checks.map((each) => validationText(each, viewing)),
          Requests: requests.map((each) => requestText(each, viewing)),
          Assessments: assessments.map((each) => assessmentText(each, viewing)),
        })
          .flatMap(([heading, lines]) =>
            lines.length > 0 ? [terminal.paint("bold", heading.toUpperCase()), ...lines].join("\n") : [],
          )
          .join("\n\n"),
    };
  },
});
