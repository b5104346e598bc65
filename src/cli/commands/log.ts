import { openLedger } from "#ledger";
import { readBeanLog } from "#tasks";
import { command } from "../args/command.ts";
import { ID } from "../args/relay.ts";
import { interleave, logText } from "../text/log.ts";

export default command({
  meta: { description: "Read a bean's channel, with its handoffs, blocked Checkpoints and review feedback" },
  details: "Each line has its time, actor, role and signature state. Without the remote, it shows what is known here.",
  args: { id: ID },
  tool: {},
  examples: ["baton log k3x9"],
  run: async (args, context) => readBeanLog(await openLedger(context), args.id),
  render: ({ events, left, reviews }, terminal) => logText(interleave(interleave(events, left), reviews), terminal),
});
