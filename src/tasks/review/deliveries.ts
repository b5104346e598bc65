// How the relays stand, counting the deliveries that wait on the remote's branches.

import { type Ledger, tryRefresh } from "#ledger";
import { findDeliveries } from "#relay/offline";
import { type RelayStatusList, readRelayStatuses } from "#relay/status";
import { foundDeliveries } from "#relay/store";

export async function readStatusesWithDeliveries(ledger: Ledger, ids?: readonly string[]): Promise<RelayStatusList> {
  const list = await readRelayStatuses(ledger, ids);
  const mayBeDelivered = list.relays.some(({ state }) => state === "assigned" || state === "claimed");
  if (list.stale || ledger.remote === undefined || !mayBeDelivered) return list;
  const known = foundDeliveries(ledger.repository);
  const { value: found = known } = await tryRefresh(ledger, () => findDeliveries(ledger));
  return Bun.deepEquals(found, known) ? list : readRelayStatuses(ledger, ids);
}
