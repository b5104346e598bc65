import { openLedger } from "#ledger";
import { localBranch, restoreRun, unfinishedSnapshot, withRefreshedRun } from "#runs";

import { command } from "../../args/command.ts";
import { RUN } from "../../args/run.ts";

export default command({
  meta: { description: "Check out a run's branch with its uncertified work, and record nothing" },
  details:
    "For a run that has not stopped, that is the tree of its last attempt, so a run whose sandbox has gone can go on here.",
  args: { run: RUN },
  examples: ["baton run restore r-4471ab"],
  async run(args, context) {
    const ledger = await openLedger(context);
    return withRefreshedRun(ledger, args.run, async (log) => {
      const snapshot = unfinishedSnapshot(log.run);
      await restoreRun(log, snapshot);
      return { run: log.run.id, branch: await localBranch(log), snapshot: snapshot ?? null };
    });
  },
  render: ({ branch, snapshot }) => `On ${branch}${snapshot ? ", with the run's uncertified work" : ""}.`,
});
