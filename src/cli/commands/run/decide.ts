import { shortActor } from "#identity";
import { openLedger, pushIfReachable } from "#ledger";
import { decideRun, measureRunDrift, refreshRun, runSummary } from "#runs";
import { currentActor } from "#tasks";
import { command, requiredOption } from "../../args/command.ts";
import { messageArgs, readMessage } from "../../args/long-text.ts";
import { RUN } from "../../args/run.ts";
import { count } from "../../args/values.ts";
import { resumeCommand } from "../../text/run-state.ts";

export default command({
  meta: { description: "Answer a stopped run's question, as someone other than its actor" },
  args: {
    run: RUN,
    option: requiredOption("The number of the option", { value: "N", read: count }),
    ...messageArgs("What the run's agent should know"),
  },
  examples: ['baton run decide r-4471ab --option 1 -m "Keep it until the two jobs have moved"'],
  async run(args, context) {
    const note = await readMessage(args, context);
    const log = await refreshRun(await openLedger(context), args.run);
    await decideRun(log, { actor: await currentActor(log.ledger), option: args.option, note });
    const { base } = await measureRunDrift(log);
    if (base?.overlap.length)
      context.progress.warn(
        `${base.branch} has since changed files that the run touched, so the options may have other consequences now`,
      );
    return { run: log.run.id, ...runSummary(log.run), delivered: await pushIfReachable(log.ledger) };
  },
  render({ id, state, stop, claim, actor }) {
    const next = {
      decided: claim
        ? "It goes on where the claim is held: `baton work` takes it up, at once if it is watching."
        : `Its agent, ${shortActor(actor)}, goes on with \`${resumeCommand({ id, stop })}\`.`,
      "taken-over": `\`baton run restore ${id}\` checks out its work.`,
    };
    return `Recorded option ${stop?.decision?.option} for ${id}. ${state === "decided" || state === "taken-over" ? next[state] : "Its branch stays."}`;
  },
});
