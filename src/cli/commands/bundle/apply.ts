import { resolve } from "node:path";
import { openLedger } from "#ledger";
import { applyBundle } from "#relay/offline";
import { isFile, missingFile, plural } from "#system";
import { combineErrors } from "#tasks";
import { command, flag, operand } from "../../args/command.ts";
import { filePath } from "../../args/values.ts";

export default command({
  meta: { description: "Take in a bundle, in a clone or in a new, empty repository" },
  details:
    "It asks no remote, and applying one twice changes nothing. Work that was done offline is judged and delivered by the next `baton sync`.",
  args: {
    file: operand("The bundle", filePath),
    "accept-trust": flag("Take a trust branch although the bundle changes its keys or delegations"),
  },
  notOverMcp: (args) => (args["accept-trust"] ? "--accept-trust changes whose word is trusted" : undefined),
  examples: ["baton bundle apply ../task.bundle"],
  async run(args, context) {
    const path = resolve(context.directory, args.file);
    if (!isFile(path)) throw missingFile(path, "check the bundle's path");
    const { applied, refusals } = await applyBundle(await openLedger(context), path, {
      trusting: args["accept-trust"],
    });
    return { applied, failure: combineErrors(refusals, applied) };
  },
  render: ({ applied: { events, branches, waiting } }) =>
    [
      `Took in ${plural(events, "new event")}${branches.length > 0 ? `, and the tips of ${branches.join(", ")}` : ""}.`,
      ...(waiting.length > 0
        ? ["`baton sync` delivers these, if they still hold:", ...waiting.map((line) => `  ${line}`)]
        : []),
    ].join("\n"),
  json: ({ applied }) => ({ success: true, ...applied }),
  failure: ({ failure }) => failure,
});
