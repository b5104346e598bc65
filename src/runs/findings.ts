// What the attempts at a step show when they are taken together. Each finding is a measured fact, and none is advice.
import { wholeCheckName } from "./check.ts";
import type { AttemptResult } from "./events.ts";
import { countFailures } from "./failures.ts";
import { type Attempt, attemptsAt, currentStep, type Run } from "./state.ts";

export type MeasuredAttempt = Attempt & { result: AttemptResult };

/** `attempts` are the numbers of those that show it. */
export type RunFinding = { attempts: number[] } & (
  | { kind: "agent_failed" | "no_change" | "unchanged" | "not_counted" | "unmeasured" }
  /** `other` is the latest attempt with the failure that the last one does not have. */
  | { kind: "alternating"; other: number }
  | { kind: "flaky" | "intermittent"; tests: string[] }
  | { kind: "improving" | "worsening"; counts: number[] }
  | { kind: "repeated"; hasSameMessages: boolean }
);

export function measuredAttempts(run: Run): MeasuredAttempt[] {
  return attemptsAt(run, currentStep(run)).filter((each): each is MeasuredAttempt => each.result !== undefined);
}

/** The most telling comes first. */
export function findPatterns(run: Run): RunFinding[] {
  const attempts = measuredAttempts(run);
  const flaky = findFlaky(run, attempts);
  const retries = findRetries(attempts);
  const trend = flaky ? undefined : (findAlternation(attempts) ?? findTrend(attempts));
  const isExplained =
    retries !== undefined && trend?.kind === "repeated" && trend.attempts.length <= retries.attempts.length;
  return [findAgentFailures(run), flaky, findBlindEnd(attempts), isExplained ? undefined : trend, retries].flatMap(
    (finding) => finding ?? [],
  );
}

/** The check passed, and Baton did not take the pass. */
export function isUncountedPass({ refused, lost, mismatch, finished }: AttemptResult): boolean {
  return !finished && Boolean(refused || lost || mismatch);
}

/** Why a step does not finish although nothing failed. It is stored as the result's cause. */
export const AWAITS_ANSWER = "the agent stopped for an answer";

/** Nothing failed, and the agent did not offer the work as finished. */
export function awaitsAnswer({ refused, cause }: AttemptResult): boolean {
  return Boolean(refused) && cause === AWAITS_ANSWER;
}

function numbersOf(attempts: readonly Attempt[]): number[] {
  return attempts.map(({ number }) => number);
}

function lastWhile<T>(items: readonly T[], holds: (item: T, index: number) => boolean): T[] {
  return items.slice(items.findLastIndex((item, index) => !holds(item, index)) + 1);
}

/** For each attempt, a value that is equal where the files were. Release 0.1 stored only a comparison with the attempt before. */
function fileStates(attempts: readonly Attempt[]): string[] {
  let state = "";
  return attempts.map(({ number, event: { payload } }, index) => {
    const isRetry = payload.novelty === "same" && attempts[index - 1]?.number === number - 1;
    state = payload.tree ?? (isRetry ? state : String(number));
    return state;
  });
}

function failingSet({ result }: MeasuredAttempt): string {
  return JSON.stringify([result.outcome, result.failing, countFailures(result)]);
}

/** Without the places, which move when a file is edited, and without addresses. */
function comparableMessages({ result }: MeasuredAttempt): string | undefined {
  const texts = result.failures?.map(({ text }) => text.replace(/^at .*|:\d+\b|\b0x[\da-f]+/gm, "").trim());
  return texts?.join("\n") || undefined;
}

function findAgentFailures(run: Run): RunFinding | undefined {
  const failed = lastWhile(attemptsAt(run, currentStep(run)), ({ event }) => event.payload.agent_failure !== undefined);
  return failed.length > 0 || run.idleFailure ? { kind: "agent_failed", attempts: numbersOf(failed) } : undefined;
}

/** Only two results for the same files show that a test is flaky. */
function findFlaky(run: Run, attempts: readonly MeasuredAttempt[]): RunFinding | undefined {
  const step = currentStep(run);
  if (step === undefined) return undefined;
  const passed = run.finished.at(-1);
  const hasSameCheck = !step.bean && step.check && run.plan.steps[run.finished.length - 1]?.check === step.check;
  const states = fileStates(attempts);
  const groups = [...Map.groupBy(attempts, (_, index) => states[index]).values()].reverse();
  for (const group of groups) {
    const all = passed && hasSameCheck && group[0]?.event.payload.lines === 0 ? [passed, ...group] : group;
    // A check that ended early says nothing of the tests that it did not reach, and a person may mend the machine at a stop.
    const complete = all.filter(
      ({ result, resumeCount }) =>
        resumeCount === all.at(-1)?.resumeCount &&
        (["passed", "failed"].includes(result.outcome) || isUncountedPass(result)),
    );
    const sets = complete.map(({ result }) => new Set(result.failing.filter((name) => name !== wholeCheckName(step))));
    const tests = [...new Set(sets.flatMap((set) => [...set]))].filter((name) => !sets.every((set) => set.has(name)));
    if (tests.length > 0) return { kind: "flaky", attempts: numbersOf(complete), tests };
  }
  return undefined;
}

function findRetries(attempts: readonly MeasuredAttempt[]): RunFinding | undefined {
  if (attempts.length > 0 && attempts.every(({ event }) => event.payload.lines === 0))
    return { kind: "no_change", attempts: numbersOf(attempts) };
  const states = fileStates(attempts);
  const same = lastWhile(attempts, (_, index) => states[index] === states.at(-1));
  return same.length > 1 ? { kind: "unchanged", attempts: numbersOf(same) } : undefined;
}

/** The last attempts, if they ended in the same way without a count of failures. */
function findBlindEnd(attempts: readonly MeasuredAttempt[]): RunFinding | undefined {
  const last = attempts.at(-1)?.result;
  if (last === undefined || last.outcome === "failed" || awaitsAnswer(last)) return undefined;
  const isUncounted = isUncountedPass(last);
  const same = lastWhile(
    attempts,
    ({ result }) => result.outcome === last.outcome && isUncountedPass(result) === isUncounted && !awaitsAnswer(result),
  );
  return { kind: isUncounted ? "not_counted" : "unmeasured", attempts: numbersOf(same) };
}

/** Two failures that take turns: each comes back when the other goes. One may stay for several attempts. */
function findAlternation(attempts: readonly MeasuredAttempt[]): RunFinding | undefined {
  const last = attempts.at(-1);
  // The same tests may also fail in two ways.
  const hasSameTests = last && attempts.slice(-3).every((each) => failingSet(each) === failingSet(last));
  return alternationBy(attempts, failingSet) ?? (hasSameTests ? alternationBy(attempts, failingWay) : undefined);
}

function failingWay(attempt: MeasuredAttempt): string {
  return failingSet(attempt) + comparableMessages(attempt);
}

function alternationBy(
  attempts: readonly MeasuredAttempt[],
  keyOf: (attempt: MeasuredAttempt) => string,
): RunFinding | undefined {
  const last = attempts.at(-1);
  const other = last && attempts.findLast((each) => keyOf(each) !== keyOf(last));
  if (last === undefined || other === undefined) return undefined;
  const [mine, theirs] = [new Set(last.result.failing), new Set(other.result.failing)];
  if (failingSet(last) !== failingSet(other) && (mine.isSubsetOf(theirs) || theirs.isSubsetOf(mine))) return undefined;
  const turns = lastWhile(attempts, (each) => [keyOf(last), keyOf(other)].includes(keyOf(each)));
  const hasComeBack = turns.some((each) => each.number < other.number && keyOf(each) === keyOf(last));
  return hasComeBack ? { kind: "alternating", attempts: numbersOf(turns), other: other.number } : undefined;
}

function findTrend(all: readonly MeasuredAttempt[]): RunFinding | undefined {
  const attempts = all.filter(({ result }) => result.outcome === "failed");
  const last = attempts.at(-1);
  if (last === undefined || last !== all.at(-1) || attempts.length < 2) return undefined;
  const counts = attempts.map(({ result }) => countFailures(result));
  const [now, earlier] = [countFailures(last.result), counts.slice(0, -1)];
  if (earlier.every((count) => now < count)) return { kind: "improving", attempts: numbersOf(attempts), counts };
  const same = lastWhile(all, (each) => failingSet(each) === failingSet(last));
  if (same.length > 1) {
    const hasSameMessages = same.every(
      (each) => comparableMessages(each) && comparableMessages(each) === comparableMessages(last),
    );
    return { kind: "repeated", attempts: numbersOf(same), hasSameMessages };
  }
  if (earlier.every((count) => now > count)) return { kind: "worsening", attempts: numbersOf(attempts), counts };
  const sets = attempts.map(({ result }) => new Set(result.failing));
  const tests = last.result.failing.filter((name) => {
    const passedAt = sets.findLastIndex((set) => !set.has(name));
    return passedAt > sets.findIndex((set) => set.has(name));
  });
  return tests.length > 0 ? { kind: "intermittent", attempts: numbersOf(attempts), tests } : undefined;
}
