// A run as JSON.

import { countFailures } from "./failures.ts";
import { budgetSpent } from "./policy.ts";
import type { RunStop } from "./state.ts";
import { type Attempt, currentStep, lastStepCommit, type Run, runState } from "./state.ts";

const QUIET_AFTER = 2 * 3_600_000;

/** `claim_ended` is set for a run inside a claim that is over. Nobody need answer it then. */
export type RunSummary = ReturnType<typeof runSummary> & { claim_ended?: true };

export function runSummary(run: Run) {
  const { id, plan, start, branch, stop } = run;
  const { base, base_branch = null, bean = null } = start.payload;
  return {
    id,
    title: plan.title,
    state: runState(run),
    actor: start.actor,
    started_at: start.at,
    heard_at: run.lastEventAt,
    bean,
    claim: start.payload.claim?.id,
    branch,
    base,
    base_branch,
    commit: lastStepCommit(run),
    step: currentStep(run)?.id ?? null,
    steps_finished: run.finished.length,
    steps_total: plan.steps.length,
    spent: budgetSpent(run),
    budget: run.budget,
    stop: stop ? stopView(stop) : null,
  };
}

function stopView({ at, actor, reason, question, why, disposition, uncertified, decision }: RunStop) {
  const { option = 0, note = null } = decision?.payload ?? {};
  return {
    at,
    actor,
    reason,
    question: question?.text ?? null,
    options: question?.options ?? null,
    why: why ?? null,
    disposition,
    ref: disposition === "discard" ? null : (uncertified?.ref ?? null),
    decision: decision ? { option, note, actor: decision.actor, at: decision.at } : null,
  };
}

/** Leaves out the failing tests' names, which are most of a long run's data. */
export function attemptView({ number, event, result }: Attempt) {
  const { step, approach, hypothesis = null, tokens = null, snapshot, lines, novelty = null } = event.payload;
  return {
    attempt: number,
    step,
    at: event.at,
    approach,
    hypothesis,
    tokens,
    snapshot,
    changed_lines: lines,
    changed_vs_previous: novelty,
    outcome: result?.outcome ?? null,
    exit_code: result?.exit_code ?? null,
    duration: result?.duration ?? null,
    failing_count: result ? countFailures(result) : null,
    totals: result?.totals ?? null,
    cause: result?.cause ?? null,
    agent_failure: event.payload.agent_failure,
    mismatch: result?.mismatch ?? [],
    lost: result?.lost ?? [],
    refused: result?.refused,
    explanation: result?.explanation ?? null,
    commit: result?.finished?.commit ?? null,
  };
}

/** A run whose sandbox has died never stops, so a long silence also needs a person. Inside a claim, the relay says so. */
export function needsSomeone({ state, heard_at, claim, claim_ended }: RunSummary, now: Date): boolean {
  if (claim_ended) return false;
  return (
    state === "stopped" ||
    state === "decided" ||
    (state === "running" && claim === undefined && now.getTime() - Date.parse(heard_at) > QUIET_AFTER)
  );
}
