import { openLedger } from "#ledger";
import { progress } from "#relay/acts";
import { command } from "../args/command.ts";
import { readText, TEXT_ARGS } from "../args/long-text.ts";
import { BRANCH, ID } from "../args/relay.ts";

export default command({
  meta: { description: "Post how far the work is, and add that to the bean" },
  details:
    "While you have unpushed work, the bean gets the line when it is next published. The file keeps the latest 20 lines, and `baton log` has all.",
  args: { id: ID, ...TEXT_ARGS, branch: BRANCH },
  tool: { without: ["file", "branch"] },
  examples: ['baton progress k3x9 "Reproduced it with a page size of 1"'],
  async run(args, context) {
    const text = await readText(args, context);
    return progress(await openLedger(context), args.id, { text, branch: args.branch });
  },
  render: ({ line }) => line,
});
