import * as v from "valibot";
import { expandActor } from "#identity";
import { type Ledger, openLedger } from "#ledger";
import { parseAmount } from "#runs";
import { parseDuration, stop, usageError } from "#system";
import {
  AGENT_ROWS,
  chooseAgent,
  type Execution,
  previewWork,
  type WorkOutcome,
  type WorkPreview,
  type WorkScreen,
  withWorkReport,
  workOnBeans,
  workOnPlan,
} from "#tasks";
import { type ArgumentValues, command, flag, operands, option } from "../args/command.ts";
import { splitAtDashes } from "../args/parser/parse.ts";
import { readPlanFile } from "../args/run.ts";
import { actor, beanId, count, duration, filePath, nonBlank, suggesting } from "../args/values.ts";
import { HOW_AGENT_IS_CALLED, outcomeText, previewText } from "../text/work/outcome.ts";
import { withWorkScreen } from "../text/work/screen.ts";

const DEFAULTS = { attempts: 8, timeout: "30m" };
const MAX_JOBS = 64;

const ARGS = {
  id: operands("Beans, or the epics above them; by default, all that is free. After --: the agent's command", {
    required: false,
    read: beanId,
  }),
  agent: option(`One of ${Object.keys(AGENT_ROWS).join(", ")}, or a name under agents in the config`, {
    value: "NAME",
    read: suggesting(Object.keys(AGENT_ROWS)),
  }),
  jobs: option("How many agents work at once; by default, 1", {
    value: "N",
    alias: "j",
    read: v.pipe(count, v.maxValue(MAX_JOBS, `is more than ${MAX_JOBS}`)),
  }),
  land: flag("Verify and land what is ready, as yourself. With no agent, do only that"),
  pr: flag("With --land: open a pull request for each bean, and push nothing to the target"),
  watch: flag("Wait for more when nothing can move"),
  executor: option("The actor that claims the beans; by default, the agent's name", { value: "NAME", read: actor }),
  attempts: option(`The most attempts at one bean; by default, ${DEFAULTS.attempts}`, { value: "N", read: count }),
  tokens: option("The most tokens for one bean, such as 500k", {
    value: "N",
    read: v.pipe(
      v.string(),
      v.transform(parseAmount),
      v.number("is not a whole number"),
      v.minValue(1, "is not 1 or more"),
    ),
  }),
  "agent-timeout": option(`The time limit for one run of the agent; by default, ${DEFAULTS.timeout}`, {
    value: "DURATION",
    read: duration,
  }),
  notify: option("Run this shell command for each new need of a person, with it as JSON on stdin", {
    value: "COMMAND",
    read: nonBlank,
  }),
  plan: option("Drive this plan's run in this working tree, and take no beans", { value: "FILE", read: filePath }),
  "dry-run": flag("Print the order and the commands, and do nothing"),
};

type WorkArgs = ArgumentValues<typeof ARGS>;

export default command({
  meta: { description: "Have an agent do the free beans unattended, each in a worktree of its own, and land them" },
  details: [
    ...HOW_AGENT_IS_CALLED,
    "`work` exits 0 if all is done as far as it was asked to take it, and 3 if something waits. After Ctrl-C or a kill, the same command goes on.",
  ].join(" "),
  args: ARGS,
  notOverMcp: "it starts agents, and runs for hours",
  examples: [
    "baton work e7p1 --agent claude -j 3 --land",
    "baton work e7p1 --watch -- ./my-agent --yes",
    "baton work --land --watch",
  ],
  async run(args, context): Promise<WorkOutcome | WorkPreview> {
    const [ids, words] = splitAtDashes(args.id, context.words);
    requireFit(args, { ids, words });
    const ledger = await openLedger(context);
    const execution = readExecution(ledger, args, words);
    async function work(screen: WorkScreen): Promise<WorkOutcome | WorkPreview> {
      const { watch, notify, jobs = 1 } = args;
      if (args.plan !== undefined && execution) {
        const { plan, planFile } = await readPlanFile(ledger, context, args.plan);
        const budget = {
          ...plan.budget,
          ...(args.attempts && { attempts: args.attempts }),
          ...(args.tokens && { tokens: args.tokens }),
        };
        return workOnPlan(ledger, { plan: { ...plan, budget }, planFile, execution, screen, notify });
      }
      const landing = args.land ? (args.pr ? "pull request" : "push") : undefined;
      return (args["dry-run"] ? previewWork : workOnBeans)(ledger, {
        ids,
        execution,
        jobs,
        landing,
        watch,
        notify,
        screen,
      });
    }
    return withWorkScreen(context, (screen) => (args["dry-run"] ? work(screen) : withWorkReport(ledger, screen, work)));
  },
  render: (result, terminal) => ("order" in result ? previewText(result, terminal) : outcomeText(result, terminal)),
  failure(result) {
    const open = "order" in result ? [] : [...result.stopped, ...result.waiting];
    if ("order" in result || open.length === 0) return undefined;
    const ids = open.filter(({ needs_person }) => needs_person).map(({ id }) => id);
    const message = ids.length > 0 ? `a person is needed for ${ids.join(", ")}` : "not everything could be done yet";
    return stop("WORK_WAITS", result.obstacle ?? message, {
      hint: "settle what is listed, and run the same command again",
      facts: { ...result },
    });
  },
});

function requireFit(args: WorkArgs, { ids, words }: Record<"ids" | "words", string[]>): void {
  const hasAgent = args.agent !== undefined || words.length > 0;
  if (args.agent !== undefined && words.length > 0)
    throw usageError("--agent and a command after -- both name the agent", "give one of the two");
  if (!hasAgent && (!args.land || args.plan))
    throw usageError(
      "no agent is named",
      `add --agent NAME or \`-- COMMAND\`${args.plan ? "" : "; --land alone only lands what is ready"}`,
    );
  if (args.pr && !args.land) throw usageError("--pr says how to land", "add --land");
  const forBeans = (["land", "watch", "jobs", "dry-run"] as const).find((name) => args[name]);
  if (args.plan !== undefined && (forBeans || ids.length > 0))
    throw usageError(
      `--plan drives one run, and does not go with ${forBeans ? `--${forBeans}` : "beans"}`,
      "leave one of the two out",
    );
}

function readExecution({ repository }: Ledger, args: WorkArgs, words: readonly string[]): Execution | undefined {
  if (args.agent === undefined && words.length === 0) return undefined;
  // As for `review validation run`, one word with spaces in it is a shell command.
  const [only = "", second] = words;
  const isShell = second === undefined && /\s/.test(only) && !Bun.file(only).size;
  const agent = chooseAgent(
    repository,
    args.agent === undefined ? { command: isShell ? ["sh", "-c", only] : words } : { name: args.agent },
    { mayBeMissing: args["dry-run"] },
  );
  const executor = args.executor ?? expandActor(agent.name);
  if (executor === undefined)
    throw usageError(`"${agent.name}" cannot be an actor's name`, "give one with --executor NAME");
  const timeout = parseDuration(args["agent-timeout"] ?? DEFAULTS.timeout) ?? 0;
  return { agent, executor, timeout, budget: { attempts: args.attempts ?? DEFAULTS.attempts, tokens: args.tokens } };
}
