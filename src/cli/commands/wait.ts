import { openLedger } from "../../ledger/ledger.ts";
import { waitForLines } from "../../relay/wait.ts";
import { parseDuration } from "../../system/time.ts";
import { command, option } from "../command.ts";
import { logText } from "../log-text.ts";
import { ID } from "../relay-args.ts";
import { duration } from "../values.ts";

export default command({
  summary: "Wait until someone else has posted since you last read, and print that",
  args: {
    id: ID,
    timeout: option("Give up after this long, with exit 3; by default, never", { value: "DURATION", read: duration }),
  },
  examples: ["baton wait k3x9 --timeout 30m"],
  run: async (args, context) => waitForLines(await openLedger(context), args.id, parseDuration(args.timeout ?? "")),
  render: ({ events }, terminal) => logText(events, terminal),
});
