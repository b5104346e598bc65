import { openLedger } from "#ledger";
import { deliverIfPossible, resumeRun, runSummary, stepPrompt, withRefreshedRun } from "#runs";
import { checkRunLimits, runActor } from "#tasks";
import { command, flag } from "../../args/command.ts";
import { RUN } from "../../args/run.ts";

export default command({
  meta: { description: "Go on with a run whose question has been answered, in any clone" },
  details:
    "It checks out the run's branch, and prints the step with the answer. A budget that was spent is granted again.",
  args: { run: RUN, restore: flag("Bring back the work that the stop preserved") },
  examples: ["baton run resume r-4471ab --restore"],
  async run(args, context) {
    const ledger = await openLedger(context);
    return withRefreshedRun(ledger, args.run, async (log) => {
      const restored = await resumeRun(log, { actor: await runActor(log), restore: args.restore });
      const delivered = await deliverIfPossible(log, checkRunLimits);
      const prompt = stepPrompt(log.run, ledger.repository.top);
      return { run: log.run.id, ...runSummary(log.run), restored, delivered, prompt };
    });
  },
  render: ({ prompt }) => prompt,
});
