import { changesBetween, isAncestor, resolve } from "../../git/objects.ts";
import { isClean, type Snapshot } from "../../git/worktree/snapshot.ts";
import { checkoutOf } from "../../git/worktree/status.ts";
import { interruptedEvent } from "../../ledger/append.ts";
import { withholdSnapshots } from "../../ledger/snapshot/send.ts";
import { fetchSnapshotIfMissing, saveSnapshot, snapshotRef } from "../../ledger/snapshot/snapshot.ts";
import type { Disposition, Question, RunSnapshot, StopReason } from "../events.ts";
import { appendRunEvent, type RunLog, requireState } from "../log.ts";
import { attemptsAt, currentStep, lastStepCommit, type Run } from "../state.ts";
import { changedLines } from "../worktree/novelty.ts";
import { restoreFiles } from "../worktree/restore.ts";
import { isOnBranch, requireBranch, resetToLastStep, snapshotRunTree } from "../worktree/tree.ts";

export interface StopOptions {
  actor: string;
  reason: StopReason;
  question?: Question | undefined;
  why?: string | undefined;
  /** Undefined preserves the work of a running run, and leaves a stopped run's tree as it is. */
  disposition: Disposition | undefined;
}

/** Stops a run, or adds to its stop. The work is on record before the tree is touched, so a kill loses none of it. */
export async function stopRun(log: RunLog, { actor, disposition: given, ...said }: StopOptions): Promise<void> {
  const { ledger, run } = log;
  requireState(run, ["running", "stopped"]);
  const before = run.stop;
  const { rerun } = ledger.context;
  if (before === undefined) rerun.note("stopping", run.id);
  const disposition =
    given ?? (before === undefined || rerun.recall("stopping").includes(run.id) ? "preserve" : undefined);
  const frozen = disposition !== undefined && (await hasTreeHere(log)) ? await snapshotRunTree(log) : undefined;
  // An earlier run may have been cut short while it took the files back. What it left is no newer work.
  const isRecorded =
    interruptedEvent(ledger.context, log.events, "run.stop") !== undefined &&
    (frozen === undefined || (await isPartlyReset(log, frozen)));
  let work: RunSnapshot | undefined;
  if (isRecorded) work = before?.uncertified;
  else if (frozen) work = await saveWorkingTree(log, frozen);
  else if (!before) work = await lastAttemptSnapshot(log);
  const named = work ?? (before ? undefined : unrestoredSnapshot(run));
  if (!isRecorded && (!before || work || said.question || said.why))
    await appendRunEvent(log, actor, {
      type: "run.stop",
      payload: { ...said, work: named },
      verbatim: { work: named },
    });
  if (disposition === undefined) return;
  if (disposition === "leave") {
    if (frozen && !work && run.stop?.uncertified) await restoreFiles(log, run.stop.uncertified.snapshot);
  } else if (frozen && work) {
    const reasons = await resetToLastStep(log, frozen);
    if (reasons) return ledger.context.progress.warn(`the tree is left as it is: ${reasons.slice(0, 3).join("; ")}`);
  }
  if (disposition !== run.stop?.disposition)
    await appendRunEvent(log, actor, { type: "run.disposition", payload: { disposition } });
  if (disposition === "discard" && work) {
    await withholdSnapshots(ledger, [work.snapshot]);
    ledger.context.progress.say(
      `In case of a mistake, this clone keeps the discarded files in the commit ${work.snapshot}`,
    );
  }
}

/** Whether each file is as the stop's snapshot has it, or as the last finished step does, or is missing. */
async function isPartlyReset({ ledger: { repository }, run }: RunLog, { tree }: Snapshot): Promise<boolean> {
  const ends = [run.stop?.uncertified?.snapshot ?? lastStepCommit(run), lastStepCommit(run)];
  const [fromWork = [], fromStep = []] = await Promise.all(ends.map((end) => changesBetween(repository, end, tree)));
  const unlike = new Set(fromWork.map(({ path }) => path));
  return fromStep.every(({ path, after }) => after === undefined || !unlike.has(path));
}

/** What an earlier stop at this step kept, if the run went on without it. */
function unrestoredSnapshot(run: Run): RunSnapshot | undefined {
  const stop = run.earlierStops.at(-1);
  return stop?.step === currentStep(run)?.id && stop?.disposition === "preserve" && !stop.restored
    ? stop.uncertified
    : undefined;
}

/** False in a clone that only looks on, such as that of a person who stops a run whose sandbox has gone. */
async function hasTreeHere(log: RunLog): Promise<boolean> {
  const { repository } = log.ledger;
  const tip = await resolve(repository, `refs/heads/${log.run.branch}`);
  const isOnlooker =
    tip === undefined ||
    (!(await checkoutOf(repository, log.run.branch)) && (await isAncestor(repository, tip, lastStepCommit(log.run))));
  if (isOnlooker && !(await isOnBranch(log))) return false;
  await requireBranch(log);
  return true;
}

/** Undefined where the tree is that of the last finished step. */
async function saveWorkingTree(log: RunLog, frozen: Snapshot): Promise<RunSnapshot | undefined> {
  const { ledger, run } = log;
  if (isClean(frozen) && frozen.head === lastStepCommit(run)) return undefined;
  return describeSnapshot(log, await saveSnapshot(ledger, frozen, `${run.id} ${currentStep(run)?.id} at its stop`));
}

async function lastAttemptSnapshot(log: RunLog): Promise<RunSnapshot | undefined> {
  const last = attemptsAt(log.run, currentStep(log.run)).at(-1)?.event;
  if (last === undefined || last.payload.lines === 0) return undefined;
  const { snapshot, lines } = last.payload;
  const isHere = await fetchSnapshotIfMissing(log.ledger, [{ commit: snapshot, actor: last.actor }]).then(
    Boolean,
    () => false,
  );
  return isHere
    ? describeSnapshot(log, snapshot)
    : { snapshot, ref: snapshotRef(log.ledger, snapshot), lines, paths: [] };
}

async function describeSnapshot({ ledger, run }: RunLog, snapshot: string): Promise<RunSnapshot> {
  const { lines, paths } = await changedLines(ledger.repository, { from: lastStepCommit(run), to: snapshot });
  return { snapshot, ref: snapshotRef(ledger, snapshot), lines: lines.length, paths };
}
