// How the relays stand, counting the deliveries that wait on the remote's branches.

import { type Ledger, tryRefresh } from "#ledger";
import { type LogLine, logLine } from "#relay/acts";
import { findDeliveries } from "#relay/offline";
import { replayOn } from "#relay/rules";
import { type RelayStatusList, readRelayStatuses } from "#relay/status";
import {
  branchNames,
  type FoundDelivery,
  findRelay,
  foundDeliveries,
  type LocalRelay,
  type SyncedRelay,
  undeliveredEvents,
  waitingDeliveries,
  worksHere,
} from "#relay/store";
import { hasCode } from "#system";

export async function readStatusesWithDeliveries(ledger: Ledger, ids?: readonly string[]): Promise<RelayStatusList> {
  const list = await readRelayStatuses(ledger, ids);
  const mayBeDelivered = list.relays.some(({ state }) => state === "assigned" || state === "claimed");
  if (list.stale || ledger.remote === undefined || !mayBeDelivered) return list;
  const known = foundDeliveries(ledger.repository);
  const { value: found = known } = await tryRefresh(ledger, () => findDeliveries(ledger));
  return Bun.deepEquals(found, known) ? list : readRelayStatuses(ledger, ids);
}

/** The lines that wait in deliveries, for `wait`. It would otherwise sit beside a hosted agent's question for ever. */
export async function linesInDeliveries(synced: SyncedRelay): Promise<LogLine[]> {
  if (synced.stale) return [];
  return (await lookForDeliveries(synced)).flatMap(({ journal }) =>
    replayOn(synced, undeliveredEvents(journal, synced.events)).history.map((judged) =>
      logLine(synced.id, { ...judged, provisional: true }),
    ),
  );
}

/** For `.catch()` of a verifier's command, which finds nothing to verify while the work is still in a delivery. */
export async function explainWaitingDelivery(error: unknown, ledger: Ledger, input: string): Promise<never> {
  if (!hasCode(error, "NOT_CLAIMED", "NOT_READY")) throw error;
  const local = await findRelay(ledger, input);
  const waiting = local ? await lookForDeliveries(local) : [];
  if (waiting.length === 0) throw error;
  throw error.with({ hint: `a delivery waits on ${branchNames(waiting)}; \`baton sync\` takes it` });
}

async function lookForDeliveries(local: LocalRelay): Promise<FoundDelivery[]> {
  const { ledger, relay } = local;
  if (relay === undefined || ledger.remote === undefined || worksHere({ ledger, relay })) return [];
  if (relay.claim ? !relay.claim.payload.here : relay.state !== "assigned") return [];
  await tryRefresh(ledger, () => findDeliveries(ledger));
  return waitingDeliveries(local);
}
