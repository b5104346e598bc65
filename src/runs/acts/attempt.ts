import { resolve } from "#git";
import { fetchSnapshotIfMissing, interruptedEvent, saveSnapshot } from "#ledger";
import { BatonError, oneLine, withoutSecrets } from "#system";
import { type BeanChecker, checkStep, refusePass, weighObjection } from "../check.ts";
import type { AgentFailure, Step } from "../events.ts";
import { appendRunEvent, type RunLog, requireState } from "../log.ts";
import { reasonToStop, stalledAttempts } from "../policy.ts";
import { type Attempt, attemptsAt, currentStep, lastStepCommit, runState } from "../state.ts";
import { isOnBranch, requireClaimHere } from "../worktree/branch.ts";
import { describeUncommittable, effectsOfCheck } from "../worktree/certify.ts";
import { changedLines, measureNovelty } from "../worktree/novelty.ts";
import { commitStep, requireBranch, snapshotRunTree, writeStepCommit } from "../worktree/tree.ts";
import { stopRun, usualDisposition } from "./stop.ts";

export interface AttemptOptions {
  actor: string;
  approach: string;
  hypothesis: string | undefined;
  tokens: number | undefined;
  /** Why it is right that tests which ran before no longer do. */
  explain: string | undefined;
  /** The results file or a glob, relative to the top of the working tree. */
  results: string | undefined;
  /** Needed for a step that is a bean's task. */
  bean?: BeanChecker | undefined;
  /** Why the step must not finish even if its check passes, as when the agent has stopped to ask. */
  unfinished?: string | undefined;
  agentFailure?: AgentFailure | undefined;
  /** Called after the attempt is recorded and before its check starts, since the check may kill the sandbox. */
  onRecorded(): Promise<unknown>;
}

export type AttemptVerdict = "certified" | "unchecked" | "continue" | "recover" | "stop";

/** Checks the working tree and applies the stopping policy. It makes no attempt if the run should already have stopped. */
export async function makeAttempt(
  log: RunLog,
  options: AttemptOptions,
): Promise<{ verdict: AttemptVerdict; attempt: Attempt | undefined }> {
  const { run } = log;
  requireClaimHere(log);
  const earlier = await findInterruptedAttempt(log, options);
  if (earlier?.result === undefined) {
    requireState(run, ["running"]);
    await requireBranch(log);
  }
  const step = currentStep(run);
  // A killed command may have left the run due to stop. A spent time budget does not block this attempt: its work is done.
  const mustStop = earlier === undefined && (reasonToStop(run) ?? "time") !== "time";
  let attempt = earlier?.result ? earlier : undefined;
  if (!attempt && !mustStop && step !== undefined) attempt = await recordAndCheck(log, step, { ...options, earlier });
  const reason = run.stop?.reason ?? reasonToStop(run);
  if (reason !== undefined) {
    await stopRun(log, { actor: options.actor, reason, disposition: usualDisposition(run) });
    return { verdict: "stop", attempt };
  }
  if (attempt?.result?.finished)
    return { verdict: attempt.result.outcome === "passed" ? "certified" : "unchecked", attempt };
  return { verdict: stalledAttempts(run) >= run.plan.patience ? "recover" : "continue", attempt };
}

/** The last attempt, if an interrupted run of this command recorded it, and no file has changed since. */
async function findInterruptedAttempt(log: RunLog, options: AttemptOptions): Promise<Attempt | undefined> {
  const { ledger, run } = log;
  const last = run.attempts.at(-1);
  if (last === undefined || !interruptedEvent(ledger.context, [last.event], "run.attempt")) return undefined;
  // A stop resets the files, so they cannot be compared.
  if (run.stop !== undefined) return runState(run) === "stopped" && last.result ? last : undefined;
  if (!(await isOnBranch(log))) return undefined;
  const { tree } = await snapshotRunTree(log, { results: options.results, quiet: true });
  const recorded = await resolve(ledger.repository, `${last.event.payload.snapshot}^{tree}`);
  return tree === recorded ? last : undefined;
}

async function recordAndCheck(
  log: RunLog,
  step: Step,
  { actor, approach, hypothesis, tokens, earlier, ...given }: AttemptOptions & { earlier: Attempt | undefined },
): Promise<Attempt | undefined> {
  const { ledger, run } = log;
  const results = given.results ?? step.results;
  const current = await snapshotRunTree(log, { results });
  const uncommittable = await describeUncommittable(log, current);
  for (const line of uncommittable) ledger.context.progress.warn(line);
  const name = `${run.id} ${step.id} attempt ${earlier?.number ?? run.attempts.length + 1}`;
  const [snapshot, changed, previous] = await Promise.all([
    earlier?.event.payload.snapshot ?? saveSnapshot(ledger, current, name),
    changedLines(ledger.repository, { from: lastStepCommit(run), to: current.tree }),
    previousLines(log, step),
  ]);
  const share = previous && measureNovelty(changed.lines, previous);
  // The same lines in another order are a change, though none of them is new.
  const before = attemptsAt(run, step).at(-1)?.event.payload.tree ?? current.tree;
  const novelty = share === "same" && before !== current.tree ? 0 : share;
  const lines = changed.lines.length;
  const work = { snapshot, tree: current.tree, lines, novelty };
  const payload = { step: step.id, approach, hypothesis, tokens, ...work, results, agent_failure: given.agentFailure };
  const id =
    earlier?.event.id ??
    (await appendRunEvent(log, actor, { type: "run.attempt", payload, verbatim: { step: step.id, results } }));
  await given.onRecorded();
  const checked = await checkStep(log, step, { resultsFile: results, explanation: given.explain, bean: given.bean });
  const {
    after = current,
    created,
    rewritten,
    edited = [],
  } = step.check === undefined ? {} : await effectsOfCheck(log, current);
  const mismatch = checked.outcome === "passed" ? [...uncommittable, ...edited] : [];
  let measured = mismatch.length > 0 ? refusePass(checked, step, mismatch) : checked;
  const certification = measured.outcome === "passed" ? "Certified by its check" : "Not checked";
  const message = `${oneLine(step.title)}\n\n${withoutSecrets(approach, ledger.context.progress)}\n\n${certification}: ${name}`;
  const commit = measured.failing.length === 0 ? await writeStepCommit(log, after, message) : undefined;
  const held = given.unfinished && { summary: given.unfinished, details: [], mayExplain: false };
  const objection = commit && (held || (await given.bean?.judge(commit)));
  if (objection) measured = weighObjection(measured, { step, objection, explanation: given.explain });
  const paths = [...new Set([...changed.paths, ...(created ?? [])])];
  const finished = commit && measured.failing.length === 0 ? { commit, paths } : undefined;
  if (finished) await commitStep(log, after, finished.commit);
  await appendRunEvent(log, actor, {
    type: "run.result",
    payload: { attempt: id, ...measured, created, rewritten, finished },
    verbatim: { created, rewritten, finished },
  });
  return run.attempts.at(-1);
}

/** The previous attempt's changed lines. Undefined at a step's first attempt, or if that snapshot cannot be fetched. */
async function previousLines({ ledger, run }: RunLog, step: Step): Promise<string[] | undefined> {
  const previous = attemptsAt(run, step).at(-1)?.event;
  if (previous === undefined) return undefined;
  const { snapshot } = previous.payload;
  try {
    await fetchSnapshotIfMissing(ledger, [{ commit: snapshot, actor: previous.actor }]);
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    ledger.context.progress.warn(`this attempt is not compared with the one before: ${error.message}`);
    return undefined;
  }
  return (await changedLines(ledger.repository, { from: lastStepCommit(run), to: snapshot })).lines;
}
