import { filePatches, takeSnapshot, withRoomForObjects, workOutsideSnapshot } from "#git";
import {
  allRequests,
  feedbackView,
  fetchRevisionTrees,
  findRevision,
  fullId,
  loadEarlierReviews,
  markShown,
  staleDiagnostics,
} from "#review";
import { flag, option } from "../../args/command.ts";
import { atMostOne } from "../../args/exclusive.ts";
import { reviewCommand } from "../../args/review/command.ts";
import { ID_VALUE, REVISION_OPERAND } from "../../args/review/flags.ts";
import { feedbackText } from "../../text/review/events.ts";
import { overviewText } from "../../text/review/overview.ts";
import { patchText } from "../../text/review/patch.ts";

export default reviewCommand({
  meta: { description: "Show the change with its observations in place, under its verdict, checks and requests" },
  details: "Unlike the other review commands, it prints text unless --format json is given.",
  schema: "diff",
  format: "text",
  args: {
    revision: REVISION_OPERAND,
    live: flag("Show how this working tree has diverged from the revision"),
    since: option("Show what changed from this earlier capture", ID_VALUE),
  },
  examples: ["baton review diff k3x9", "baton review diff --live"],
  async run(args, { ledger, catalogue, trust, open }) {
    atMostOne(args, ["live", "since"]);
    const review = await open(args.revision);
    const { revision, observations: all } = review;
    const trees = await fetchRevisionTrees(ledger, revision);
    let from = args.live ? trees.to : trees.from;
    if (args.since) from = (await fetchRevisionTrees(ledger, findRevision(catalogue, args.since))).to;
    const files = args.live
      ? await withRoomForObjects(ledger.repository, async (repository) =>
          filePatches(repository, { from, to: (await takeSnapshot(repository)).tree }),
        )
      : await filePatches(ledger.repository, { from, to: trees.to });
    if (args.live)
      for (const line of (await workOutsideSnapshot(ledger.repository)).edits) ledger.context.progress.warn(line);
    // An observation's line numbers fit only the revision's own base and target, so it is left out of any other side.
    const observations = all.filter(
      ({ superseded, payload: { target } }) =>
        !superseded && !args.live && !(args.since && "side" in target && target.side === "old"),
    );
    const viewOptions = { revision, trust, body: true };
    if (!args.live) markShown(ledger, revision);
    const requests = allRequests(review);
    const overview = args.since
      ? requests.map((each) => feedbackText(each, viewOptions)).join("\n")
      : !args.live && overviewText(review, await loadEarlierReviews(ledger, catalogue, revision), trust);
    return {
      document: {
        revisionId: fullId("rev", revision.id),
        files: files.map(({ raw: _raw, ...file }) => file),
        observations: observations.map((each) => feedbackView(each, viewOptions)),
        inputRequests: requests.map((each) => feedbackView(each, viewOptions)),
      },
      diagnostics: staleDiagnostics(revision),
      text: (terminal) =>
        [overview, patchText(files, observations, { ...viewOptions, terminal }) || "There is no difference."]
          .filter(Boolean)
          .join("\n\n"),
    };
  },
});
