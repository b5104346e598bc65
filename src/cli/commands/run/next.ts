import { openLedger } from "#ledger";

import { currentStep, openRun, requireState, stepPrompt } from "#runs";
import { command } from "../../args/command.ts";
import { RUN } from "../../args/run.ts";

export default command({
  meta: { description: "Print the current step as a prompt for the run's agent, with what has been tried" },
  details: "Exits 3 once the run has stopped or finished, which ends a loop.",
  args: { run: RUN },
  examples: ["baton run next r-4471ab"],
  async run(args, context) {
    const { ledger, run } = await openRun(await openLedger(context), args.run);
    requireState(run, ["running"]);
    return { run: run.id, step: currentStep(run), prompt: stepPrompt(run, ledger.repository.top) };
  },
  render: ({ prompt }) => prompt,
});
