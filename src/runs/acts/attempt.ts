import { resolve } from "../../git/objects.ts";
import { workOutsideSnapshot } from "../../git/worktree/index-flags.ts";
import { interruptedEvent } from "../../ledger/append.ts";
import { fetchSnapshotIfMissing, saveSnapshot } from "../../ledger/snapshot/snapshot.ts";
import { BatonError } from "../../system/error.ts";
import { withoutSecrets } from "../../system/redact.ts";
import { oneLine } from "../../system/text.ts";
import { checkStep } from "../check.ts";
import type { Step } from "../events.ts";
import { appendRunEvent, type RunLog, requireState } from "../log.ts";
import { reasonToStop, stalledAttempts } from "../policy.ts";
import { type Attempt, attemptsAt, currentStep, lastStepCommit, runState } from "../state.ts";
import { changedLines, measureNovelty } from "../worktree/novelty.ts";
import { commitStep, requireBranch, snapshotRunTree } from "../worktree/tree.ts";
import { stopRun } from "./stop.ts";

export interface AttemptOptions {
  actor: string;
  approach: string;
  hypothesis: string | undefined;
  tokens: number | undefined;
  /** From the top of the tree. */
  results: string | undefined;
  /** Called once the attempt is on record, and before its check, which may be the end of the sandbox. */
  recorded(): Promise<unknown>;
}

export type AttemptVerdict = "certified" | "unchecked" | "continue" | "recover" | "stop";

/** Measures the tree as it is, and applies the policy. There is no attempt where the run was due to stop before it. */
export async function makeAttempt(
  log: RunLog,
  trying: AttemptOptions,
): Promise<{ verdict: AttemptVerdict; attempt: Attempt | undefined }> {
  const { run } = log;
  const earlier = await findInterruptedAttempt(log, trying);
  if (earlier?.result === undefined) {
    requireState(run, ["running"]);
    await requireBranch(log);
  }
  const step = currentStep(run);
  // The last command was killed before it could stop the run. Time is no such reason, since the work is done by now.
  const isDue = earlier === undefined && (reasonToStop(run) ?? "time") !== "time";
  let made = earlier?.result ? earlier : undefined;
  if (!made && !isDue && step !== undefined) made = await recordAndCheck(log, step, { ...trying, earlier });
  const reason = run.stop?.reason ?? reasonToStop(run);
  if (reason !== undefined) {
    await stopRun(log, { actor: trying.actor, reason, disposition: "preserve" });
    return { verdict: "stop", attempt: made };
  }
  if (made?.result?.finished)
    return { verdict: made.result.outcome === "passed" ? "certified" : "unchecked", attempt: made };
  return { verdict: stalledAttempts(run) >= run.plan.patience ? "recover" : "continue", attempt: made };
}

/** The last attempt, if an earlier run of this command made it, and the files are still those that it was made of. */
async function findInterruptedAttempt(log: RunLog, trying: AttemptOptions): Promise<Attempt | undefined> {
  const { ledger, run } = log;
  const last = run.attempts.at(-1);
  if (last === undefined || !interruptedEvent(ledger.context, [last.event], "run.attempt")) return undefined;
  // A stop takes the files back.
  if (run.stop !== undefined) return runState(run) === "stopped" && last.result ? last : undefined;
  const { tree } = await snapshotRunTree(log, trying.results);
  const then = await resolve(ledger.repository, `${last.event.payload.snapshot}^{tree}`);
  return tree === then ? last : undefined;
}

async function recordAndCheck(
  log: RunLog,
  step: Step,
  { actor, approach, hypothesis, tokens, earlier, ...given }: AttemptOptions & { earlier: Attempt | undefined },
): Promise<Attempt | undefined> {
  const { ledger, run } = log;
  const results = given.results ?? step.results;
  const frozen = await snapshotRunTree(log, results);
  for (const line of (await workOutsideSnapshot(ledger.repository)).edits) ledger.context.progress.warn(line);
  const name = `${run.id} ${step.id} attempt ${earlier?.number ?? run.attempts.length + 1}`;
  const [snapshot, changed, previous] = await Promise.all([
    earlier?.event.payload.snapshot ?? saveSnapshot(ledger, frozen, name),
    changedLines(ledger.repository, { from: lastStepCommit(run), to: frozen.tree }),
    previousLines(log, step),
  ]);
  const novelty = previous && measureNovelty(changed.lines, previous);
  const payload = {
    step: step.id,
    approach,
    hypothesis,
    tokens,
    snapshot,
    lines: changed.lines.length,
    novelty,
    results,
  };
  const id =
    earlier?.event.id ??
    (await appendRunEvent(log, actor, { type: "run.attempt", payload, verbatim: { step: step.id, results } }));
  await given.recorded();
  const measured = await checkStep(log, step, results);
  const standing = measured.outcome === "passed" ? "Certified by its check" : "Not checked";
  const message = `${oneLine(step.title)}\n\n${withoutSecrets(approach, ledger.context.progress)}\n\n${standing}: ${name}`;
  const finished =
    measured.failing.length === 0
      ? { commit: await commitStep(log, frozen, message), paths: changed.paths }
      : undefined;
  await appendRunEvent(log, actor, {
    type: "run.result",
    payload: { attempt: id, ...measured, finished },
    verbatim: { finished },
  });
  return run.attempts.at(-1);
}

/** Undefined at a step's first attempt, or where the one before was made in a clone that never sent it. */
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
