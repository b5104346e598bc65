// Whether anything of a relay is still on its way to the remote, and from where.

import { treeLabel } from "#git";
import { counted } from "#relay/rules";
import { allJournals, undeliveredEvents } from "../journal.ts";
import type { LocalRelay } from "../load.ts";
import { type FoundDelivery, foundDeliveries } from "./found.ts";
import { worksHere } from "./here.ts";

/** `file` is this working tree's own delivery, and `branch` someone else's. */
export type UndeliveredOrigin = "here" | "file" | "worktree" | "bundle" | "branch";

export function undeliveredWork(local: LocalRelay): UndeliveredOrigin | undefined {
  const { ledger, id, relay, events, history } = local;
  if (history.some(({ provisional }) => provisional)) return relay && worksHere({ ledger, relay }) ? "file" : "here";
  const waiting = allJournals(ledger.repository).find(
    ({ journal, tree }) =>
      journal.id === id && tree !== treeLabel(ledger.repository) && undeliveredEvents(journal, events).length > 0,
  );
  if (waiting) return waiting.tree === undefined ? "bundle" : "worktree";
  return waitingDeliveries(local).length > 0 ? "branch" : undefined;
}

export function waitingDeliveries({ ledger, id, events }: LocalRelay): FoundDelivery[] {
  return foundDeliveries(ledger.repository).filter(
    ({ journal, refusal }) => journal.id === id && !refusal && undeliveredEvents(journal, events).length > 0,
  );
}

/** One branch for each delivery, as a list for a message. */
export function branchNames(deliveries: readonly FoundDelivery[]): string {
  return deliveries.flatMap(({ branches }) => branches[0]?.name ?? []).join(", ");
}

/** Those that `sync` has turned down, as long as nothing but notes has followed. */
export function refusedDeliveries(local: LocalRelay): FoundDelivery[] {
  return foundDeliveries(local.ledger.repository).filter(
    ({ journal, refusal }) => journal.id === local.id && refusal && refusal.after === lastStepOf(local),
  );
}

export function lastStepOf(local: LocalRelay): string | undefined {
  return counted(local).findLast(({ type }) => type !== "relay.note")?.id;
}
