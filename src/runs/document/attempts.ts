// "What was attempted": the latest attempts at the step where the run stands.

import { code, inline, table } from "#markdown";
import { formatSpan } from "#system";
import { wholeCheckName } from "../check.ts";
import { countFailures, isCommandMissing, isCountedOnly } from "../failures.ts";
import { awaitsAnswer, measuredAttempts } from "../findings.ts";
import { type JudgedAttempt, judgeAttempts } from "../policy.ts";
import { type Attempt, attemptsAt, currentStep, type Run } from "../state.ts";
import { formatCount, type Shortener } from "./brevity.ts";
import { agentFailureValues, failureValues } from "./evidence.ts";

const MAX_ROWS = 5;
const OUTCOMES: Readonly<Record<string, string>> = {
  build: "build error",
  crash: "crash",
  timeout: "time-out",
  unknown: "unrecognised failure",
};

/** What an attempt's check found, in a few words. `earlier` are the attempts at its step before it. */
export function failingAfter({ event, result }: Attempt, earlier: readonly Attempt[]): string {
  if (result === undefined) return "no result";
  if (result.finished) return result.outcome === "passed" ? "0" : "no check";
  if (awaitsAnswer(result)) {
    if (event.payload.lines === 0) return "— (it only asked)";
    return `${result.exit_code === undefined ? "no check" : "0"} (it stopped to ask)`;
  }
  if (result.mismatch) return "passed, but not as committed";
  if (result.refused) return `passed, but ${result.cause?.split(":")[0]}`;
  if (result.lost) return "passed, but lost tests";
  if (isCommandMissing(result)) return "command not found";
  if (isCountedOnly(result)) return `${formatCount(countFailures(result))} (not named)`;
  if (result.outcome !== "failed")
    return `${OUTCOMES[result.outcome]}${result.outcome === "timeout" ? ` after ${formatSpan(result.duration)}` : ` (exit ${result.exit_code})`}`;
  const now = new Set(result.failing);
  const named = earlier.filter((each) => each.result?.outcome === "failed" && !isCountedOnly(each.result));
  const same = named.find(
    (each) => each.result?.failing.length === now.size && each.result.failing.every((name) => now.has(name)),
  );
  if (same) return `${formatCount(now.size)} (same set as ${same.number})`;
  const before = named.at(-1)?.result?.failing;
  if (before === undefined) return formatCount(now.size);
  const stillFailing = before.filter((name) => now.has(name)).length;
  return `${formatCount(now.size)} (${now.size - stillFailing} new, ${before.length - stillFailing} resolved)`;
}

export function changedVsPrevious({ event }: Attempt): string {
  const { novelty } = event.payload;
  return typeof novelty === "number" ? `${novelty}% new` : novelty === "same" ? "unchanged" : (novelty ?? "—");
}

export function attemptedValues(run: Run, cut: Shortener): object | undefined {
  const step = currentStep(run);
  if (step === undefined) return undefined;
  const attempts = attemptsAt(run, step);
  const judged = judgeAttempts(attempts, run.plan.patience);
  const blanks = attempts.map(() => "");
  const { more: earlier } = cut.first(blanks, { items: MAX_ROWS, words: MAX_ROWS });
  const row = ({ attempt, isRecovery }: JudgedAttempt, index: number): string[] => [
    String(attempt.number),
    `${isRecovery ? "recovery: " : ""}${cut.remark(attempt.event.payload.approach, 24)}`,
    failingAfter(attempt, attempts.slice(0, earlier + index)),
    changedVsPrevious(attempt),
  ];
  const measured = measuredAttempts(run);
  const last = measured.at(-1);
  // After a build error, the reader still needs the tests that failed when it last built.
  const named = measured.findLast(({ result }) => result.failing.some((name) => name !== wholeCheckName(step)));
  const names = named?.result.failing.filter((name) => name !== wholeCheckName(step)) ?? [];
  const failures = failureValues(run, cut);
  const isAllShown = names.every((name) => failures.tests.has(name));
  const lead = attempts.findLast(({ event }) => event.payload.hypothesis);
  return {
    step: step.id,
    title: inline(cut.text(step.title, 40)),
    task: run.plan.task && inline(cut.supplied(run.plan.task, 70)),
    check: step.check && code(cut.text(step.check, 20)),
    why: step.bean?.why && inline(cut.text(step.bean.why, 60)),
    count: attempts.length,
    shown: earlier > 0 && attempts.length - earlier,
    table:
      attempts.length > 0 &&
      table([["#", "Approach", "Failing after", "Changed vs previous"], ...judged.slice(earlier).map(row)]),
    hasNoResult: attempts.slice(earlier).some(({ result }) => result === undefined),
    agentFailure: agentFailureValues(run, cut),
    failures: failures.values,
    isSilent: last && last.result.output === "" && { number: last.number },
    failing: named && !isAllShown && { number: named.number, names: cut.names(names, { items: 12, words: 70 }) },
    passing: last?.result.outcome === "failed" &&
      last.result.totals?.passed && { number: last.number, count: formatCount(last.result.totals.passed) },
    lead: lead && { number: lead.number, text: cut.remark(lead.event.payload.hypothesis ?? "", 50) },
  };
}
