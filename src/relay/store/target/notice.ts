// Closing a verified bean that someone merged without Baton. Whoever fetches first records it.
import { defaultActor, givenActor } from "#identity";
import { pushIfReachable, withLocalLock } from "#ledger";
import { isKind } from "#system";
import { type LocalRelay, loadRelay } from "../load.ts";
import { createRelayEvent } from "../write/create-event.ts";
import { findUnrecordedLanding } from "./merged.ts";

/** Returns the relay as it is afterwards. */
export async function noticeLanding(local: LocalRelay): Promise<LocalRelay> {
  const { ledger, id, relay } = local;
  if (relay?.verdict === undefined) return local;
  const merged = await findUnrecordedLanding({ ledger, relay });
  if (merged === undefined) return local;
  const actor = givenActor(ledger.context) ?? defaultActor(ledger.repository);
  const payload = { assignment: relay.assignment.id, verdict: relay.verdict.id, commit: merged.to, noticed: true };
  try {
    await withLocalLock(ledger, async (lock) => {
      lock.pending.push(await createRelayEvent(await loadRelay(ledger, id), { actor, type: "relay.land", payload }));
    });
  } catch (error) {
    // Another command was first, or the contract wants a signature that this actor cannot give.
    if (!isKind(error, "stop")) throw error;
    return loadRelay(ledger, id);
  }
  await pushIfReachable(ledger);
  return loadRelay(ledger, id);
}
