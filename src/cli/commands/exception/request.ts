import { openLedger } from "#ledger";
import { requestException } from "#relay/acts";
import { command, orStdin, requiredOption } from "../../args/command.ts";
import { readTextOrStdin } from "../../args/long-text.ts";
import { ID } from "../../args/relay.ts";
import { nonBlank } from "../../args/values.ts";

export default command({
  meta: { description: "Ask the owner for an exception, and print the request's id" },
  details: "Until it is answered, `gate` and `push` stop. A ref of another repository is URL#REF.",
  args: {
    id: ID,
    allow: requiredOption("force:REF, push:REF, retry, cancel, or a limit in words", { value: "WHAT", read: nonBlank }),
    why: requiredOption(orStdin("The reason, with the numbers"), { value: "TEXT", read: nonBlank }),
  },
  tool: {},
  examples: ['baton exception request k3x9 --allow force:work --why "Commit 3f2a9c1 holds a 900 MB file"'],
  run: async ({ id, allow, why }, context) =>
    requestException(await openLedger(context), id, { allow, why: await readTextOrStdin(why, context) }),
  render: ({ request }) => request,
});
