// Whose turn it is while a review holds a bean that the relay alone would give to its verifier.

import { shortActor } from "#identity";
import { type Ledger, listSubjects } from "#ledger";
import { RELAY_STREAM } from "#relay/rules";
import type { RelayStatus, RelayStatusList } from "#relay/status";
import { findMergedWork, loadRelay, type RelayInClone } from "#relay/store";
import { loadRevisionSummaries } from "../revisions.ts";
import { readStatusesWithDeliveries } from "./deliveries.ts";
import { holdsOn, type ReviewHold } from "./holds.ts";
import { recordLandings } from "./landing.ts";
import { loadRelayReviews } from "./load.ts";

/** As `readRelayStatuses`. That may notice a merge, so the landing of its revision is recorded here. */
export async function readReviewedStatuses(ledger: Ledger, ids?: readonly string[]): Promise<RelayStatusList> {
  const list = await readStatusesWithDeliveries(ledger, ids);
  if (!list.stale) await recordLandings(ledger, await beansThatMayHaveLanded(ledger, list, ids));
  return { ...list, relays: await withReviewTurns(ledger, list.relays) };
}

/** Those that have a current revision, and had a relay which is no longer open. */
async function beansThatMayHaveLanded(
  ledger: Ledger,
  { relays }: RelayStatusList,
  ids: readonly string[] | undefined,
): Promise<string[]> {
  if (ids !== undefined) return relays.flatMap(({ id, state }) => (state === "closed" ? id : []));
  const open = new Set(relays.map(({ id }) => id));
  const beans = (await loadRevisionSummaries(ledger))
    .flatMap(({ state, beans }) => (state === "current" ? beans : []))
    .filter((id) => !open.has(id));
  const assigned = new Set(beans.length > 0 ? await listSubjects(ledger, RELAY_STREAM.kind) : []);
  return beans.filter((id) => assigned.has(id));
}

async function withReviewTurns(ledger: Ledger, relays: RelayStatus[]): Promise<RelayStatus[]> {
  if (!relays.some(isWithVerifier)) return relays;
  const mayBeHeld = new Set([...(await listSubjects(ledger, "reviewed")), ...(await listSubjects(ledger, "form"))]);
  const joined = [];
  for (const status of relays) {
    const relay = isWithVerifier(status) && mayBeHeld.has(status.id) && (await loadRelay(ledger, status.id)).relay;
    const holds = relay ? await holdsBeforeMerge({ ledger, relay }) : [];
    joined.push(withHolds(status, holds));
  }
  return joined;
}

/** Once the target has the work, the next step is to check it there, whatever a review says. */
async function holdsBeforeMerge(local: RelayInClone): Promise<ReviewHold[]> {
  const holds = holdsOn(local.relay, await loadRelayReviews(local));
  return holds.length > 0 && (await findMergedWork(local)) ? [] : holds;
}

function isWithVerifier({ step, failure }: RelayStatus): boolean {
  return step?.role === "verifier" && failure === null;
}

function withHolds(status: RelayStatus, holds: readonly ReviewHold[]): RelayStatus {
  const { step, holder, reasons } = status;
  const { of, why, commands } = holds[0]?.turn ?? {};
  if (!step || !holder || !why || !commands) return status;
  // Anyone but the executor may review.
  const next =
    of === "executor"
      ? { role: of, actor: holder, who: `the executor, ${shortActor(holder)}`, why, commands }
      : { ...step, who: "a reviewer", why, commands: step.isViewerExecutor ? [] : commands };
  return { ...status, step: next, reasons: [...holds.map(({ message }) => message), ...reasons] };
}
