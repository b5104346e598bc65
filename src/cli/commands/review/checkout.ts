import { resolve } from "node:path";
import { briefId, findRevision, fullId, rebuild } from "#review";
import { operand } from "../../args/command.ts";
import { reviewCommand } from "../../args/review/command.ts";
import { filePath, nonBlank } from "../../args/values.ts";

export default reviewCommand({
  meta: { description: "Rebuild a revision's exact tree in a new folder" },
  schema: "checkout",
  args: { revision: operand("The revision", nonBlank), dir: operand("A folder that is new or empty", filePath) },
  examples: ["baton review checkout 3f2a9c1b ../under-review"],
  async run(args, { ledger, catalogue, context }) {
    const revision = findRevision(catalogue, args.revision);
    const path = resolve(context.directory, args.dir);
    await rebuild(ledger, revision, path);
    return {
      document: { revisionId: fullId("rev", revision.id), path, treeOid: revision.capture.payload.target.tree },
      text: () => `Rebuilt ${briefId("rev", revision.id)} in ${path}`,
    };
  },
});
