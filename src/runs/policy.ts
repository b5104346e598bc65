// When a run stops.
import type { Budget, StopReason } from "./events.ts";
import { type Attempt, attemptsAt, currentStep, type Run, totalTokens } from "./state.ts";

export interface JudgedAttempt {
  attempt: Attempt;
  /** Undefined for an attempt that was killed, which says nothing either way. */
  progress: boolean | undefined;
  isRecovery: boolean;
  /** How many attempts in a row have made no progress, this one included. */
  stalled: number;
}

const MEASURES = ["attempts", "tokens", "time"] as const;

/**
 * Judges one step's attempts. An attempt makes progress unless every test that failed in some earlier attempt still
 * fails. After `patience` attempts without progress, the next is a recovery attempt. A recovery also makes progress if
 * it has fewer failures than the previous attempt, in a set not seen before. Without that exception, a run that fixes
 * a regression one test at a time would be stopped.
 */
export function judgeAttempts(attempts: readonly Attempt[], patience: number): JudgedAttempt[] {
  // A failing set that contains an earlier one adds nothing to compare with, so it is left out of this list.
  const minimalSets: (readonly string[])[] = [];
  let stalled = 0;
  return attempts.map((attempt, index) => {
    if (attempt.resumeCount !== attempts[index - 1]?.resumeCount) stalled = 0;
    const isRecovery = stalled >= patience;
    if (attempt.result === undefined) return { attempt, progress: undefined, isRecovery, stalled };
    const failing = new Set(attempt.result.failing);
    const allStillFail = (earlier: readonly string[]): boolean =>
      earlier.length <= failing.size && earlier.every((name) => failing.has(name));
    const isMinimal = !minimalSets.some(allStillFail);
    if (isMinimal) minimalSets.push(attempt.result.failing);
    const earlier = isRecovery
      ? attempts.slice(0, index).flatMap(({ result }) => (result ? [result.failing] : []))
      : [];
    const previous = new Set(earlier.at(-1));
    const progress =
      isMinimal ||
      (failing.isSubsetOf(previous) && !earlier.some((names) => names.length === failing.size && allStillFail(names)));
    stalled = progress ? 0 : stalled + 1;
    return { attempt, progress, isRecovery, stalled };
  });
}

export function stalledAttempts(run: Run): number {
  const last = judgeAttempts(attemptsAt(run, currentStep(run)), run.plan.patience).at(-1);
  return last?.attempt.resumeCount === run.earlierStops.length ? last.stalled : 0;
}

export function budgetSpent(run: Run): Record<(typeof MEASURES)[number], number> {
  return { attempts: run.attempts.length, tokens: totalTokens(run.attempts), time: run.elapsed };
}

/** Why the run must stop now, if it must. A run that has finished its steps has nothing left to stop. */
export function reasonToStop(run: Run): StopReason | undefined {
  if (currentStep(run) === undefined) return undefined;
  if (stalledAttempts(run) > run.plan.patience) return "unmoving";
  const spent = budgetSpent(run);
  return MEASURES.find((measure) => spent[measure] >= (run.budget[measure] ?? Number.POSITIVE_INFINITY));
}

/** The budget to resume with. Any part that is spent is granted again, or the run would stop at once. */
export function renewedBudget(run: Run): Budget {
  const spent = budgetSpent(run);
  const budget = { ...run.budget };
  for (const measure of MEASURES) {
    if (spent[measure] >= (budget[measure] ?? Number.POSITIVE_INFINITY))
      budget[measure] = spent[measure] + (run.plan.budget[measure] ?? 0);
  }
  return budget;
}
