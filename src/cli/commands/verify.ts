import { openLedger } from "#ledger";
import { resultLines, verify } from "#relay/acts";
import { usageError } from "#system";
import { command, options } from "../args/command.ts";
import { messageArgs, readMessage } from "../args/long-text.ts";
import { BRANCH, ID } from "../args/relay.ts";
import { nonBlank } from "../args/values.ts";

export default command({
  meta: { description: "Run the checks as assigned on a fresh clone, and close the bean or send it back" },
  details: "Exits 5 if an item fails: the attempt is recorded, the claim ends, and the bean is todo again.",
  args: {
    id: ID,
    confirm: options("An item in prose that you have seen to hold", { value: "NUMBER", read: nonBlank }),
    reject: options("An item in prose that does not hold", { value: "NUMBER", read: nonBlank }),
    ...messageArgs("What you found"),
    branch: BRANCH,
  },
  tool: { without: ["message-file", "branch"] },
  examples: ["baton verify k3x9", 'baton verify k3x9 --reject 2 -m "The changelog does not mention it"'],
  async run(args, context) {
    const { confirm, reject, branch } = args;
    const both = confirm.find((item) => reject.includes(item));
    if (both !== undefined)
      throw usageError(`item ${both} is both confirmed and rejected`, "give it to one of the two");
    const message = await readMessage(args, context);
    return verify(await openLedger(context), args.id, { confirm, reject, message, branch });
  },
  render: ({ results, line }) => [...resultLines(results), line].join("\n"),
});
