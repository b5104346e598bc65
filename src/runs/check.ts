import { type CheckResult, runCheck } from "#checks";
import type { AttemptResult, Step } from "./events.ts";
import type { RunLog } from "./log.ts";
import { failedTestsToStore, findLostTests } from "./lost-tests.ts";
import { currentStep, type Run } from "./state.ts";

export type StepResult = Omit<AttemptResult, "attempt" | "finished">;

/** What checks a step that is a bean's task, in place of the step's own command. */
export interface BeanChecker {
  check(): Promise<CheckResult | undefined>;
  /** Whether the contract asks for proof, which tells a lost test more exactly than earlier attempts do. */
  proves: boolean;
  /** For work that passed: what keeps `commit` from meeting the contract. */
  judge(commit: string): Promise<PassObjection | undefined>;
}

export interface PassObjection {
  summary: string;
  details: readonly string[];
  /** Whether an explanation gets past it. */
  mayExplain: boolean;
}

/** The name that stands in the failing set when the check did not get as far as naming every failing test. */
export function wholeCheckName({ id }: Pick<Step, "id">): string {
  return `the check of ${id}`;
}

/** Runs a step's check in the working tree, and returns the result as a run stores it. */
export async function checkStep(
  { ledger: { context, repository }, run }: RunLog,
  step: Step,
  {
    resultsFile,
    explanation,
    bean,
  }: { resultsFile: string | undefined; explanation: string | undefined; bean: BeanChecker | undefined },
): Promise<StepResult> {
  const runOwn = (command: string): Promise<CheckResult> =>
    runCheck(context, command, {
      name: step.id,
      directory: repository.top,
      timeout: step.timeout,
      resultsFile,
      earlierStamps: run.attempts.map((attempt) => attempt.result?.results_stamp),
    });
  const result = bean ? await bean.check() : step.check && (await runOwn(step.check));
  if (!result) return { outcome: "unchecked", failing: [], formats: [], duration: 0, output: "" };
  if (bean?.proves) return storedResult(run, result);
  const ranBefore = run.attempts.some(({ event, result }) => event.payload.step === step.id && result?.totals);
  if (result.passed && result.totals === undefined && ranBefore)
    context.progress.warn("the check passed without saying how many tests ran, so it is not known that they still do");
  return judgeCheck(run, result, explanation);
}

function wholeCheckNames(run: Run): string[] {
  const step = currentStep(run);
  return step ? [wholeCheckName(step)] : [];
}

function storedResult(run: Run, result: CheckResult): StepResult {
  const { outcome, formats, totals, duration, cause, output, failures } = result;
  const isNamed = result.passed || (outcome === "failed" && result.failing.length > 0);
  const failing = [...new Set([...(isNamed ? [] : wholeCheckNames(run)), ...result.failing])];
  return {
    outcome,
    formats,
    totals,
    duration,
    cause,
    output,
    failing,
    failures,
    failed_tests: failedTestsToStore(result, failing),
    output_digest: result.outputDigest,
    exit_code: result.exitCode,
    results_stamp: result.resultsStamp,
  };
}

/** The result of the current step's check, as a run stores it. */
export function judgeCheck(run: Run, result: CheckResult, explanation?: string): StepResult {
  const stored = storedResult(run, result);
  const lost = result.passed ? findLostTests(run, result) : [];
  if (lost.length === 0) return stored;
  if (explanation !== undefined) return { ...stored, lost, explanation };
  const refusal = ["The check passed, but these tests no longer run:", ...lost].join("\n");
  return { ...stored, lost, outcome: "unknown", failing: wholeCheckNames(run), cause: lost[0], output: refusal };
}

/** A pass on other files than the commit would have. Like a pass that lost tests, it is stored as `unknown`, since release 0.1 reads no new outcome. */
export function refusePass(result: StepResult, step: Step, mismatch: readonly string[]): StepResult {
  const output = ["The check passed, but not on the files that would be committed:", ...mismatch].join("\n");
  const failing = [wholeCheckName(step)];
  return { ...result, outcome: "unknown", failing, cause: mismatch[0], output, mismatch: [...mismatch] };
}

/** A pass that the bean's contract does not take, unless the objection is one that has been explained. */
export function weighObjection(
  result: StepResult,
  { step, objection, explanation }: { step: Step; objection: PassObjection; explanation: string | undefined },
): StepResult {
  const { summary, details, mayExplain } = objection;
  if (mayExplain && explanation !== undefined) return { ...result, explanation };
  const output = [`The checks passed, but ${summary}`, ...details].join("\n");
  return { ...result, outcome: "unknown", failing: [wholeCheckName(step)], cause: summary, output, refused: true };
}
