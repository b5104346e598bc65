import { resolve } from "node:path";
import { briefId, fullId, markShown, namedRevision, rebuild } from "#review";
import { operand } from "../../args/command.ts";
import { reviewCommand } from "../../args/review/command.ts";
import { filePath, nonBlank } from "../../args/values.ts";

export default reviewCommand({
  meta: { description: "Rebuild a revision's exact tree in a new folder" },
  schema: "checkout",
  args: {
    revision: operand("A revision, or a bean for its current one", nonBlank),
    dir: operand("A folder that is new or empty", filePath),
  },
  examples: ["baton review checkout k3x9 ../under-review"],
  async run(args, { ledger, catalogue, context }) {
    const revision = namedRevision(ledger, catalogue, args.revision);
    const path = resolve(context.directory, args.dir);
    await rebuild(ledger, revision, path);
    markShown(ledger, revision);
    return {
      document: { revisionId: fullId("rev", revision.id), path, treeOid: revision.capture.payload.target.tree },
      text: () => `Rebuilt ${briefId("rev", revision.id)} in ${path}`,
    };
  },
});
