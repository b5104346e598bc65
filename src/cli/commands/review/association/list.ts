import { fullId, landingDiagnostics, landingView, measureReachability } from "#review";
import { flag, option } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { INTEGRATION_REF, REVISION, REVISION_OPERAND, readRevision } from "../../../args/review/flags.ts";
import { oneOf } from "../../../args/values.ts";
import { listText } from "../../../text/review/events.ts";

export default reviewCommand({
  meta: { description: "List the commits and branches that a revision is tied to" },
  schema: "association-list",
  args: {
    id: REVISION_OPERAND,
    revision: REVISION,
    axis: option("Only commit or ref", { value: "AXIS", read: oneOf(["commit", "ref"]) }),
    current: flag("Leave out those that were withdrawn"),
    "integration-ref": INTEGRATION_REF,
  },
  examples: ["baton review association list k3x9 --current"],
  async run(args, { ledger, open }) {
    const { revision } = await open(readRevision(args));
    const all = await landingView(
      revision,
      await measureReachability(ledger, [revision], args["integration-ref"]),
      ledger,
    );
    const landing = {
      ...all,
      ...(args.axis === "ref" && { currentCommits: [], withdrawnCommits: [] }),
      ...(args.axis === "commit" && { currentRefs: [], withdrawnRefs: [] }),
      ...(args.current && { withdrawnCommits: [], withdrawnRefs: [] }),
    };
    const lines = [
      ...landing.currentCommits.map((each) => [each.commitAssociationId, each.commitOid, each.condition]),
      ...landing.withdrawnCommits.map((each) => [each.commitAssociationId, each.commitOid, "withdrawn"]),
      ...landing.currentRefs.map((each) => [each.refAssociationId, each.refName, each.continuity]),
      ...landing.withdrawnRefs.map((each) => [each.refAssociationId, each.refName, "withdrawn"]),
    ].map((row) => row.join("  ").replace(/:sha256:(\w{12})\w+/, ":$1"));
    return {
      document: { revisionId: fullId("rev", revision.id), ...landing },
      diagnostics: await landingDiagnostics(ledger, revision),
      text: () => listText("association", lines),
    };
  },
});
