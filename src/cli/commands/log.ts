import { usesKeys } from "#identity";
import { knownTrust, openLedger } from "#ledger";
import { readBeanLog } from "#tasks";
import { command } from "../args/command.ts";
import { ID } from "../args/relay.ts";
import { interleave, logText } from "../text/log.ts";

export default command({
  meta: { description: "Read a bean's channel, with its handoffs, blocked Checkpoints and review feedback" },
  details:
    "Each line has its time, actor and role, and its signature state if that is invalid or the project enrols keys. Without the remote, it shows what is known here.",
  args: { id: ID },
  tool: {},
  examples: ["baton log k3x9"],
  async run(args, context) {
    const ledger = await openLedger(context);
    return { log: await readBeanLog(ledger, args.id), usesKeys: usesKeys((await knownTrust(ledger)).trust) };
  },
  render: ({ log: { events, left, reviews }, usesKeys }, terminal) =>
    logText(interleave(interleave(events, left), reviews), terminal, { usesKeys }),
  json: ({ log }) => ({ success: true, ...log }),
});
