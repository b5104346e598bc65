import { openLedger } from "../../ledger/ledger.ts";
import { heldError, sendSnapshots, withholdSnapshots } from "../../ledger/snapshot/send.ts";
import { sync } from "../../relay/sync.ts";
import { plural } from "../../system/text.ts";
import { command, options } from "../command.ts";
import { ALLOW_SNAPSHOT, snapshotId } from "../snapshot-args.ts";

export default command({
  summary: "Exchange events with the remote, and send it this clone's snapshots",
  description:
    "It restores any events that the remote has lost. A snapshot with a likely secret, or a file over 50 MiB, is held back with exit 3.",
  args: {
    "allow-snapshot": ALLOW_SNAPSHOT,
    "withhold-snapshot": options("Keep this snapshot on this machine for good", { value: "ID", read: snapshotId }),
  },
  examples: ["baton sync", "baton sync --allow-snapshot 3f2a9c1b7d04"],
  async run(args, context) {
    const ledger = await openLedger(context);
    await withholdSnapshots(ledger, args["withhold-snapshot"]);
    return { ...(await sync(ledger)), ...(await sendSnapshots(ledger, { allow: args["allow-snapshot"] })) };
  },
  render: ({ remote, sent, received, snapshots }) =>
    remote === null
      ? "There is no remote, so the ledger here is the only one."
      : `Sent ${plural(sent, "event")}${snapshots.length > 0 ? ` and ${plural(snapshots.length, "snapshot")}` : ""} to ${remote}, and received ${received}.`,
  failure: (result) => heldError(result.held, result),
});
