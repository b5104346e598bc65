// The agent's part for one bean: the claim if that is still to do, and then one attempt.
import { untrackedPaths } from "#git";
import type { Ledger } from "#ledger";
import { afterSetup, checksOf, claim, report, type SetupFailure, setupLines } from "#relay/acts";
import {
  holdsClaim,
  loadRelay,
  markIdsRead,
  markRead,
  openRelay,
  reloadRelay,
  type SyncedRelay,
  tipOf,
  unread,
  withBranch,
} from "#relay/store";
import {
  appendRunEvent,
  currentStep,
  deliverIfPossible,
  type RunLog,
  reasonToStop,
  resumeRun,
  runState,
  stopRun,
} from "#runs";
import { BatonError, hasCode, keepOwnError, stop } from "#system";
import { beanChecker } from "../../bean-run/checker.ts";
import { beanPlan, findClaimRun, startRunInClaim } from "../../bean-run/start.ts";
import { checkRunLimits } from "../../run.ts";
import type { AgentFailures } from "../agent/failures.ts";
import { actingAs, type Job } from "../job.ts";
import { pendingRequest } from "../next-move.ts";
import type { Execution } from "../options.ts";
import type { WorkBean } from "../survey.ts";
import { addWorktree, openWorktree, rememberClaim, removeWorktree } from "../worktree.ts";
import { beanPrompt, taskSummary } from "./prompt.ts";
import { followBranch, reopenRun, takeRequest } from "./reopen.ts";
import { returnToBranch, tidyBeanWork } from "./tidy.ts";
import { type AgentTurn, describeRequest, recordTurn, stopForQuestion, takeTurn, turnFacts } from "./turn.ts";

export interface ExecuteOptions extends Execution {
  job: Job;
  failures: AgentFailures;
  /** Throws unless this loop may run the contract's commands as they now stand. */
  requireTrusted(synced: SyncedRelay): void;
}

export async function execute(ledger: Ledger, bean: WorkBean, options: ExecuteOptions): Promise<void> {
  const { job, executor } = options;
  const synced = bean.isHeld ? await openHeld(ledger, bean, options) : await claimBean(ledger, bean, options);
  // The agent of a killed loop may have delivered it meanwhile.
  if (synced === undefined || synced.relay.ready?.id !== bean.relay.ready?.id) return;
  options.requireTrusted(synced);
  rememberClaim(ledger, synced.relay);
  const log = await prepareRun(synced, bean, options);
  if (runState(log.run) !== "running") return;
  const reason = reasonToStop(log.run);
  if (reason === undefined) await attemptAfterSetup(synced, log, options);
  else await stopRun(log, { actor: executor, reason, disposition: undefined });
  const { run } = (await findClaimRun(synced.ledger, synced.relay)) ?? log;
  // A pass goes out with `ready`.
  if (runState(run) !== "finished" && synced.stale === undefined)
    await deliverIfPossible({ ...log, run }, checkRunLimits).catch((error: unknown) =>
      job.log(`${keepOwnError(error).message}\n`),
    );
}

/** The relay of a bean that its worktree holds. Undefined if the claim has ended. `fetches` asks the remote, if it answers. */
export async function openHeld(
  ledger: Ledger,
  { id, relay }: WorkBean,
  { job, executor, fetches = true }: Pick<ExecuteOptions, "job" | "executor"> & { fetches?: boolean },
): Promise<SyncedRelay | undefined> {
  const own = await openWorktree(ledger, id, actingAs(job.context, executor));
  const synced = fetches
    ? await openRelay(own, id, { allowStale: true })
    : await withBranch(await loadRelay(own, id), { branch: relay.assignment.payload.branch, stale: undefined });
  return holdsClaim(own.repository, synced.relay) ? synced : undefined;
}

/** Undefined if someone else was first. */
async function claimBean(ledger: Ledger, bean: WorkBean, options: ExecuteOptions): Promise<SyncedRelay | undefined> {
  const { id, relay } = bean;
  const { job, executor } = options;
  job.setPhase("claiming");
  const { branch, base } = relay.assignment.payload;
  const tip = (await tipOf(ledger, branch)) ?? (await openRelay(ledger, id)).tip;
  await addWorktree(ledger, id, tip ?? base);
  const own = await openWorktree(ledger, id, actingAs(job.context, executor));
  const given = {
    copies: [],
    confirm: [],
    clone: undefined,
    branch: undefined,
    requireTrusted: options.requireTrusted,
  };
  const claimed = await claim(own.context, id, given).catch(keepOwnError);
  if (claimed instanceof BatonError) {
    if (!hasCode(claimed, "ALREADY_CLAIMED", "NOT_OPEN")) throw claimed;
    await removeWorktree(ledger, id).catch(keepOwnError);
    if ((await openRelay(ledger, id)).relay.state === "assigned") throw claimed;
    return undefined;
  }
  job.say(`claimed: ${relay.assignment.payload.title}`);
  return withBranch(await loadRelay(own, id, [claimed.branch]), { branch: claimed.branch, stale: undefined });
}

/** The run of this claim, brought up to date with what people have said and with this command's budget. */
async function prepareRun(synced: SyncedRelay, bean: WorkBean, options: ExecuteOptions): Promise<RunLog> {
  const { ledger, relay } = synced;
  const { job, executor: actor, budget } = options;
  const start = async (): Promise<RunLog> => {
    const plan = { ...beanPlan(relay, { budget, trace: job.logPath }), task: await taskSummary(synced) };
    return startRunInClaim(ledger, relay, { actor, plan, planFile: undefined });
  };
  const log = (await findClaimRun(ledger, relay)) ?? (await start());
  const { run } = log;
  await returnToBranch(log);
  if (!Bun.deepEquals(run.plan.budget, budget))
    await appendRunEvent(log, actor, { type: "run.amend", payload: { budget } });
  if (runState(run) === "decided") await resumeRun(log, { actor, restore: false });
  if (run.stop !== undefined) return log;
  const request = pendingRequest(relay, run);
  if (request || bean.feedback) await followBranch(synced);
  const returned = request ? await takeRequest(synced, request) : bean.feedback;
  if (returned === undefined) return log;
  await reopenRun(log, synced, returned);
  job.say(`back with the agent: ${returned.title}`);
  return log;
}

/** A set-up that fails on files that the agent has changed is the agent's to mend. */
async function attemptAfterSetup(synced: SyncedRelay, log: RunLog, options: ExecuteOptions): Promise<void> {
  const { id, relay, ledger } = synced;
  if (relay.contract.setup !== undefined) options.job.setPhase("setting up");
  const outcome = await withSetup(synced, log, () => attempt(synced, log, options));
  if (outcome === undefined) return;
  options.job.log(`${outcome.output}\n`);
  if (log.run.attempts.length > 0) return attempt(synced, log, { ...options, setupFailure: outcome });
  throw stop("SETUP_FAILED", `${outcome.setupFailure} in ${ledger.repository.top}`, {
    details: setupLines(outcome.output, 5),
    hint: `start \`baton work\` again once it can pass here, or amend it with \`baton note ${id} "…" --setup COMMAND\``,
  });
}

/** Runs `work` after the set-up, or returns how that failed. The untracked files that it makes are no part of the work. */
async function withSetup(
  { ledger: { repository }, relay }: SyncedRelay,
  log: RunLog,
  work: () => Promise<void>,
): Promise<SetupFailure | undefined> {
  if (relay.contract.setup === undefined) return void (await work());
  const before = await untrackedPaths(repository);
  const outcome = await afterSetup(repository, relay.contract, async () => {
    const made = (await untrackedPaths(repository)).filter((path) => !before.includes(path));
    const payload = { generated: made.map((path) => path.replace(/\/$/, "")) };
    if (made.length > 0)
      await appendRunEvent(log, log.run.start.actor, { type: "run.amend", payload, verbatim: payload });
    await work();
    return {};
  });
  return "setupFailure" in outcome ? outcome : undefined;
}

async function attempt(
  synced: SyncedRelay,
  started: RunLog,
  options: ExecuteOptions & { setupFailure?: SetupFailure },
): Promise<void> {
  const { ledger, relay } = synced;
  const { executor, setupFailure } = options;
  const prompt = await beanPrompt(synced, started, { setup: setupFailure, ...turnFacts(started, options) });
  // The prompt has all of that, so the gate need not stop for it.
  markRead(synced, executor, unread(synced, executor));
  markIdsRead(synced, executor, currentStep(started.run)?.bean?.answers ?? []);
  const checks = checksOf(relay.contract).map(({ command }) => command);
  const turn = await takeTurn(started, { ...options, prompt, checks });
  // The agent may have run Baton itself, and a person may have stopped the run.
  const [current, log] = [await reloadRelay(synced), await findClaimRun(ledger, relay)];
  if (turn === undefined || log === undefined || runState(log.run) !== "running") return;
  if (!holdsClaim(ledger.repository, current.relay)) return;
  options.requireTrusted(current);
  await tidyBeanWork(current, log, turn.tree);
  const record = async (): Promise<void> =>
    void (await recordTurn(log, turn, { ...options, bean: beanChecker(current, log) }));
  const isSetupStale = relay.contract.setup !== undefined && (setupFailure !== undefined || turn.hasChangedManifest);
  if (!isSetupStale || (await withSetup(current, log, record))) await record();
  await passRequestOn(current, log, turn, executor);
}

/** A question with options stops the run. Anything else is a line on the bean, which a note answers. */
async function passRequestOn({ ledger, id }: SyncedRelay, log: RunLog, turn: AgentTurn, actor: string): Promise<void> {
  const text = describeRequest(turn);
  if (text === undefined || (!turn.refused && !turn.blocked && (await stopForQuestion(log, turn, actor)))) return;
  await report(ledger, id, { kind: turn.refused ? "refused" : "blocked", text, item: undefined });
}
