import { openLedger } from "#ledger";
import { report } from "#relay/acts";
import { REPORT_KINDS } from "#relay/rules";
import { command, flag, listChoices, operand, option } from "../args/command.ts";
import { readText, TEXT_ARGS } from "../args/long-text.ts";
import { ID } from "../args/relay.ts";
import { nonBlank, oneOf } from "../args/values.ts";

export default command({
  meta: { description: "Post one line to the channel" },
  details:
    "After `refused` or `blocked`, stop and wait: `gate` exits 3 until someone answers, or you take it back with `started`. `claim` and `ready` post `started` and `done` themselves.",
  args: {
    id: ID,
    kind: operand(listChoices(REPORT_KINDS), oneOf(REPORT_KINDS)),
    ...TEXT_ARGS,
    item: option("The item of Done when that it is about", { value: "NAME", read: nonBlank }),
    here: flag("In a hosted sandbox, with no claim: commit the line on this branch"),
  },
  tool: { without: ["file"] },
  examples: [
    'baton report k3x9 blocked "npm ci: the mirror answers 403"',
    'baton report k3x9 done "671 entries" --item index',
  ],
  async run(args, context) {
    const text = await readText(args, context);
    return report(await openLedger(context), args.id, { kind: args.kind, text, item: args.item }, args);
  },
  render: ({ line }) => line,
});
