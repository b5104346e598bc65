import { openLedger } from "#ledger";
import { oneLine, plural, usageError } from "#system";
import { syncAll } from "#tasks";
import { command, flag, options } from "../args/command.ts";
import { ALLOW_SNAPSHOT, snapshotId } from "../args/snapshot.ts";
import { nonBlank } from "../args/values.ts";

export default command({
  meta: {
    description: "Exchange events with the remote, deliver what was done offline, and send this clone's snapshots",
  },
  details:
    "It takes the deliveries of hosted sandboxes from the remote's branches, and restores any events that the remote has lost. It exits 3 if offline work no longer holds, which is then kept on a branch, and if a snapshot has a likely secret or a file over 50 MiB.",
  args: {
    from: options("Also take a delivery from this branch, although it lacks the bean's assignment", {
      value: "BRANCH",
      read: nonBlank,
    }),
    told: flag("With --from: take it although its executor had not read a note, which you passed on yourself"),
    "allow-snapshot": ALLOW_SNAPSHOT,
    "withhold-snapshot": options("Keep this snapshot on this machine for good", { value: "ID", read: snapshotId }),
  },
  tool: { without: ["told", "allow-snapshot", "withhold-snapshot"] },
  examples: ["baton sync", "baton sync --allow-snapshot 3f2a9c1b7d04"],
  async run({ from, told, ...args }, context) {
    if (told && from.length === 0) throw usageError("--told is for one delivery", "name its branch with --from BRANCH");
    const snapshots = { allow: args["allow-snapshot"], withhold: args["withhold-snapshot"] };
    return syncAll(await openLedger(context), snapshots, { from, told });
  },
  render: ({ report: { remote, sent, received, snapshots, comments, delivered } }) =>
    [
      ...delivered.flatMap(({ lines, pushed }) => [
        ...lines.map((line) => `Delivered ${line}`),
        ...pushed.map((ref) => `Pushed the work to ${oneLine(ref)}.`),
      ]),
      ...(comments > 0 ? [`Posted ${plural(comments, "comment")}.`] : []),
      remote === null
        ? "There is no remote, so the ledger here is the only one."
        : `Sent ${plural(sent, "event")}${snapshots.length > 0 ? ` and ${plural(snapshots.length, "snapshot")}` : ""} to ${remote}, and received ${received}.`,
    ].join("\n"),
  json: ({ report }) => ({ success: true, ...report }),
  failure: ({ failure }) => failure,
});
