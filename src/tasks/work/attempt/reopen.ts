// Giving work that had passed back to the agent, as a new step of the same run. The bean's budget goes on counting.
import {
  advanceBranch,
  committer,
  git,
  gitErrorLines,
  gitList,
  isAncestor,
  literal,
  NO_HOOKS,
  resolve,
  tryGit,
  withLfsContent,
} from "#git";
import { shortActor } from "#identity";
import { code } from "#markdown";
import type { RelayEventOf } from "#relay/rules";
import { handedBean, type SyncedRelay, tipOf } from "#relay/store";
import { appendRunEvent, currentStep, type Run, type RunLog, type Step } from "#runs";
import { stop, truncate } from "#system";
import { beanStep } from "../../bean-run/start.ts";

export interface ReturnedWork {
  title: string;
  /** For the prompt. */
  why: string;
  /** The events that asked for it. */
  answers?: string[];
  merged?: string | undefined;
}

const MAX_WHY = 8000;

export function isAnswered({ plan }: Run, event: string): boolean {
  return plan.steps.some(({ bean }) => bean?.answers?.includes(event));
}

export async function reopenRun(
  log: RunLog,
  { relay }: SyncedRelay,
  { title, why, ...rest }: ReturnedWork,
): Promise<void> {
  const { run, ledger } = log;
  const from = await resolve(ledger.repository, "HEAD");
  const answers = [...(currentStep(run)?.bean?.answers ?? []), ...(rest.answers ?? [])];
  const ids = { from, answers, merged: rest.merged };
  const id = `s${Number(run.plan.steps.at(-1)?.id.replace(/\D/g, "") || run.plan.steps.length) + 1}`;
  const step: Step = beanStep(relay, { id, title, bean: { ...ids, why: truncate(why, MAX_WHY) } });
  await appendRunEvent(log, run.start.actor, { type: "run.amend", payload: { step } });
}

/** For work that cannot land as it is, this merges the target into the files. */
export async function takeRequest(
  synced: SyncedRelay,
  { id, actor, payload }: RelayEventOf<"relay.changes">,
): Promise<ReturnedWork> {
  const { into = "" } = synced.relay.contract;
  const answers = [id];
  if (payload.cause === undefined)
    return {
      answers,
      title: "Make the requested changes",
      why: `${shortActor(actor)} asks for changes: ${payload.why}`,
    };
  const { merged, conflicts } = await mergeTarget(synced);
  const why = [
    `Other work has landed on ${into} since, and has been merged into the files. Keep both it and yours working.`,
    conflicts.length > 0 &&
      `Resolve the conflicts, and leave no conflict markers, in ${conflicts.map(code).join(", ")}.`,
    payload.failing && `With the two together, these fail: ${payload.failing.map(code).join(", ")}.`,
  ];
  return { answers, merged, title: `Work with what has landed on ${into}`, why: why.filter(Boolean).join(" ") };
}

/** The relay's own commits change only the bean. */
export async function followBranch({ ledger: { repository, remote }, branch, tip }: SyncedRelay): Promise<void> {
  const obstacle = tip && (await advanceBranch(repository, { branch, commit: tip, remote }));
  if (!obstacle) return;
  throw stop("LOCAL_WORK", `${repository.top} cannot be brought to the tip of ${branch} without losing work`, {
    details: obstacle.reasons,
    hint: obstacle.remedy ?? "merge that branch there by hand",
  });
}

/** Leaves the merge uncommitted, with its conflicts marked in the files. The attempt that passes commits it. */
async function mergeTarget(synced: SyncedRelay): Promise<{ merged: string | undefined; conflicts: string[] }> {
  const { ledger, relay } = synced;
  const { repository } = ledger;
  const target = await tipOf(ledger, relay.contract.into ?? "");
  if (target === undefined || (await isAncestor(repository, target, "HEAD")))
    return { merged: undefined, conflicts: [] };
  const { name, email } = committer(repository);
  const merge = ["merge", "--quiet", "--no-commit", "--no-ff", "--no-autostash", "--no-verify-signatures", target];
  const environment = { GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  // This fails harmlessly where a killed loop has begun the merge already.
  const result = await tryGit(repository, [...NO_HOOKS, ...merge], withLfsContent({ environment }));
  const merged = await resolve(repository, "MERGE_HEAD");
  if (merged === undefined) {
    throw stop("MERGE_FAILED", `${relay.contract.into} cannot be merged in ${repository.top}`, {
      details: gitErrorLines(result),
      hint: "merge it there by hand",
    });
  }
  const { path } = (await handedBean(synced)).file;
  await git(repository, [...NO_HOOKS, "checkout", "--quiet", "HEAD", "--", literal(path)]);
  // An index with conflicts cannot be saved in a snapshot.
  if (await git(repository, ["ls-files", "--unmerged"])) await git(repository, ["add", "--update"]);
  // The index remembers the conflicts that `add` has settled, also for a loop that was killed after it.
  const stages = await gitList(repository, ["ls-files", "-z", "--resolve-undo"]);
  const conflicts = new Set(stages.map((stage) => stage.slice(stage.indexOf("\t") + 1)));
  conflicts.delete(path);
  return { merged, conflicts: [...conflicts] };
}
