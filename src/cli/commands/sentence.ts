import { openLedger } from "#ledger";
import { formatSentence } from "#relay/rules";
import { handedBean, openRelay, warnIfStale } from "#relay/store";
import { command } from "../args/command.ts";
import { BRANCH, ID } from "../args/relay.ts";

export default command({
  meta: { description: "Print an assigned bean's sentence again" },
  args: { id: ID, branch: BRANCH },
  examples: ["baton sentence k3x9"],
  async run(args, context) {
    const synced = await openRelay(await openLedger(context), args.id, { allowStale: true, branch: args.branch });
    const { id, branch, relay } = synced;
    warnIfStale(synced);
    if (branch !== relay.assignment.payload.branch) await handedBean(synced);
    if (relay.state !== "assigned") context.progress.warn(`${id} is ${relay.state}, so nobody can claim it now`);
    return { id, sentence: formatSentence({ id, branch, repo: relay.assignment.payload.repo }) };
  },
  render: ({ sentence }) => sentence,
});
