import { runCheck } from "#checks";
import type { AttemptResult, Step } from "./events.ts";
import type { RunLog } from "./log.ts";

/** The name that stands in the failing set when the check did not get as far as naming every failing test. */
export function wholeCheckName({ id }: Step): string {
  return `the check of ${id}`;
}

/** Runs a step's check in the working tree, and returns the result as a run stores it. */
export async function checkStep(
  { ledger: { context, repository }, run }: RunLog,
  step: Step,
  resultsFile: string | undefined,
): Promise<Omit<AttemptResult, "attempt" | "finished">> {
  if (step.check === undefined) return { outcome: "unchecked", failing: [], formats: [], duration: 0, output: "" };
  const result = await runCheck(context, step.check, {
    name: step.id,
    directory: repository.top,
    timeout: step.timeout,
    resultsFile,
    earlierStamps: run.attempts.map((attempt) => attempt.result?.results_stamp),
  });
  const { outcome, formats, duration, cause, output } = result;
  const failing = [
    ...new Set([...(result.passed || outcome === "failed" ? [] : [wholeCheckName(step)]), ...result.failing]),
  ];
  return {
    outcome,
    formats,
    duration,
    cause,
    output,
    failing,
    exit_code: result.exitCode,
    results_stamp: result.resultsStamp,
  };
}
