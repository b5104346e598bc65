import { isAgent, shortActor } from "#identity";
import { openLedger } from "#ledger";
import { deliverIfPossible, runSummary, startRun } from "#runs";
import { usageError } from "#system";
import { beanPlan, checkRunLimits, currentActor, findBeanAnywhere, heldRelay, startRunInClaim } from "#tasks";
import { command, option, orStdin } from "../../args/command.ts";
import { readPlanFile } from "../../args/run.ts";
import { beanId, filePath } from "../../args/values.ts";

export default command({
  meta: { description: "Start a run from a plan, on a new branch, and print its id" },
  details:
    "The plan is YAML with `title` and `steps`, and optionally `budget` (attempts, tokens, time), `patience` and `trace`. A step has `id` and `title`, and optionally `check`, `not_covered`, `results` (the JUnit XML or TAP that the check writes) and `timeout` (30m). Checks run at the top of the tree. An untracked plan or file of results is never committed. Where this working tree holds the claim on --bean, the run stays on the handed branch, and with no plan its one step is the bean's task.",
  args: {
    plan: option(orStdin("The plan"), { value: "FILE", read: filePath }),
    bean: option("The bean that the run is for", { value: "ID", read: beanId }),
  },
  examples: ["baton run start --plan plan.yml --as codex", "baton run start --bean k3x9"],
  async run(args, context) {
    const ledger = await openLedger(context);
    const given = args.plan === undefined ? undefined : await readPlanFile(ledger, context, args.plan);
    const bean = args.bean && (await findBeanAnywhere(context, args.bean)).id;
    const relay = bean ? await heldRelay(ledger, bean) : undefined;
    const plan = given?.plan ?? (relay && beanPlan(relay, {}));
    if (plan === undefined)
      throw usageError(
        "--plan is missing",
        `add --plan FILE${bean ? `, or first run \`baton claim ${bean}\` here` : ""}`,
      );
    const actor = await currentActor(ledger, relay);
    const options = { actor, plan, planFile: given?.planFile };
    const log = await (relay ? startRunInClaim(ledger, relay, options) : startRun(ledger, { ...options, bean }));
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
