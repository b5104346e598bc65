// `work --plan`: an agent takes a plan's run from step to step, in this working tree, as `run start` has it.
import { shortActor } from "#identity";
import { fetchIfReachable, type Ledger, wasMadeHere } from "#ledger";
import {
  currentStep,
  deliverIfPossible,
  isOnBranch,
  loadRunDocument,
  loadRuns,
  openRun,
  type RunLog,
  reasonToStop,
  resumeRun,
  runState,
  runSummary,
  type StartOptions,
  startRun,
  stopRun,
} from "#runs";
import { renderStep } from "#system";
import { checkRunLimits } from "../run.ts";
import { notify } from "../watch/notify.ts";
import { type AgentFailures, trackAgentFailures } from "./agent/failures.ts";
import { markProcesses } from "./agent/processes.ts";
import { planPrompt } from "./attempt/prompt.ts";
import { removeReportFolder } from "./attempt/report-file.ts";
import { describeRequest, recordTurn, stopForQuestion, takeTurn, turnFacts } from "./attempt/turn.ts";
import { explainStop } from "./explain.ts";
import { actingAs, type Job, logPathOf, withJob } from "./job.ts";
import type { Execution, WorkScreen } from "./options.ts";
import type { WorkOutcome } from "./outcome.ts";
import { withWorkingTree } from "./worktree.ts";

export interface PlanWorkOptions extends Pick<StartOptions, "plan" | "planFile"> {
  execution: Execution;
  screen: WorkScreen;
  notify: string | undefined;
}

export async function workOnPlan(ledger: Ledger, options: PlanWorkOptions): Promise<WorkOutcome> {
  const { log, obstacle } = await driveRun(ledger, options);
  const { id, plan, stop } = log.run;
  const state = runState(log.run);
  const outcome = { landed: [], ready: [], stopped: [], waiting: [], obstacle };
  const run = { ...runSummary(log.run), document: await loadRunDocument(log) };
  const common = {
    id,
    title: plan.title,
    state,
    run: id,
    log: logPathOf(ledger, id),
    needs_person: state !== "finished",
  };
  if (state === "finished")
    return {
      ...outcome,
      run,
      ready: [{ ...common, reason: "every step is finished", next: `merge ${log.run.branch}`, commands: [] }],
    };
  const { reason, step } = stop
    ? explainStop(log.run, { worktree: ledger.repository.top })
    : { reason: obstacle ?? "", step: { why: "run the same command again once the agent works", commands: [] } };
  const { text: next, commands } = renderStep(step);
  const item = { ...common, reason, next, commands };
  if (options.notify) await notify(ledger.context, options.notify, item);
  return { ...outcome, run, [stop ? "stopped" : "waiting"]: [item] };
}

/** `obstacle` is set if the agent was given up, with the run still running. */
function driveRun(user: Ledger, options: PlanWorkOptions): Promise<{ log: RunLog; obstacle: string | undefined }> {
  const { execution, screen } = options;
  return withWorkingTree(user, user.repository.top, async () => {
    const { run } = await findOrStartRun(user, options);
    return withJob(user, { id: run.id, title: run.plan.title, screen }, async (job) => {
      const context = markProcesses(actingAs(job.context, execution.executor), user.repository.top);
      const ledger = { ...user, context, repository: { ...user.repository, context } };
      const failures = trackAgentFailures(() => performance.now());
      job.say(`on ${run.branch}, as ${shortActor(execution.executor)} (log: ${job.logPath})`);
      for (;;) {
        while (failures.isPausing()) await Bun.sleep(100);
        failures.recordStart(run.id);
        await fetchIfReachable(ledger);
        const log = await openRun(ledger, run.id);
        if (runState(log.run) === "decided")
          await resumeRun(log, { actor: execution.executor, restore: log.run.stop?.uncertified !== undefined });
        await deliverIfPossible(log, checkRunLimits);
        if (runState(log.run) !== "running" || failures.hasGivenUp()) {
          removeReportFolder(user.repository.top);
          return { log: { ...log, ledger: user }, obstacle: failures.cause() };
        }
        await attemptStep(log, { ...execution, job, failures });
      }
    });
  });
}

/** The same command goes on with the run that it started here, while that has not ended. */
async function findOrStartRun(ledger: Ledger, { plan, planFile, execution }: PlanWorkOptions): Promise<RunLog> {
  const own = (await loadRuns(ledger)).filter(
    (run) =>
      wasMadeHere(ledger.repository, run.start.id) &&
      ["running", "stopped", "decided"].includes(runState(run)) &&
      Bun.deepEquals([run.plan.title, run.plan.steps], [plan.title, plan.steps]),
  );
  for (const { id } of own.reverse()) {
    const log = await openRun(ledger, id);
    if (await isOnBranch(log)) return log;
  }
  const traceOf = (id: string): string => logPathOf(ledger, id);
  return startRun(ledger, { actor: execution.executor, plan, planFile, bean: undefined, traceOf });
}

async function attemptStep(started: RunLog, options: Execution & { job: Job; failures: AgentFailures }): Promise<void> {
  const { ledger, run } = started;
  const { executor: actor } = options;
  const reason = reasonToStop(run);
  if (reason) return stopRun(started, { actor, reason, disposition: undefined });
  const checks = [currentStep(run)?.check ?? []].flat();
  const turn = await takeTurn(started, {
    ...options,
    prompt: planPrompt(started, turnFacts(started, options)),
    checks,
  });
  // The agent may have made the attempt itself, or stopped the run.
  const log = await openRun(ledger, run.id);
  if (turn === undefined || runState(log.run) !== "running" || log.run.attempts.length > run.attempts.length) return;
  await recordTurn(log, turn, options);
  const why = describeRequest(turn);
  if (why && !(await stopForQuestion(log, turn, actor)))
    await stopRun(log, { actor, reason: "asked", why, disposition: undefined });
}
