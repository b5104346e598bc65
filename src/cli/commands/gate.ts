import { openLedger } from "#ledger";
import { passGate } from "#relay/acts";
import { openRelay } from "#relay/store";
import { command } from "../args/command.ts";
import { ID } from "../args/relay.ts";

export default command({
  meta: { description: "Ask whether you may go on, before a step that cannot be undone" },
  details:
    "Exits 3 if a note is unread (it then counts as read), the claim is gone, a pin has moved, or a request for an exception is unanswered.",
  args: { id: ID },
  tool: {},
  examples: ["baton gate k3x9"],
  run: async (args, context) => passGate(await openRelay(await openLedger(context), args.id)),
  render: ({ id }) => `${id}: go on. The claim is yours, the inputs match, and nothing on the channel waits for you.`,
});
