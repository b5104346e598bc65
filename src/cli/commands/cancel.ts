import { openLedger } from "../../ledger/ledger.ts";
import { cancel } from "../../relay/acts/release.ts";
import { command, option, orStdin } from "../args/command.ts";
import { readReason } from "../args/long-text.ts";
import { BRANCH, ID } from "../args/relay.ts";
import { filled } from "../args/values.ts";

export default command({
  meta: { description: "Withdraw an assignment" },
  details: "The bean becomes an ordinary one again. Ending a live claim takes the owner's exception `cancel`.",
  args: { id: ID, why: option(orStdin("The reason"), { value: "TEXT", read: filled }), branch: BRANCH },
  examples: ['baton cancel k3x9 --why "The mirror is back"'],
  run: async ({ id, why, branch }, context) =>
    cancel(await openLedger(context), id, { why: why && (await readReason(why, context)), branch }),
  render: ({ line }) => line,
});
