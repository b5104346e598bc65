import { describeCommits } from "#git";
import type { Ledger } from "#ledger";
import {
  askCommand,
  type CheckedMerge,
  counted,
  failingNames,
  lineOf,
  nameIn,
  type RelayState,
  requireTurn,
  workWarnings,
} from "#relay/rules";
import {
  currentActor,
  findMergedWork,
  type MergedWork,
  openRelay,
  reloadRelay,
  requireTextsFit,
  type SyncedRelay,
  undeliveredError,
  undeliveredWork,
} from "#relay/store";
import { BatonError, batonCommand, renderCommand, stop } from "#system";
import { resultLines } from "../checks/report.ts";
import { type CheckOutcome, type CheckReport, proseItemNames, runChecks } from "../checks/run.ts";
import { checkMerge } from "../landing/check-merge.ts";
import { protectedOnBranch } from "../landing/commit.ts";
import { recordProposal } from "../landing/proposal.ts";
import { mergeStep } from "../landing/route.ts";
import { requireNoNewCode, sendBack } from "../landing/send-back.ts";
import { type LandingTarget, readTarget } from "../landing/target.ts";
import {
  requireConfirmed,
  requireNoNewObjection,
  requireNoObjection,
  requireProven,
  requireVerifiable,
  type VerifyOptions,
} from "./gates.ts";
import { type PublishedVerdict, publishVerdict } from "./publish.ts";

export interface VerifyResult extends CheckReport {
  id: string;
  state: RelayState;
  line: string;
  /** For a contract with a target: the merge that was checked. */
  merge?: CheckedMerge | undefined;
  /** For a bean that now waits to land: how to get it there. */
  next?: string;
}

/** How often the checks are run again because code was pushed while they ran. */
const MAX_ROUNDS = 5;

export async function verify(ledger: Ledger, input: string, options: VerifyOptions): Promise<VerifyResult> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const opened = await openRelay(ledger, input, { branch: options.branch, listsAll: true });
    const result = await verifySynced(opened, options);
    if (result?.state === "verified") return { ...result, next: await describeNextStep(await reloadRelay(opened)) };
    if (result !== undefined) return result;
    ledger.context.progress.say("Code was pushed while the checks ran, so they start again.");
  }
  throw stop("BRANCH_BUSY", `code was pushed to the branch of ${input} each time that its checks ran`, {
    hint: "run the command again once the branch is still",
  });
}

async function describeNextStep(synced: SyncedRelay): Promise<string> {
  const guarded = await protectedOnBranch(synced, await readTarget(synced));
  const { why, commands } = await mergeStep(synced, { isGuarded: guarded.length > 0 });
  return [why, ...commands.map((words) => `\`${renderCommand(batonCommand(...words))}\``)].join("; ");
}

/** Undefined, with nothing written, if code was pushed to the branch while the checks ran. */
export async function verifySynced(opened: SyncedRelay, options: VerifyOptions): Promise<VerifyResult | undefined> {
  requireTextsFit({ "the message": options.message, "--accept": options.accept });
  const { ledger, id, relay } = opened;
  const actor = await currentActor(ledger, relay);
  const earlier = counted(opened).findLast((event) => event.type === "relay.verify");
  if (relay.state === "closed" && earlier && (earlier.actor === actor || relay.contract.into !== undefined)) {
    ledger.context.progress.say(`${id} is closed, and was verified at ${earlier.at}; nothing was run again.`);
    return verifyResult(id, { event: earlier, state: relay.state });
  }
  if (["bundle", "branch"].includes(undeliveredWork(opened) ?? "")) throw undeliveredError(id);
  requireTurn(relay, "relay.verify", actor);
  options.requireTrusted?.(opened);
  const target = relay.contract.into === undefined ? undefined : await readTarget(opened);
  const merged = await findMergedWork(opened);
  await requireVerifiable(opened, actor, merged !== undefined);
  if (target && !merged) await requireNoNewCode(opened, actor, target);
  const overruled = await requireNoObjection(opened, options);
  const guarded = target && !merged && !options.isLanding ? await protectedOnBranch(opened, target) : [];
  if (guarded.length > 0)
    ledger.context.progress.warn(
      `${id} changes ${guarded.slice(0, 20).join(", ")}. Baton never lands that itself, so read it before you merge it`,
    );
  if (target && !merged && relay.state === "verified" && earlier) {
    // A new commit could dismiss a forge's approvals, so only the merge is checked again.
    const merge = await recheckMerge(opened, actor, { target, known: [] });
    await recordProposal(opened, actor, { target: merge.target });
    return { ...verifyResult(id, { event: earlier, state: relay.state }), merge };
  }
  if (target === undefined) await nameLaterCommits(opened);
  const synced = target && merged ? { ...opened, branch: target.branch, tip: target.tip } : opened;
  // A reason that was good for the verified change still is when someone has merged it.
  const accept = options.accept ?? (relay.state === "verified" ? relay.verdict?.payload.accepted : undefined);
  const outcome = await measureWork(synced, { ...options, accept });
  const { report, merge } = target
    ? await addMerge(synced, actor, { outcome, target, merged })
    : { ...outcome, merge: undefined };
  const accepted = outcome.shortfall || overruled.length > 0 ? accept : undefined;
  const given = { message: options.message, accepted, overruled: overruled.length > 0 ? overruled : undefined };
  const requireMayPass = (current: SyncedRelay): Promise<void> => requireNoNewObjection(current, options, overruled);
  const published = await publishVerdict(synced, actor, {
    ...given,
    report,
    merge,
    target,
    requireMayPass,
    keepLocalBranch: options.keepLocalBranch ?? false,
  });
  if (published?.event.payload.passed === false) throw failedError(synced, verifyResult(id, published));
  return published && verifyResult(id, published);
}

/** For a verified bean: its merge with the target as that is now. It is run only if the code differs from a known one. */
export async function recheckMerge(
  synced: SyncedRelay,
  actor: string,
  { target, known }: { target: LandingTarget; known: readonly CheckedMerge[] },
): Promise<CheckedMerge> {
  await requireNoNewCode(synced, actor, target);
  const { merge, proof, commits = [] } = synced.relay.verdict?.payload ?? {};
  const outcome = await checkMerge(synced, {
    target,
    work: synced.tip ?? "",
    companions: commits.slice(1),
    fixed: proof?.fixed ?? [],
    known: [...known, ...(merge ? [merge] : [])],
  });
  return outcome.problem ? sendBack(synced, actor, { problem: outcome.problem, target }) : outcome.merge;
}

async function measureWork(synced: SyncedRelay, options: VerifyOptions): Promise<CheckOutcome> {
  const { ledger, id, relay } = synced;
  const verdicts = {
    confirmed: proseItemNames(relay, options.confirm),
    rejected: proseItemNames(relay, options.reject),
  };
  const outcome = await runChecks(synced, { verdicts, prove: options.prove || relay.contract.proof !== undefined });
  const { untracked } = relay.ready?.payload ?? {};
  for (const warning of workWarnings({ ...outcome.report, untracked })) ledger.context.progress.warn(warning);
  requireProven(synced, outcome, options);
  if (failingNames(outcome.report.results).length === 0) requireConfirmed(id, outcome.report, options);
  return outcome;
}

/** Checks the merge of work that has passed. Where the target has the work already, a failure is the work's own. */
async function addMerge(
  synced: SyncedRelay,
  actor: string,
  {
    outcome: { report },
    target,
    merged,
  }: { outcome: CheckOutcome; target: LandingTarget; merged: MergedWork | undefined },
): Promise<{ report: CheckReport; merge: CheckedMerge | undefined }> {
  const [work, ...companions] = report.commits;
  if (work === undefined || failingNames(report.results).length > 0) return { report, merge: undefined };
  const options = { work: work.commit, companions, fixed: report.proof?.fixed ?? [], hasPassed: true };
  const outcome = await checkMerge(synced, { ...options, target: { ...target, tip: merged?.from ?? target.tip } });
  const { problem } = outcome;
  if (problem === undefined) return { report, merge: outcome.merge };
  if (merged && problem.cause === "merge-fails")
    return { report: { ...report, results: [...report.results, ...problem.results] }, merge: undefined };
  return sendBack(synced, actor, { problem, target });
}

/** Without a target the tip is checked, so the verifier should know what the executor's evidence does not cover. */
async function nameLaterCommits(synced: SyncedRelay): Promise<void> {
  const { ledger, relay, branch, tip } = synced;
  const [checked] = relay.ready?.payload.commits ?? [];
  if (checked?.ref !== branch || tip === undefined) return;
  const later = await describeCommits(ledger.repository, [
    "--invert-grep",
    "--grep=^Baton-Subject: ",
    tip,
    `^${checked.commit}`,
  ]);
  if (later.length === 0) return;
  const shown = [...later.slice(0, 10), ...(later.length > 10 ? [`and ${later.length - 10} more`] : [])];
  ledger.context.progress.warn(
    ["these commits came after `ready`, and are checked with the work:", ...shown].join("\n  "),
  );
}

function failedError({ id, relay }: SyncedRelay, result: VerifyResult): BatonError {
  const hint =
    result.state === "escalated"
      ? `it failed the same way twice, so it goes to the owner, ${nameIn(relay, "owner")}: ${askCommand(relay, "retry")}`
      : `record why with \`baton attempt ${id} --cause "…"\`; once that is mended, the coordinator runs \`baton assign ${id}\` again`;
  const message = `attempt ${relay.attempts.length + 1} of ${id} failed on ${failingNames(result.results).join(", ")}, and the bean is back to todo`;
  return new BatonError("CHECK_FAILED", message, {
    kind: "failed",
    details: resultLines(result.results),
    hint,
    facts: { ...result },
  });
}

function verifyResult(id: string, { event, state }: PublishedVerdict): VerifyResult {
  const { commits, inputs, results, change, proof, accepted, merge } = event.payload;
  return { id, state, line: lineOf(id, event), commits, inputs, results, change, proof, accepted, merge };
}
