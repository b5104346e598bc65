import { openLedger } from "../../ledger/ledger.ts";
import { sync } from "../../relay/sync.ts";
import { plural } from "../../system/text.ts";
import { command } from "../command.ts";

export default command({
  summary: "Exchange events with the remote",
  description: "It sends the lines that were kept here, and restores any that the remote has lost.",
  args: {},
  examples: ["baton sync"],
  run: async (_args, context) => sync(await openLedger(context)),
  render: ({ remote, sent, received }) =>
    remote === null
      ? "There is no remote, so the ledger here is the only one."
      : `Sent ${plural(sent, "event")} to ${remote}, and received ${received}.`,
});
