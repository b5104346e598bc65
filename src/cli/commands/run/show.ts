import { openLedger } from "#ledger";
import { attemptView, findPatterns, loadRunDocument, measureRunDrift, refreshRun, runSummary } from "#runs";
import { command, flag } from "../../args/command.ts";
import { RUN } from "../../args/run.ts";

export default command({
  meta: { description: "Print a run's document, and say whether the base branch has moved since" },
  args: { run: RUN, full: flag("Cut nothing: the diff, and every attempt at the step, failure and risk") },
  examples: ["baton run show r-4471ab"],
  async run(args, context) {
    const log = await refreshRun(await openLedger(context), args.run);
    const { run } = log;
    return {
      run: run.id,
      ...runSummary(run),
      steps: run.plan.steps,
      attempts: run.attempts.map(attemptView),
      risks: run.risks,
      failing: run.attempts.findLast(({ result }) => result)?.result?.failing ?? [],
      failures: run.attempts.findLast(({ result }) => result)?.result?.failures ?? [],
      findings: findPatterns(run),
      base_moved: (await measureRunDrift(log)).base ?? null,
      document: await loadRunDocument(log, args),
    };
  },
  render: ({ document }, terminal) => terminal.markdown(document),
});
