// In place of a publication, while the remote cannot be asked.
import { withRepositoryLock } from "../../git/repository.ts";
import { makeEvent } from "../act.ts";
import type { Act, EventOf } from "../events.ts";
import type { Opened } from "../open.ts";
import { loadView } from "../view.ts";
import { addToJournal, withWaiting } from "./journal.ts";

export function keepForSync<A extends Act>(
  { ledger, id, branch }: Opened,
  actor: string,
  act: A,
): Promise<EventOf<A["type"]>> {
  return withRepositoryLock(ledger.repository, async () => {
    const event = await makeEvent(withWaiting(await loadView(ledger, id, [branch])), actor, act);
    addToJournal(ledger.repository, id, event);
    return event;
  });
}
