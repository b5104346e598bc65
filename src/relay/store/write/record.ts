// Writing a relay's event in this clone, without the network: to the ledger, or to the journal if it is provisional.
import { worksOffline } from "../../../ledger/ledger.ts";
import { isOnRemote } from "../../../ledger/sync/exchange.ts";
import { withLocalLock } from "../../../ledger/write.ts";
import { EVENT_TYPES } from "../../rules/event-types.ts";
import type { RelayEvent, RelayEventOf } from "../../rules/events.ts";
import { addToJournal, isProvisional, withJournal } from "../journal.ts";
import { type LocalRelay, loadRelay } from "../load.ts";
import type { SyncedRelay } from "../open.ts";
import { isQueued, queueComments, requireCommentFits } from "../thread/post.ts";
import { threadOf } from "../thread/remarks.ts";
import { createRelayEvent, type NewRelayEvent } from "./create-event.ts";

export function recordEvent<New extends NewRelayEvent>(
  synced: SyncedRelay,
  body: New,
): Promise<{ event: RelayEventOf<New["type"]>; provisional: boolean }> {
  const { ledger, id, branch } = synced;
  const isOfflineDecision = worksOffline(ledger) && EVENT_TYPES[body.type].offline === "provisional";
  return withLocalLock(ledger, async (lock) => {
    const local = withJournal(await loadRelay(ledger, id, [branch]));
    const event = await createRelayEvent(
      local,
      body,
      isOfflineDecision ? undefined : (isEqual) => unsentLine(local, { actor: body.actor, isEqual }),
    );
    const provisional = isOfflineDecision || isProvisional(local);
    if (local.events.some((each) => each.id === event.id)) return { event, provisional };
    if (!isOfflineDecision) requireCommentFits(synced, event);
    lock.pending.push(...local.unrecorded);
    if (provisional) addToJournal(lock, event);
    else {
      queueComments(synced, [event]);
      lock.pending.push(event);
    }
    return { event, provisional };
  });
}

/** The actor's last line, if it says the same and has not left this clone. Repeating that command only resends it. */
async function unsentLine(
  { ledger, history, relay }: LocalRelay,
  { actor, isEqual }: { actor: string; isEqual(event: RelayEvent): boolean },
): Promise<RelayEvent | undefined> {
  const { event, provisional } = history.findLast((judged) => judged.event.actor === actor) ?? {};
  if (event === undefined || !isEqual(event)) return undefined;
  if (provisional) return event;
  if (relay && threadOf(relay)) return isQueued(ledger.repository, event) ? event : undefined;
  return ledger.remote === undefined || (await isOnRemote(ledger, event)) ? undefined : event;
}
