import { resolve } from "node:path";
import { isAgent, shortActor } from "#identity";
import { openLedger } from "#ledger";
import { deliverIfPossible, readPlan, runSummary, startRun } from "#runs";
import { isInside, realPath, slashPath } from "#system";
import { checkRunLimits, currentActor, findBeanAnywhere } from "#tasks";
import { command, option, orStdin, requiredOption } from "../../args/command.ts";
import { readFileFlag } from "../../args/long-text.ts";
import { beanId, filePath } from "../../args/values.ts";

export default command({
  meta: { description: "Start a run from a plan, on a new branch, and print its id" },
  details:
    "The plan is YAML with `title` and `steps`, and optionally `budget` (attempts, tokens, time), `patience` and `trace`. A step has `id` and `title`, and optionally `check`, `not_covered`, `results` and `timeout`.",
  args: {
    plan: requiredOption(orStdin("The plan"), { value: "FILE", read: filePath }),
    bean: option("The bean that the run is for", { value: "ID", read: beanId }),
  },
  examples: ["baton run start --plan plan.yml --as codex"],
  async run(args, context) {
    const text = await readFileFlag(context, { file: args.plan, flag: "--plan" });
    const plan = readPlan(text, args.plan === "-" ? "stdin" : args.plan);
    const bean = args.bean && (await findBeanAnywhere(context, args.bean)).id;
    const ledger = await openLedger(context);
    const { top } = ledger.repository;
    const path = realPath(resolve(context.directory, args.plan));
    const actor = await currentActor(ledger);
    const planFile = args.plan !== "-" && isInside(top, path) ? slashPath(top, path) : undefined;
    const log = await startRun(ledger, { actor, plan, bean, planFile });
    const unchecked = log.run.plan.steps.filter(({ check }) => check === undefined);
    for (const { id, title } of unchecked)
      context.progress.warn(`step ${id} (${title}) has no check, and cannot be certified`);
    if (!isAgent(actor))
      context.progress.say(
        `The run acts as ${shortActor(actor)}, so someone else must decide if it stops. --as NAME starts one as an agent.`,
      );
    // Delivering may give the branch another name.
    const delivered = await deliverIfPossible(log, checkRunLimits);
    return {
      run: log.run.id,
      ...runSummary(log.run),
      unchecked: unchecked.map(({ id }) => id),
      delivered,
    };
  },
  render: ({ id }) => id,
});
