import { openLedger } from "#ledger";
import {
  DISPOSITIONS,
  deliverIfPossible,
  loadRunDocument,
  readQuestion,
  reasonToStop,
  refuseAdvice,
  runSummary,
  stopRun,
  withRefreshedRun,
} from "#runs";
import { checkRunLimits, runActor } from "#tasks";
import { command, option, options } from "../../args/command.ts";
import { RUN } from "../../args/run.ts";
import { nonBlank, oneOf } from "../../args/values.ts";

export default command({
  meta: { description: "Stop a run, or add to one that the policy stopped, and print its decision request" },
  details: "A question or an option that recommends is refused.",
  args: {
    run: RUN,
    question: option("What a person has to decide", { value: "TEXT", read: nonBlank }),
    option: options("One answer, and what follows from it", { value: '"LABEL: CONSEQUENCE"', read: nonBlank }),
    why: option("Why the run could not decide", { value: "TEXT", read: nonBlank }),
    disposition: option(
      "What becomes of uncertified work: preserve on a ref (the default), discard, or leave in the tree",
      { value: "WHAT", read: oneOf(DISPOSITIONS) },
    ),
  },
  examples: [
    'baton run stop r-4471ab --question "Keep the lowercase cookie name?" --option "Yes: six callers change" --option "No: two internal jobs break"',
  ],
  async run(args, context) {
    const question = readQuestion(args.question, args.option);
    refuseAdvice("--why", args.why ?? "");
    const ledger = await openLedger(context);
    return withRefreshedRun(ledger, args.run, async (log) => {
      const { run } = log;
      const { why, disposition } = args;
      const reason = reasonToStop(run) ?? "asked";
      await stopRun(log, { actor: await runActor(log), reason, question, why, disposition });
      const delivered = await deliverIfPossible(log, checkRunLimits);
      return { run: run.id, ...runSummary(run), delivered, document: await loadRunDocument(log) };
    });
  },
  render: ({ document }, terminal) => terminal.markdown(document),
});
