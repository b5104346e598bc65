// In place of a publication, while the remote cannot be asked.
import { withRepositoryLock } from "../../../git/repository.ts";
import type { RelayEventBody, RelayEventOf } from "../../rules/events.ts";
import { addToJournal, withWaiting } from "../journal.ts";
import { loadRelay } from "../load.ts";
import type { OpenRelay } from "../refresh.ts";
import { createRelayEvent } from "./create-event.ts";

export function keepForSync<A extends RelayEventBody>(
  { ledger, id, branch }: OpenRelay,
  actor: string,
  act: A,
): Promise<RelayEventOf<A["type"]>> {
  return withRepositoryLock(ledger.repository, async () => {
    const event = await createRelayEvent(withWaiting(await loadRelay(ledger, id, [branch])), actor, act);
    addToJournal(ledger.repository, id, event);
    return event;
  });
}
