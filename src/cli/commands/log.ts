import { openLedger } from "../../ledger/ledger.ts";
import { readLog } from "../../relay/log.ts";
import { command } from "../command.ts";
import { logText } from "../log-text.ts";
import { ID } from "../relay-args.ts";

export default command({
  summary: "Read a bean's channel",
  description:
    "Each line has its time, actor, role and signature state. Without the remote, it shows what is known here.",
  args: { id: ID },
  tool: {},
  examples: ["baton log k3x9"],
  run: async (args, context) => readLog(await openLedger(context), args.id),
  render: ({ events }, terminal) => logText(events, terminal),
});
