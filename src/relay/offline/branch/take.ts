// Taking a delivery that was found on a branch. It is judged as a bundle's offline work is.

import { type Ledger, withLocalLock } from "#ledger";
import { isOpen } from "#relay/rules";
import {
  carryNotes,
  type FoundDelivery,
  foundDeliveries,
  lastStepOf,
  linesToCarry,
  openRelay,
  reloadRelay,
  requireActor,
  type SyncedRelay,
  saveFoundDeliveries,
  undeliveredEvents,
  withEvents,
} from "#relay/store";
import { type BatonError, isKind, shellWord, stop } from "#system";
import { type DeliveryResult, deliverJournal, mayPassLater } from "../deliver.ts";
import { rebuildWork } from "./rebuild.ts";

/** Undefined if it has nothing new. */
export async function takeDelivery(
  ledger: Ledger,
  found: FoundDelivery,
  { wasTold }: { wasTold: boolean },
): Promise<DeliveryResult | undefined> {
  const synced = await openRelay(ledger, found.journal.id, { delivering: true });
  if (wasTold) await requireActor(synced, "relay.note");
  try {
    const result = await judgeAndDeliver(synced, found, wasTold);
    if (result) await passOnNotes(synced);
    return result;
  } catch (error) {
    if (!isKind(error, "stop")) throw error;
    if (!mayPassLater(error)) await markRefused(await reloadRelay(synced), found, error);
    if (["UNREAD_NOTE", "AMENDED", "CONTENT_CHANGED"].includes(error.code)) await passOnNotes(synced);
    const names = found.branches.map(({ name }) => name).join(", ");
    const told = `. If you gave it the note yourself, run \`baton sync --from ${shellWord(found.branches[0]?.name ?? "")} --told\``;
    throw error.with({
      details: [`the delivery is on ${names}, which is left as it is`, ...error.details],
      hint: `${error.hint}${error.code === "UNREAD_NOTE" ? told : ""}`,
    });
  }
}

/** A note may have been posted before anyone knew that the executor is in a sandbox. */
async function passOnNotes(synced: SyncedRelay): Promise<void> {
  if (linesToCarry(synced).length > 0) await carryNotes(synced);
}

async function judgeAndDeliver(
  synced: SyncedRelay,
  { journal, branches }: FoundDelivery,
  wasTold: boolean,
): Promise<DeliveryResult | undefined> {
  const { ledger, id } = synced;
  const waiting = undeliveredEvents(journal, synced.events);
  const { rerun } = ledger.context;
  // A run that was cut short after its last push has yet to move the local branch.
  const isResumed = rerun.recall("taking").includes(journal.key);
  if ((waiting.length === 0 && !isResumed) || synced.relay.state === "closed") return undefined;
  rerun.note("taking", journal.key);
  const ready = waiting.findLast((event) => event.type === "relay.ready");
  // A delivery that has lost is refused for that, whatever its files are.
  const isIntact = ready === undefined || !isOpen(synced.relay) || (await rebuildWork(synced, ready, branches));
  const sound = isIntact
    ? journal
    : withEvents(
        journal,
        waiting.filter(({ type }) => type !== "relay.ready"),
      );
  const result = await deliverJournal(ledger, { journal: sound, tree: undefined, isOnBranch: true, wasTold });
  if (isIntact) return result;
  throw stop("CONTENT_CHANGED", `the files that arrived for ${id} are not the ones that its checks ran on`, {
    details: result.lines.map((line) => `delivered: ${line}`),
    hint: `the executor runs \`baton ready ${id}\` again after its last change, and has that pushed`,
    facts: { id },
  });
}

function markRefused(synced: SyncedRelay, refused: FoundDelivery, { code, message }: BatonError): Promise<void> {
  const { ledger } = synced;
  const { repository } = ledger;
  const refusal = { code, message, after: lastStepOf(synced) };
  return withLocalLock(ledger, () =>
    saveFoundDeliveries(
      repository,
      foundDeliveries(repository).map((each) => (Bun.deepEquals(each, refused) ? { ...each, refusal } : each)),
    ),
  );
}
