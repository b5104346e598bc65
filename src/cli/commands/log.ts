import { openLedger } from "#ledger";
import { readLog } from "#relay/acts";
import { command } from "../args/command.ts";
import { ID } from "../args/relay.ts";
import { logText } from "../text/log.ts";

export default command({
  meta: { description: "Read a bean's channel" },
  details: "Each line has its time, actor, role and signature state. Without the remote, it shows what is known here.",
  args: { id: ID },
  tool: {},
  examples: ["baton log k3x9"],
  run: async (args, context) => readLog(await openLedger(context), args.id),
  render: ({ events }, terminal) => logText(events, terminal),
});
