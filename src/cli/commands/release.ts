import { openLedger } from "#ledger";
import { release } from "#relay/acts";
import { command, orStdin, requiredOption } from "../args/command.ts";
import { readTextOrStdin } from "../args/long-text.ts";
import { BRANCH, ID } from "../args/relay.ts";
import { nonBlank } from "../args/values.ts";

export default command({
  meta: { description: "Give the bean back, or decline it" },
  details:
    "Your commits and files stay as they are. From another checkout than the claim's, say who you are with --as.",
  args: { id: ID, why: requiredOption(orStdin("The reason"), { value: "TEXT", read: nonBlank }), branch: BRANCH },
  examples: ['baton release k3x9 --why "This machine cannot reach the mirror either"'],
  run: async ({ id, why, branch }, context) =>
    release(await openLedger(context), id, { why: await readTextOrStdin(why, context), branch }),
  render: ({ line }) => line,
});
