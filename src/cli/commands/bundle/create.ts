import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { heldSnapshotsError, openLedger } from "#ledger";
import { createBundle } from "#relay/offline";
import { BatonError, plural, requireFolderOf, shellWord } from "#system";
import { command, operand, operands, options } from "../../args/command.ts";
import { ALLOW_SNAPSHOT } from "../../args/snapshot.ts";
import { filePath, nonBlank, uncheckedBeanId } from "../../args/values.ts";

export default command({
  meta: { description: "Write what another machine needs to one git bundle" },
  details:
    "It holds the ledger, the snapshots, the published branches, the git inputs, and what was done here offline.",
  args: {
    file: operand("The bundle; an earlier bundle there is replaced", filePath),
    id: operands("Only these beans' branches, inputs and offline work", { required: false, read: uncheckedBeanId }),
    since: options("Leave out the history of this commit, which the other machine has", {
      value: "COMMIT",
      read: nonBlank,
    }),
    "allow-snapshot": ALLOW_SNAPSHOT,
  },
  examples: ["baton bundle create ../task.bundle k3x9", "baton bundle create ../done.bundle --since origin/main"],
  async run(args, context) {
    const path = resolve(context.directory, args.file);
    // The folder may be on a USB stick that is not mounted, so it is not created.
    requireFolderOf(path, "make it, or mount it");
    const start = existsSync(path)
      ? await Bun.file(path)
          .slice(0, 16)
          .text()
          .catch(() => "folder")
      : "";
    if (start !== "" && !/^# v\d git bundle/.test(start))
      throw new BatonError("EXISTS", `${path} is there already, and is not a bundle`, { hint: "name a new file" });
    return createBundle(await openLedger(context), {
      path,
      ids: args.id,
      since: args.since,
      allow: args["allow-snapshot"],
    });
  },
  render: ({ path, beans, branches, events, waiting, inputs, snapshots }) =>
    [
      `Wrote ${path}${beans.length > 0 ? ` for ${beans.join(", ")}` : ""}.`,
      `Branches: ${branches.length}. Events: ${events}, and ${waiting} to be delivered. ${plural(inputs, "input")}, ${plural(snapshots.length, "snapshot")}.`,
      "On the other machine: `baton bundle apply FILE`",
    ].join("\n"),
  failure: (result) => heldSnapshotsError(result.held, result, `baton bundle create ${shellWord(result.path)}`),
});
