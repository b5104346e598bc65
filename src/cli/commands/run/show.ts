import { openLedger } from "../../../ledger/ledger.ts";

import { expiryOf } from "../../../runs/expiry.ts";
import { currentLog } from "../../../runs/log.ts";
import { attemptView, runSummary } from "../../../runs/view.ts";
import { command, flag } from "../../args/command.ts";
import { documentOf, RUN } from "../../run/session.ts";

export default command({
  meta: { description: "Print a run's document, and say whether the base branch has moved since" },
  args: { run: RUN, full: flag("Cut nothing: every attempt at the step, failing name and risk") },
  examples: ["baton run show r-4471ab"],
  async run(args, context) {
    const log = await currentLog(await openLedger(context), args.run);
    const { run } = log;
    return {
      run: run.id,
      ...runSummary(run),
      steps: run.plan.steps,
      attempts: run.attempts.map(attemptView),
      risks: run.risks,
      failing: run.attempts.findLast(({ result }) => result)?.result?.failing ?? [],
      base_moved: (await expiryOf(log)).base ?? null,
      document: await documentOf(log, args),
    };
  },
  render: ({ document }, terminal) => terminal.markdown(document),
});
