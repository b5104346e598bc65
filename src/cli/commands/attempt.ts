import { openLedger } from "#ledger";
import { explainAttempt } from "#relay/acts";
import { command, orStdin, requiredOption } from "../args/command.ts";
import { readTextOrStdin } from "../args/long-text.ts";
import { ID } from "../args/relay.ts";
import { nonBlank } from "../args/values.ts";

export default command({
  meta: { description: "Explain the last failed attempt" },
  details: "The cause goes into Attempts, and into the Brief of the next assignment.",
  args: { id: ID, cause: requiredOption(orStdin("Why it failed"), { value: "TEXT", read: nonBlank }) },
  examples: ['baton attempt k3x9 --cause "The index was built from an old catalogue"'],
  run: async (args, context) =>
    explainAttempt(await openLedger(context), args.id, await readTextOrStdin(args.cause, context)),
  render: ({ line }) => line,
});
