// Running a step's check, and reading what failed.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { readResults } from "../checks/results/read.ts";
import { readIfPresent, unlessMissing } from "../system/disk/files.ts";
import { withoutSecrets } from "../system/redact.ts";
import { excerpt, runShell } from "../system/shell.ts";
import { decodeText, oneLine, truncate } from "../system/text.ts";
import type { AttemptResult, Step } from "./events.ts";
import type { RunLog } from "./log.ts";

export type StepCheckResult = Omit<AttemptResult, "attempt" | "finished">;

const TIMEOUT = 30 * 60_000;
const READ_BYTES = 32 * 1024 * 1024;

/** The name that stands in the failing set for whatever could not be seen. */
export function wholeCheckName({ id }: Step): string {
  return `the check of ${id}`;
}

export async function checkStep(
  { ledger, run }: RunLog,
  step: Step,
  resultsFile: string | undefined,
): Promise<StepCheckResult> {
  const { context, repository } = ledger;
  if (step.check === undefined) return { outcome: "unchecked", failing: [], formats: [], duration: 0, output: "" };
  const path = resultsFile && resolve(repository.top, resultsFile);
  const before = stampOf(path);
  const started = performance.now();
  const ended = await runShell(context, step.check, {
    directory: repository.top,
    timeout: step.timeout ?? TIMEOUT,
    label: `Check ${step.id}`,
    keep: READ_BYTES,
  });
  const duration = Math.round(performance.now() - started);
  const stamp = stampOf(path);
  // A check that does not build leaves the file of the attempt before.
  const isStale =
    stamp === before && (ended.exitCode === 0 || run.attempts.some(({ result }) => result?.results_stamp === stamp));
  const bytes = path && stamp && !isStale ? readIfPresent(path) : undefined;
  if (path && bytes === undefined)
    context.progress.warn(`the check wrote no results to ${resultsFile}, so its output is read`);
  const { outcome, formats, failing, cause } = readResults({ ...ended, ...(bytes && { results: decodeText(bytes) }) });
  const names = failing.map((name) => withoutSecrets(name, context.progress));
  return {
    outcome,
    formats,
    duration,
    exit_code: ended.exitCode,
    results_stamp: stamp,
    // A check that was cut short has failed in more than it named.
    failing: [...new Set(outcome === "passed" || outcome === "failed" ? names : [wholeCheckName(step), ...names])],
    cause: cause && truncate(oneLine(withoutSecrets(cause, context.progress)), 300),
    output: excerpt(context, ended.output),
  };
}

function stampOf(path: string | undefined): string | undefined {
  const status = path ? unlessMissing(() => statSync(path, { bigint: true })) : undefined;
  return status?.isFile() && status.size <= READ_BYTES ? `${status.mtimeNs}:${status.size}` : undefined;
}
