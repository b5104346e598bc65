// The part of a relay's status that depends neither on the viewer nor on the time, and so can be cached.

import { filesOfBean } from "#beans";
import { resolve } from "#git";
import { shortEventId } from "#ledger";
import { type AuditOptions, auditRelay } from "#relay/audit";
import type { Role } from "#relay/contract";
import {
  actorIn,
  counted,
  isOpen,
  isPublishedByCommit,
  type MeasuredWork,
  type RelayState,
  silenceDeadline,
} from "#relay/rules";
import { findMergedWork, readBlockers, type SyncedRelay } from "#relay/store";
import type { BatonError } from "#system";
import { assess } from "./assess/assess.ts";
import { type ItemState, itemStates } from "./assess/attempt.ts";
import type { RelayAssessment } from "./assess/turn.ts";
import { readLandingProspect } from "./landing.ts";

/** The measurements are those of the evidence that waits, or of the verdict that closed it. */
export interface RelaySummary extends Omit<MeasuredWork, "results" | "commits"> {
  id: string;
  title: string;
  branch: string;
  /** The branch that the work is to land on. */
  target: string | null;
  /** The beans that have to land before it can be claimed. */
  blockers: string[];
  state: RelayState;
  holder: string | null;
  /** The git address that made the claim. */
  holder_email: string | undefined;
  /** Who may claim it, or `any`. */
  executor: string;
  attempts: number;
  items: ItemState[];
  exceptions: {
    request: string;
    allow: string;
    why: string;
    state: "waiting" | "granted" | "denied";
    signed: boolean;
  }[];
  actors: Record<Role, string>;
  /** The live claim's id. */
  claim: string | undefined;
  assessment: RelayAssessment;
  /** The assessment that applies instead if the executor is still silent at the time `from`. */
  overdue: { from: string; assessment: RelayAssessment } | undefined;
}

export interface RelaySummaryList {
  summaries: RelaySummary[];
  /** Why the remote was not read, if it was not. */
  stale: BatonError | undefined;
}

/** `isClean` is true if a complete audit found no breach. */
export async function summariseRelay(
  synced: SyncedRelay,
  options: Omit<AuditOptions, "thorough">,
): Promise<{ summary: RelaySummary; isClean: boolean }> {
  const { ledger, id, relay, branch, tip } = synced;
  const { store, title, branch: handed } = relay.assignment.payload;
  const audit =
    isOpen(relay) && !(await isBranchBehindLedger(synced))
      ? await auditRelay(synced, { thorough: false, ...options })
      : undefined;
  const findings = audit?.findings ?? [];
  const isLost =
    audit !== undefined &&
    (tip === undefined ||
      (branch !== handed && (await filesOfBean(ledger.repository, tip, { id, store })).length === 0));
  const blockers = await readBlockers(synced);
  const isMerged = relay.claim !== undefined && (await findMergedWork(synced)) !== undefined;
  const landing = isMerged ? undefined : await readLandingProspect(synced);
  const due = silenceDeadline(synced, blockers);
  const summary: RelaySummary = {
    id,
    title,
    branch,
    target: relay.contract.into ?? null,
    blockers: blockers.open.map((each) => each.id),
    state: relay.state,
    holder: relay.claim?.actor ?? null,
    holder_email: relay.claim?.payload.committer,
    executor: relay.contract.executor,
    attempts: relay.attempts.length,
    items: itemStates(synced),
    ...lastMeasured(synced),
    exceptions: relay.exceptions.map(({ request, answer, signed }) => ({
      request: shortEventId(request.id),
      allow: request.payload.allow,
      why: request.payload.why,
      state: answer === undefined ? "waiting" : answer.type === "relay.grant" ? "granted" : "denied",
      signed,
    })),
    actors: {
      coordinator: actorIn(relay, "coordinator"),
      executor: actorIn(relay, "executor"),
      verifier: actorIn(relay, "verifier"),
      owner: actorIn(relay, "owner"),
    },
    claim: relay.claim?.payload.claim,
    assessment: assess(synced, { findings, isLost, blockers, isMerged, landing, isOverdue: false }),
    overdue: due && {
      from: due.toISOString(),
      assessment: assess(synced, { findings, isLost, blockers, isMerged, landing, isOverdue: true }),
    },
  };
  return { summary, isClean: audit !== undefined && !audit.unreachable && !findings.some(({ suspect }) => suspect) };
}

/** Offline, the ledger may be newer than this clone's copy of the branch. An audit would then report false breaches. */
async function isBranchBehindLedger(synced: SyncedRelay): Promise<boolean> {
  const { ledger, relay, stale, published, branch, tip } = synced;
  const { base, branch: handed } = relay.assignment.payload;
  const last = counted(synced).findLast(isPublishedByCommit);
  if (stale === undefined || last === undefined || published.includes(last.id)) return false;
  return (branch === handed && tip !== undefined) || (await resolve(ledger.repository, base)) === undefined;
}

function lastMeasured(synced: SyncedRelay): Omit<MeasuredWork, "results" | "commits"> {
  const { ready, state } = synced.relay;
  const verdict =
    state === "closed" || state === "verified"
      ? counted(synced).findLast((event) => event.type === "relay.verify")
      : undefined;
  const { change, proof } = (verdict ?? ready)?.payload ?? {};
  const { untracked, explanation } = ready?.payload ?? {};
  return { change, proof, untracked, explanation, accepted: verdict?.payload.accepted };
}
