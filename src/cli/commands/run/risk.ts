import { openLedger, pushIfReachable } from "#ledger";
import { appendRunEvent, openRun } from "#runs";
import { runActor } from "#tasks";
import { command } from "../../args/command.ts";
import { readText, TEXT_ARGS } from "../../args/long-text.ts";
import { RUN } from "../../args/run.ts";

export default command({
  meta: { description: "Record an unresolved risk" },
  args: { run: RUN, ...TEXT_ARGS },
  examples: ['baton run risk r-4471ab "The admin router calls the parser, and no test covers it"'],
  async run(args, context) {
    const text = await readText(args, context);
    const log = await openRun(await openLedger(context), args.run);
    const event = await appendRunEvent(log, await runActor(log), { type: "run.risk", payload: { text } });
    return { run: log.run.id, event, delivered: await pushIfReachable(log.ledger) };
  },
  render: ({ run }) => `Recorded a risk of ${run}.`,
});
