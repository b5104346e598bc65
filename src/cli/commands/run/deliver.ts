import { openLedger } from "../../../ledger/ledger.ts";

import { heldError } from "../../../ledger/snapshot/send.ts";
import { deliver } from "../../../runs/deliver.ts";
import { currentLog } from "../../../runs/log.ts";
import { command } from "../../command.ts";
import { RUN } from "../../run/session.ts";
import { ALLOW_SNAPSHOT } from "../../snapshot-args.ts";

export default command({
  summary: "Push whatever of a run the remote lacks",
  args: { run: RUN, "allow-snapshot": ALLOW_SNAPSHOT },
  examples: ["baton run deliver r-4471ab"],
  async run(args, context) {
    const log = await currentLog(await openLedger(context), args.run);
    const delivery = await deliver(log, { allow: args["allow-snapshot"], latest: false });
    return { run: log.run.id, branch: log.run.branch, remote: log.ledger.remote?.name ?? null, ...delivery };
  },
  render: ({ run, branch, remote, held }) =>
    remote === null
      ? `There is no remote, so ${run} is only here.`
      : `${remote} has the events of ${run}${held.length > 0 ? "" : `, ${branch} and its snapshots`}.`,
  failure: (result) => heldError(result.held, result, `baton run deliver ${result.run}`),
});
