// The verifier's next step for a bean that waits to land, so that `status` names no command that is known to stop.
import { hasCommit } from "#git";
import { hasForgeToken, landsOnForge, lastProposal, type MergeStep, mergeStep, protectedOnBranch } from "#relay/acts";
import { codeBetween, hasNewCode, type SyncedRelay, tipOf } from "#relay/store";
import { type CommandWord, ignoreUnreachable, oneLine } from "#system";

interface TargetComparison {
  /** The changed files that only a person may merge. */
  guarded: string[];
  /** Whether the branch has code that `ready` did not name. */
  hasNewCode: boolean;
  /** Whether the target's code has changed since the merge was last checked. */
  hasTargetMoved: boolean;
}

export interface LandingProspect extends TargetComparison {
  /** The step from this clone, if none of the above stands in its way. */
  step: MergeStep;
}

const NOTHING_KNOWN: TargetComparison = { guarded: [], hasNewCode: false, hasTargetMoved: false };

export async function readLandingProspect(synced: SyncedRelay): Promise<LandingProspect | undefined> {
  const { ready, contract, state } = synced.relay;
  if (ready === undefined || contract.into === undefined) return undefined;
  // A partial clone may lack the files while it is offline.
  const found = (await compareWithTarget(synced, contract.into).catch(ignoreUnreachable)) ?? NOTHING_KNOWN;
  const isGuarded = found.guarded.length > 0;
  return { ...found, step: await (state === "verified" ? mergeStep(synced, { isGuarded }) : provingStep(synced)) };
}

async function provingStep(synced: SyncedRelay): Promise<MergeStep> {
  const { ledger, id, relay, branch } = synced;
  const { into } = relay.contract;
  if (!landsOnForge(synced)) return { why: `prove it and land it on ${into}`, commands: [["land", id]] };
  return (await hasForgeToken(ledger))
    ? { why: `prove it and open its pull request to ${into}`, commands: [["land", id, "--pr"]] }
    : { why: oneLine(`prove it, and then merge ${branch} into ${into} on the forge`), commands: [["verify", id]] };
}

async function compareWithTarget(synced: SyncedRelay, into: string): Promise<TargetComparison | undefined> {
  const { ledger, relay, tip } = synced;
  const [target, checked] = [await tipOf(ledger, into), relay.ready?.payload.commits[0]?.commit];
  if (!target || !tip || !checked || !(await hasCommit(ledger.repository, checked))) return undefined;
  const then = relay.state === "verified" && (lastProposal(synced) ?? relay.verdict?.payload.merge)?.target;
  const isKnown = then && (await hasCommit(ledger.repository, then));
  return {
    guarded: await protectedOnBranch(synced, { tip: target }),
    hasNewCode: await hasNewCode(synced, { checked, tip, target }),
    hasTargetMoved: Boolean(isKnown && (await codeBetween(synced, { from: then, to: target })).length > 0),
  };
}

export function landingStep(
  synced: SyncedRelay,
  { guarded, hasNewCode, hasTargetMoved, step }: LandingProspect,
): { reasons: string[]; why: string; commands: CommandWord[][] } {
  const { id, relay } = synced;
  const { into } = relay.contract;
  const isVerified = relay.state === "verified";
  if (hasNewCode) {
    const reasons = [`code was pushed after \`${isVerified ? "verify" : "ready"}\`, and nobody has checked it`];
    return { reasons, why: "do not merge it; this sends it back to its executor", commands: [["verify", id]] };
  }
  const reasons =
    guarded.length > 0 ? [oneLine(`it changes ${guarded.slice(0, 5).join(", ")}, which Baton never lands`)] : [];
  if (!isVerified && guarded.length > 0)
    return { reasons, why: "read that change, and verify it or request changes", commands: [["verify", id]] };
  if (!isVerified || !hasTargetMoved) return { reasons, ...step };
  // A plain `land` checks the merge again by itself.
  if (step.commands.some((words) => Bun.deepEquals(words, ["land", id]))) {
    const moved = `${into} has moved since; before a merge on the forge, \`baton verify ${id}\` checks it again`;
    return { reasons: [moved], ...step };
  }
  return {
    reasons: [...reasons, `${into} has moved since its merge was checked`],
    why: `check the merge again, and only then ${step.why}`,
    commands: [["verify", id]],
  };
}
