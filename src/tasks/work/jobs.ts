// Running one job, and keeping its error where it stops.
import { resolve } from "#git";
import type { Ledger } from "#ledger";
import { hasNewCode, postBlocked, type SyncedRelay, tipOf } from "#relay/store";
import { loadBeanRuns } from "#runs";
import { hasCode, ignoreOwnError, isKind, keepOwnError } from "#system";
import { landBean, verifyBean } from "../review/verdict.ts";
import type { AgentFailures } from "./agent/failures.ts";
import { deliver } from "./attempt/deliver.ts";
import { execute, openHeld } from "./attempt/execute.ts";
import { reviveWorktree } from "./attempt/revive.ts";
import { type Job, withJob } from "./job.ts";
import type { JobKind } from "./next-move.ts";
import type { WorkOptions } from "./options.ts";
import type { Scope } from "./scope.ts";
import type { WorkBean } from "./survey.ts";
import { removeWorktree, withWorkingTree, worktreePath } from "./worktree.ts";

export interface JobOptions extends WorkOptions {
  scope: Scope;
  failures: AgentFailures;
}

/** The errors of `land` that have changed the relay, whose next step then follows from that. */
const SENT_BACK = ["MERGE_CONFLICT", "MERGE_FAILS", "NEW_CODE", "CHECK_FAILED"];

export function runJob(
  ledger: Ledger,
  { kind, bean, endTurn }: { kind: JobKind; bean: WorkBean; endTurn(): void },
  options: JobOptions,
): Promise<void> {
  const { id, relay } = bean;
  const { scope, screen, execution, failures } = options;
  function requireTrusted(synced: SyncedRelay): void {
    const distrust = scope.distrust(synced);
    if (distrust) throw distrust;
  }
  if (kind === "execute") failures.recordStart(id);
  return withJob(ledger, { id, title: relay.assignment.payload.title, screen, endTurn }, (job) => {
    if (kind === "land") return land(ledger, bean, { job, requireTrusted, landing: options.landing });
    return withWorkingTree(ledger, worktreePath(ledger, id), async () => {
      if (kind === "remove" || execution === undefined) return removeEnded(ledger, bean);
      if (bean.isWorktreeLost) {
        job.say("its worktree is gone, and is made again from the last attempt");
        await reviveWorktree(ledger, relay, job.context);
      }
      const given = { ...execution, job, failures, requireTrusted };
      await (kind === "execute" ? execute : deliver)(ledger, bean, given).catch(async (error: unknown) => {
        // Whoever watches from another clone has to see why the bean stands still.
        if (!isKind(error, "unreachable") && !hasCode(error, "NOT_TRUSTED")) {
          const synced = await openHeld(ledger, bean, given).catch(ignoreOwnError);
          if (synced) await postBlocked(synced, { actor: execution.executor, step: "work" }, keepOwnError(error));
        }
        throw error;
      });
    });
  });
}

async function removeEnded(ledger: Ledger, { id, relay }: WorkBean): Promise<void> {
  const [checked] = relay.verdict?.payload.commits ?? [];
  const [tip, target] = [
    await resolve({ context: ledger.context, top: worktreePath(ledger, id) }, "HEAD"),
    await tipOf(ledger, relay.contract.into ?? ""),
  ];
  // A squash leaves the branch's own commits behind, and the forge may have deleted the branch.
  const hasLanded =
    relay.state === "closed" &&
    checked &&
    tip &&
    target &&
    !(await hasNewCode({ ledger, relay }, { checked: checked.commit, tip, target }));
  const merged = hasLanded ? [tip] : [];
  const runs = relay.contract.setup === undefined ? [] : await loadBeanRuns(ledger, id);
  await removeWorktree(ledger, id, { merged, generated: runs.flatMap(({ run }) => run.generated) });
}

async function land(
  user: Ledger,
  { id, relay }: WorkBean,
  {
    job,
    requireTrusted,
    landing,
  }: { job: Job; requireTrusted(synced: SyncedRelay): void; landing: WorkOptions["landing"] },
): Promise<void> {
  const { context } = job;
  const ledger = { ...user, context, repository: { ...user.repository, context } };
  const { into } = relay.contract;
  const verdict = {
    confirm: [],
    reject: [],
    prove: false,
    accept: undefined,
    message: undefined,
    branch: undefined,
    keepLocalBranch: true,
    requireTrusted,
  };
  job.setPhase(into ? `landing on ${into}` : "verifying");
  try {
    if (into === undefined) return void (await verifyBean(ledger, id, verdict));
    const pullRequest = landing === "pull request";
    const { pull_request } = await landBean(ledger, id, {
      ...verdict,
      strategy: undefined,
      pullRequest,
    });
    if (pull_request) job.say(`verified, and waits to be merged: ${pull_request.url}`, "good");
  } catch (error) {
    if (!hasCode(error, ...SENT_BACK)) throw error;
    job.log(`${error.details.join("\n")}\n`);
    job.say(error.message.replace(`${id} `, ""), "bad");
  }
}
