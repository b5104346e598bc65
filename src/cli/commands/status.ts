import { openLedger } from "../../ledger/ledger.ts";
import { readStatus } from "../../relay/status/status.ts";
import { command, optionalOperand } from "../command.ts";
import { statusText } from "../status-text.ts";
import { filled } from "../values.ts";

export default command({
  summary: "Show every open handoff, with who acts next and how",
  description: "Those that need someone come first. Without the remote, it shows what is known here.",
  args: { id: optionalOperand("Only this bean, open or not, with its items and exceptions", filled) },
  examples: ["baton status", "baton status k3x9"],
  run: async (args, context) => readStatus(await openLedger(context), args.id),
  render: ({ handoffs }, terminal, args) => statusText(handoffs, terminal, { detailed: args.id !== undefined }),
});
