// Taking a delivery that was found on a branch. It is judged as a bundle's offline work is.

import { type Ledger, withLocalLock } from "#ledger";
import { isOpen } from "#relay/rules";
import {
  type FoundDelivery,
  foundDeliveries,
  openRelay,
  saveFoundDeliveries,
  undeliveredEvents,
  withEvents,
} from "#relay/store";
import { isKind, stop } from "#system";
import { type DeliveryResult, deliverJournal, mayPassLater } from "../deliver.ts";
import { rebuildWork } from "./rebuild.ts";

/** Undefined if it has nothing new. */
export async function takeDelivery(ledger: Ledger, found: FoundDelivery): Promise<DeliveryResult | undefined> {
  try {
    return await judgeAndDeliver(ledger, found);
  } catch (error) {
    if (!isKind(error, "stop")) throw error;
    if (!mayPassLater(error)) await markRefused(ledger, found);
    const names = found.branches.map(({ name }) => name).join(", ");
    throw error.with({ details: [`the delivery is on ${names}, which is left as it is`, ...error.details] });
  }
}

async function judgeAndDeliver(
  ledger: Ledger,
  { journal, branches }: FoundDelivery,
): Promise<DeliveryResult | undefined> {
  const { id } = journal;
  const synced = await openRelay(ledger, id, { delivering: true });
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
  const result = await deliverJournal(ledger, { journal: sound, tree: undefined, isOnBranch: true });
  if (isIntact) return result;
  throw stop("CONTENT_CHANGED", `the files that arrived for ${id} are not the ones that its checks ran on`, {
    details: result.lines.map((line) => `delivered: ${line}`),
    hint: `the executor runs \`baton ready ${id}\` again after its last change, and has that pushed`,
    facts: { id },
  });
}

function markRefused(ledger: Ledger, refused: FoundDelivery): Promise<void> {
  const { repository } = ledger;
  return withLocalLock(ledger, () =>
    saveFoundDeliveries(
      repository,
      foundDeliveries(repository).map((each) => (Bun.deepEquals(each, refused) ? { ...each, isRefused: true } : each)),
    ),
  );
}
