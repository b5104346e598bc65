// Why one bean waits, and who has to do what about it.
import { shortActor } from "#identity";
import type { Ledger } from "#ledger";
import type { RelayStatus } from "#relay/status";
import { currentStep, findPatterns, type Run, type RunFinding, type RunSummary, runState, runSummary } from "#runs";
import { type BatonError, batonCommand, type NextStep, renderCommand, shellWord } from "#system";
import { runNeed, stepAfterCancel } from "../needs.ts";
import type { Move } from "./next-move.ts";
import type { WorkBean } from "./survey.ts";
import { worktreePath } from "./worktree.ts";

export interface BeanMove {
  bean: WorkBean;
  move: Move;
  /** Why its job stopped, or may not start. */
  error?: BatonError | undefined;
}

/** What kept jobs from starting. */
export interface WorkObstacle {
  reason: string;
  isAgent: boolean;
}

/** This clone has begun it, under another executor's name or in another loop. */
export function isHeldUnfinished({ isHeld, relay }: WorkBean): boolean {
  return isHeld && relay.ready === undefined;
}

export function explain(
  ledger: Ledger,
  { bean, move, error }: BeanMove,
  {
    status,
    stoppedRun,
    obstacle,
  }: { stoppedRun: RunSummary | undefined; status: RelayStatus | undefined; obstacle: WorkObstacle | undefined },
): { reason: string; step: NextStep } {
  const { id, relay, run } = bean;
  const just = (reason: string, why: string) => ({ reason, step: { why, commands: [] } });
  if (move === "ended") return { reason: "it was cancelled", step: stepAfterCancel(id) };
  // `status` says what to do about a target that takes no push.
  if (error && !(error.code === "PUSH_REFUSED" && relay.state === "verified"))
    return just([error.message, ...error.details.slice(0, 5)].join("; "), error.hint);
  if (move === "stopped" && run) return explainStop(run, { id, worktree: worktreePath(ledger, id) });
  if (stoppedRun) {
    const { reasons, step } = runNeed(stoppedRun);
    return { reason: reasons.join("; "), step };
  }
  if (bean.blockers.length > 0)
    return just(`it waits for ${bean.blockers.join(", ")}`, "it starts once that has landed");
  if (obstacle && ["execute", "deliver", "land"].includes(move))
    return just(
      obstacle.reason,
      `run the same command again once ${obstacle.isAgent ? "the agent works" : "the remote answers"}`,
    );
  const step: NextStep = status?.step ?? { why: "see how it stands", commands: [batonCommand("status", id)] };
  const reason = error?.message ?? (status?.reasons.join("; ") || `it is ${relay.state}`);
  if (move !== "elsewhere" || status?.needsSomeone) return { reason, step };
  const holder = relay.claim && `${shortActor(relay.claim.actor)} holds it`;
  if (holder && isHeldUnfinished(bean)) {
    const flag = `--executor ${shellWord(shortActor(relay.claim?.actor ?? ""))}`;
    return just(
      `${holder} in this clone; unless that loop still runs, go on with ${flag}`,
      `run \`baton work\` with ${flag}`,
    );
  }
  return {
    reason: holder ?? `it is for ${step.who}`,
    step: { why: "see how it stands", commands: [batonCommand("status", id)] },
  };
}

/** `id` is the bean's. */
export function explainStop(
  run: Run,
  { id, worktree }: { id?: string; worktree: string },
): { reason: string; step: NextStep } {
  const state = runState(run);
  if (state === "stopped") {
    const need = runNeed(runSummary(run));
    const options = need.choices?.map(({ label }, at) => `${at + 1}. ${label}`).join("; ");
    const reason = run.stop?.question?.text ?? describeStop(run);
    return { reason, step: { ...need.step, why: `a person decides: ${options}` } };
  }
  const goOn = `\`${renderCommand(batonCommand("run", "decide", run.id, "--option", "1"))}\` gives it back to the agent`;
  if (state === "abandoned") {
    const commands = id ? [batonCommand("cancel", id, "--why", "abandoned")] : [];
    return { reason: `its run was abandoned`, step: { why: `withdraw it; or ${goOn}`, commands } };
  }
  const commands = id ? [batonCommand("-C", worktree, "ready", id, "--push")] : [];
  return {
    reason: "a person has taken it over",
    step: { why: `finish and commit it in ${shellWord(worktree)}; or ${goOn}`, commands },
  };
}

const FINDINGS: Record<RunFinding["kind"], string> = {
  agent_failed: "the agent keeps failing",
  flaky: "a test is flaky",
  not_counted: "its passes do not count",
  unmeasured: "its check ends without counting the failures",
  alternating: "two failures alternate",
  improving: "it was improving",
  worsening: "it was getting worse",
  repeated: "the same tests keep failing",
  intermittent: "a failure came back",
  unchanged: "it retried without a change",
  no_change: "it changed no file",
};

function describeStop(run: Run): string {
  const { stop, attempts } = run;
  const [finding] = findPatterns(run);
  const asked = stop?.why ?? `${shortActor(stop?.actor ?? "")} stopped it`;
  const causes = { unmoving: finding ? FINDINGS[finding.kind] : "it did no better than before", asked };
  const cause =
    stop?.reason === "unmoving" || stop?.reason === "asked"
      ? causes[stop.reason]
      : `its budget of ${stop?.reason} is spent`;
  const last = attempts.findLast(({ result }) => result)?.result;
  const failure = last?.outcome === "failed" ? `failing: ${last.failing.slice(0, 5).join(", ")}` : last?.cause;
  const request = last?.finished && currentStep(run)?.bean?.why;
  const approach = attempts.at(-1)?.event.payload.approach;
  return [cause, request || failure, approach && `the last attempt: ${approach}`].filter(Boolean).join("; ");
}
