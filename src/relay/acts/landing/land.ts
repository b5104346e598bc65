// Moving a target to the checked merge of one bean. Pushes without force are the only lock that this needs.
import { advanceBranch, isAncestor, pushCommits, resolve, takesAtomicPushes, trackedBranch } from "#git";
import { type Ledger, withRemoteLock } from "#ledger";
import { type CheckedMerge, counted, lineOf, type MeasuredWork, type RelayState, requireTurn } from "#relay/rules";
import {
  codeDigest,
  createRelayEvent,
  currentActor,
  findMergedWork,
  handedBean,
  mergeWork,
  openRelay,
  reloadRelay,
  republish,
  type SyncedRelay,
} from "#relay/store";
import { type BatonError, hasCode, stop } from "#system";
import { requireNoNewObjection, requireNoObjection, type VerifyOptions } from "../verify/gates.ts";
import { recheckMerge, verifySynced } from "../verify/verify.ts";
import { protectedOnBranch, writeLandingCommit } from "./commit.ts";
import { recordProposal } from "./proposal.ts";
import { type PullRequestResult, proposeMerge } from "./pull-request.ts";
import { hasForgeToken, mergeByHand, rememberRoute } from "./route.ts";
import { type LandingTarget, readTarget } from "./target.ts";

export interface LandOptions extends VerifyOptions {
  strategy: LandingTarget["strategy"] | undefined;
  /** Opens or updates a pull request, and pushes nothing to the target. */
  pullRequest: boolean;
}

export interface LandResult extends MeasuredWork {
  id: string;
  state: RelayState;
  line: string;
  target: string;
  /** The target's commit that brought the work. Null while it is only proposed. */
  commit: string | null;
  /** Whether it had landed before this command. */
  already: boolean;
  pull_request?: PullRequestResult;
}

/** Each round but the last was lost to someone who moved the target or the branch, so the others made progress. */
const MAX_ROUNDS = 100;

export async function land(ledger: Ledger, input: string, options: LandOptions): Promise<LandResult> {
  const known: CheckedMerge[] = [];
  let hasActed = false;
  let justVerified: SyncedRelay | undefined;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    // What has moved since this command's own verdict makes its push fail, and is fetched then.
    const isOwnVerdict = justVerified !== undefined;
    const synced: SyncedRelay = justVerified ?? (await openRelay(ledger, input, { listsAll: true }));
    justVerified = undefined;
    const { relay } = synced;
    const configured = await readTarget(synced);
    if (relay.state === "closed") {
      const result = landResult(synced, !hasActed);
      const wasInterrupted = ledger.context.rerun.recall(`land ${synced.id}`).length > 0;
      if (wasInterrupted && result.commit) await followTarget(synced, configured.branch, result.commit);
      return result;
    }
    const target = { ...configured, strategy: options.strategy ?? configured.strategy };
    const actor = await currentActor(ledger, relay);
    requireTurn(relay, "relay.verify", actor);
    options.requireTrusted?.(synced);
    hasActed = true;
    const isMerged = (await findMergedWork(synced)) !== undefined;
    // Only `verify` passes such work, so a person has had it named to them before a pull request proposes it.
    const mayPropose = options.pullRequest && relay.state === "verified";
    if (!isMerged && !mayPropose) await requireMayLand(synced, target);
    if (isMerged || relay.state !== "verified") {
      // Another lander may have verified or landed it meanwhile, and the next round sees that.
      const verdict = await verifySynced(synced, { ...options, isLanding: true }).catch(async (error: unknown) => {
        const isOvertaken =
          hasCode(error, "AMENDED", "NOT_OPEN") &&
          ["verified", "closed"].includes((await reloadRelay(synced)).relay.state);
        if (!isOvertaken) throw error;
      });
      if (verdict?.state === "verified" && !options.pullRequest) justVerified = await reloadRelay(synced);
      continue;
    }
    const overruled = isOwnVerdict
      ? (relay.verdict?.payload.overruled ?? [])
      : await requireNoObjection(synced, { ...options, isLanding: true });
    const merge = await recheckMerge(synced, actor, { target, known });
    known.push(merge);
    if (options.pullRequest) {
      rememberRoute(ledger, target.branch, "forge");
      // The merge has been checked, even if no pull request can be opened.
      if (!(await hasForgeToken(ledger))) await recordProposal(synced, actor, { target: merge.target });
      const pull_request = await proposeMerge(synced, merge, await protectedOnBranch(synced, target));
      await recordProposal(synced, actor, { target: merge.target, url: pull_request.url });
      return { ...landResult(synced, false), pull_request };
    }
    const accepted = overruled.some((id) => !relay.verdict?.payload.overruled?.includes(id))
      ? options.accept
      : undefined;
    const requireMayPass = (current: SyncedRelay): Promise<void> =>
      requireNoNewObjection(current, { ...options, isLanding: true }, overruled);
    if (!options.keepLocalBranch) ledger.context.rerun.note(`land ${synced.id}`, merge.target);
    const landed = await pushLanding(synced, actor, { ...options, target, merge, requireMayPass, accepted });
    const commit = landed && landResult(landed, false).commit;
    if (commit && !options.keepLocalBranch) await followTarget(synced, target.branch, commit);
    if (landed) return landResult(landed, false);
  }
  throw stop("TARGET_BUSY", `the target of ${input} kept moving while its merge was checked`, {
    hint: "run the command again",
  });
}

async function requireMayLand(synced: SyncedRelay, target: LandingTarget): Promise<void> {
  const { id, branch } = synced;
  const paths = await protectedOnBranch(synced, target);
  if (paths.length === 0) return;
  throw stop("NEEDS_A_PERSON", `${id} changes Baton's own files or another bean, so Baton does not land it`, {
    details: paths.slice(0, 20),
    hint: `a person reads that change, runs \`baton verify ${id}\`, and merges ${branch} into ${target.branch}; or send it back with \`baton verify ${id} --request-changes "…"\``,
    facts: { id, paths },
  });
}

/** Returns the closed relay, or undefined if something moved meanwhile and has to be looked at again. */
async function pushLanding(
  synced: SyncedRelay,
  actor: string,
  {
    target,
    merge,
    requireMayPass,
    accepted,
    keepLocalBranch = false,
  }: Pick<LandOptions, "keepLocalBranch"> & {
    accepted: string | undefined;
    target: LandingTarget;
    merge: CheckedMerge;
    requireMayPass(current: SyncedRelay): Promise<void>;
  },
): Promise<SyncedRelay | undefined> {
  const { ledger, id, relay } = synced;
  const { repository, remote } = ledger;
  /** A target that has changed only beans since the check gets a new commit, and needs no new run. */
  async function prepare(current: SyncedRelay): Promise<{ from: string; commit: string } | undefined> {
    const { verdict, state, contract } = current.relay;
    const isSame = state === "verified" && current.tip === synced.tip && Bun.deepEquals(contract, relay.contract);
    if (!isSame || !verdict || !current.tip || (await findMergedWork(current))) return undefined;
    const now = { ...(await readTarget(current)), strategy: target.strategy };
    const merged = await mergeWork(current, { work: current.tip, target: now.tip });
    if (!merged || merged.conflicts.length > 0 || (await codeDigest(current, merged.tree)) !== merge.tree)
      return undefined;
    await requireMayLand(current, now);
    await requireMayPass(current);
    const options = { target: now, tree: merged.tree, bean: await handedBean(current), verdict };
    return { from: now.tip, commit: await writeLandingCommit(current, options) };
  }
  if (remote === undefined)
    return withRemoteLock(ledger, async () => moveLocalTarget(synced, target, await prepare(synced)));
  try {
    const commit = await republish({ ...synced, keepLocalBranch, alsoFetch: [target.branch] }, async (current) => {
      const landing = await prepare(current);
      if (landing === undefined || current.tip === undefined) return { result: undefined };
      const payload = {
        assignment: relay.assignment.id,
        verdict: relay.verdict?.id ?? "",
        commit: landing.commit,
        accepted,
      };
      const event = await createRelayEvent(current, { actor, type: "relay.land", payload });
      const alsoMove = { branch: target.branch, ...landing };
      return {
        publication: { parent: current.tip, files: [], subject: `Land ${id}`, event, alsoMove },
        result: landing.commit,
      };
    });
    if (commit === undefined) return undefined;
    rememberRoute(ledger, target.branch, "push");
    return reloadRelay(synced);
  } catch (error) {
    if (!hasCode(error, "PUSH_REFUSED")) throw error;
    const landing =
      synced.tip && !(await takesAtomicPushes(repository, remote, synced.branch)) && (await prepare(synced));
    if (landing === undefined) return undefined;
    // The target then moves alone, and the next round finds the work there.
    const pushed =
      landing && (await pushCommits(repository, remote, [{ ...trackedBranch(remote, target.branch), ...landing }]));
    if (pushed && pushed.exitCode === 0) rememberRoute(ledger, target.branch, "push");
    if (pushed && (pushed.exitCode === 0 || (await readTarget(await openRelay(ledger, id))).tip !== landing.from))
      return undefined;
    await recordProposal(synced, actor, { target: merge.target, refused: true });
    rememberRoute(ledger, target.branch, "forge");
    throw await refusedError(synced, target, error);
  }
}

/** With no remote, the local branch decides, and the next round finds the work there. */
async function moveLocalTarget(
  { ledger, id }: SyncedRelay,
  { branch }: LandingTarget,
  landing: { from: string; commit: string } | undefined,
): Promise<undefined> {
  const obstacle =
    landing && (await advanceBranch(ledger.repository, { branch, commit: landing.commit, onlyForward: true }));
  if (obstacle === undefined) return undefined;
  throw stop("BRANCH_BLOCKED", `${branch} cannot take the work of ${id}`, {
    details: obstacle.reasons,
    hint: "commit or move aside what is in the way, and run the command again",
  });
}

/** The local branch follows only by a fast-forward. Otherwise it is left for its owner's next pull. */
async function followTarget({ ledger: { repository } }: SyncedRelay, branch: string, commit: string): Promise<void> {
  const local = await resolve(repository, `refs/heads/${branch}`);
  if (local && (await isAncestor(repository, local, commit)))
    await advanceBranch(repository, { branch, commit, onlyForward: true });
}

async function refusedError(synced: SyncedRelay, target: LandingTarget, refusal: BatonError): Promise<BatonError> {
  const { ledger, id } = synced;
  const offer = (await hasForgeToken(ledger)) ? `; \`baton land ${id} --pr\` opens the pull request` : "";
  return refusal.with({
    message: `the remote refused to move ${target.branch}, so ${id} stays verified`,
    hint: `merge ${mergeByHand(synced)}${offer}. It is closed once that is merged`,
    facts: { id, state: "verified" },
  });
}

function landResult(synced: SyncedRelay, already: boolean): LandResult {
  const { id, relay } = synced;
  const events = counted(synced);
  const verdict = events.findLast((event) => event.type === "relay.verify");
  const last = events.findLast((event) => event.type === "relay.land" || event.type === "relay.verify");
  const { results = [], change, proof, accepted, commits = [] } = verdict?.payload ?? {};
  const closedAt = last?.type === "relay.land" ? last.payload.commit : commits[0]?.commit;
  const commit = relay.state === "closed" ? (closedAt ?? null) : null;
  const line = last ? lineOf(id, last) : id;
  return {
    id,
    state: relay.state,
    line,
    target: relay.contract.into ?? "",
    commit,
    already,
    results,
    change,
    proof,
    accepted: (last?.type === "relay.land" && last.payload.accepted) || accepted,
  };
}
