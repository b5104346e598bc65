// One run of the agent, and its record as an attempt. A bean's run and a plan's both go through here.
import { isManifest } from "#checks";
import { changesBetween } from "#git";
import {
  type AgentFailure,
  type AttemptVerdict,
  AWAITS_ANSWER,
  appendRunEvent,
  type BeanChecker,
  budgetSpent,
  failingAfter,
  makeAttempt,
  type RunLog,
  readQuestion,
  snapshotRunTree,
  stopRun,
} from "#runs";
import { formatSpan, oneLine, truncate, unlessOwnError } from "#system";
import type { AgentFailures } from "../agent/failures.ts";
import { runAgent } from "../agent/run.ts";
import type { Job } from "../job.ts";
import type { Execution } from "../options.ts";
import type { TurnFacts } from "./prompt.ts";
import { type AgentReport, parseReport, prepareReportFolder, readReport, removeReportFolder } from "./report-file.ts";
import { returnToBranch } from "./tidy.ts";

const MAX_PATHS = 8;

export interface TurnOptions extends Execution {
  job: Job;
  failures: AgentFailures;
  prompt: string;
  /** The commands that the agent may run. */
  checks: readonly string[];
}

export interface AgentTurn extends AgentReport {
  approach: string;
  tokens: number | undefined;
  agentFailure: AgentFailure | undefined;
  /** Whether a file changed that may name the project's dependencies. */
  hasChangedManifest: boolean;
  /** The files as the agent left them. */
  tree: string;
}

/** Undefined if the agent failed, changed nothing, and may not be working at all. That is no attempt. */
export async function takeTurn(log: RunLog, options: TurnOptions): Promise<AgentTurn | undefined> {
  const { agent, executor, job, failures } = options;
  const { repository, context } = log.ledger;
  const { bean } = log.run.start.payload;
  const readTree = async (): Promise<string> => (await snapshotRunTree(log, { quiet: true })).tree;
  prepareReportFolder(repository.top);
  const before = await readTree();
  job.setPhase(`attempt ${budgetSpent(log.run).attempts + 1}: ${agent.name}`);
  const variables = { BATON_BEAN: bean, BATON_RUN: log.run.id, BATON_ACTOR_ID: executor, PWD: repository.top };
  const startedAt = performance.now();
  const { failure, tokens, message, lastOutput } = await runAgent(
    { ...context, directory: repository.top, childEnvironment: { ...context.childEnvironment, ...variables } },
    agent,
    { ...options, log: job.log, onActivity: job.setActivity },
  );
  await returnToBranch(log);
  const tree = await readTree();
  const report = await readReport(repository.top);
  const hasAsked = (report.blocked ?? report.refused ?? report.question) !== undefined;
  const agentFailure = failure === undefined ? undefined : { summary: failure, output: lastOutput };
  const key = bean ?? log.run.id;
  if (failure === undefined || hasAsked || tree !== before) failures.recordWork(key, startedAt);
  else if (!failures.recordFailure(key, `${agent.name} ${failure}`)) {
    job.say(`${agent.name} ${failure}. It changed nothing, so this is no attempt`, "bad");
    if (log.run.idleFailure?.summary !== failure)
      await appendRunEvent(log, log.run.start.actor, { type: "run.amend", payload: { agent_failure: agentFailure } });
    return undefined;
  }
  job.endTurn();
  const said = parseReport(message ?? "");
  const approach = report.approach ?? (failure ? undefined : said.approach);
  const parts = [failure && `The agent ${failure}`, approach].filter(Boolean);
  return {
    ...report,
    explain: report.explain ?? said.explain,
    approach: truncate(oneLine(parts.join(". ")), 300) || "no approach given",
    tokens,
    agentFailure,
    tree,
    hasChangedManifest: (await changesBetween(repository, before, tree)).some(({ path }) => isManifest(path)),
  };
}

/** What a prompt says of the agent's own run: its time limit, and how the last one ended if that left no attempt. */
export function turnFacts(
  { run }: RunLog,
  { timeout, failures }: Pick<TurnOptions, "timeout" | "failures">,
): TurnFacts {
  return { timeLimit: formatSpan(timeout), lastFailure: failures.causeFor(run.start.payload.bean ?? run.id) };
}

/** Checks what the agent left. A step does not finish while the agent waits for an answer. */
export async function recordTurn(
  log: RunLog,
  turn: AgentTurn,
  { job, executor, bean }: Pick<TurnOptions, "job" | "executor"> & { bean?: BeanChecker | undefined },
): Promise<AttemptVerdict> {
  const { run } = log;
  const hasAsked = (turn.blocked ?? turn.refused ?? turn.question) !== undefined;
  const number = budgetSpent(run).attempts + 1;
  job.setPhase(`attempt ${number}: checking`);
  const { verdict, attempt } = await makeAttempt(log, {
    ...turn,
    actor: executor,
    hypothesis: undefined,
    results: undefined,
    bean,
    unfinished: hasAsked ? AWAITS_ANSWER : undefined,
    async onRecorded() {},
  });
  removeReportFolder(log.ledger.repository.top);
  const result = attempt?.result;
  if (attempt === undefined || result === undefined) return verdict;
  job.log(`${result.output}\n`);
  const names = result.outcome === "failed" ? `: ${result.failing.slice(0, 3).join(", ")}` : "";
  const outcome = result.refused ? `passed, but ${result.cause}` : `failing: ${failingAfter(attempt, [])}${names}`;
  const paths = result.finished?.paths ?? [];
  const more = paths.length > MAX_PATHS ? ` and ${paths.length - MAX_PATHS} more` : "";
  const passed = `passed${paths.length > 0 ? `, changing ${paths.slice(0, MAX_PATHS).join(", ")}${more}` : ""}`;
  if (!hasAsked) job.say(`attempt ${number} ${result.finished ? passed : outcome} (${truncate(turn.approach, 100)})`);
  return verdict;
}

/** Stops the run with the agent's question. Returns false if it asked none that a person could answer with a number. */
export async function stopForQuestion(log: RunLog, { question, options }: AgentTurn, actor: string): Promise<boolean> {
  const asked = unlessOwnError(() => readQuestion(question, options));
  if (asked) await stopRun(log, { actor, reason: "asked", question: asked, disposition: undefined });
  return asked !== undefined;
}

/** What the agent needs from a person, as one line. */
export function describeRequest({ blocked, refused, question, options }: AgentTurn): string | undefined {
  const texts = [refused, blocked, question, question && options.length > 0 && `Options: ${options.join("; ")}`];
  return truncate(texts.filter(Boolean).join(" "), 2000) || undefined;
}
