// What this clone knows of one relay. Nothing here touches the network or writes.

import { findStore } from "../../beans/store.ts";
import { resolve } from "../../git/objects.ts";
import { tipRef } from "../../git/remote/remote.ts";
import { readTrust } from "../../identity/trust.ts";
import type { StoredEvent } from "../../ledger/event.ts";
import { shortEventId } from "../../ledger/event.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { causalOrder } from "../../ledger/order.ts";
import { listSubjects, readSubject } from "../../ledger/read.ts";
import { eventsInCommits } from "../../ledger/sync/trailers.ts";
import { silent } from "../../system/context.ts";
import { BatonError } from "../../system/error.ts";
import { beanOf, type RelayEventOf, readRelayEvent, relayEvents, SUBJECT_KIND, subjectOf } from "../rules/events.ts";
import { type Replay, replay, type Trusts } from "../rules/replay.ts";
import { type CarriedEvents, carriedFor } from "./carried.ts";
import { withRemarks } from "./thread/remarks.ts";

export interface LocalRelay extends Replay {
  ledger: Ledger;
  id: string;
  /** Every event of the bean, whichever workflow it belongs to. */
  entries: StoredEvent[];
  /** Those that accepted commits carry and the local ledger lacks. */
  unrecorded: StoredEvent[];
  /** The ids of those that the branch's commits carry, as far as it has been fetched. */
  published: readonly string[];
  trusts: Trusts;
}

export function assignmentsIn(entries: readonly StoredEvent[]): RelayEventOf<"relay.assign">[] {
  return relayEvents(entries.filter(({ type }) => type === "relay.assign")).filter(
    (event) => event.type === "relay.assign",
  );
}

/** The branches that must be fetched to judge these events: the last one handed, and every trust branch. */
export function branchesOf(entries: readonly StoredEvent[]): string[] {
  const assignments = assignmentsIn(entries).map(({ payload }) => payload);
  return [
    ...new Set([
      ...assignments.slice(-1).map(({ branch }) => branch),
      ...assignments.flatMap(({ contract }) => contract.trust_branch ?? []),
    ]),
  ];
}

/** `branches` are searched for carried events, beside those that the ledger names. */
export async function loadRelay(ledger: Ledger, id: string, branches: readonly string[] = []): Promise<LocalRelay> {
  const { remote } = ledger;
  const recorded = await readSubject(ledger, subjectOf(id));
  const last = assignmentsIn(recorded).at(-1)?.payload;
  const tips = [...new Set([...branches, ...(last ? [last.branch] : [])])].map((branch) => tipRef(remote, branch));
  return relayFromEvents(ledger, id, {
    recorded,
    ...(await carriedFor(ledger, id, { recorded, tips, base: last?.base })),
  });
}

export async function relayFromEvents(
  ledger: Ledger,
  id: string,
  { recorded, unrecorded, published }: CarriedEvents & { recorded: readonly StoredEvent[] },
): Promise<LocalRelay> {
  const { repository, context } = ledger;
  const entries = causalOrder(withEntries(recorded, unrecorded));
  const events = entries.flatMap((entry) => {
    const { event, problem } = readRelayEvent(entry);
    if (problem !== undefined) context.progress.warn(`set aside event ${shortEventId(entry.id)} of ${id}: ${problem}`);
    return event ?? [];
  });
  const trusts = await readTrusts(
    ledger,
    assignmentsIn(entries).flatMap(({ payload }) => payload.contract.trust_branch ?? []),
  );
  return { ledger, id, entries, unrecorded, published, trusts, ...withRemarks(repository, replay(id, events, trusts)) };
}

export async function readTrusts({ repository, remote }: Ledger, branches: readonly string[]): Promise<Trusts> {
  const read = [...new Set(branches)].map(
    async (branch) => [branch, await readTrust(repository, tipRef(remote, branch))] as const,
  );
  return new Map(await Promise.all(read));
}

export function tipOf(ledger: Ledger, branch: string): Promise<string | undefined> {
  return resolve(ledger.repository, tipRef(ledger.remote, branch));
}

/** The events of the assigned bean that `input` means: its id, with or without the prefix that it was assigned under. */
export async function findRecorded(ledger: Ledger, input: string): Promise<StoredEvent[]> {
  const exact = await readSubject(ledger, subjectOf(input));
  if (assignmentsIn(exact).length > 0) return exact;
  // Only an id under some other prefix than the store's needs the search below, which grows with the ledger.
  const prefix = prefixHere(ledger);
  if (prefix !== "" && input.startsWith(prefix)) return [];
  const usual = prefix === "" ? [] : await readSubject(ledger, subjectOf(prefix + input));
  if (assignmentsIn(usual).length > 0) return usual;
  for (const id of (await listSubjects(ledger, SUBJECT_KIND)).filter((each) => each.endsWith(input))) {
    const entries = await readSubject(ledger, subjectOf(id));
    if (assignmentsIn(entries).some((assignment) => isMeant(assignment, input))) return entries;
  }
  return [];
}

/** The same from commit messages, on any branch that was fetched, for a clone or a remote that has no ledger. */
export async function findCarried({ repository, remote }: Ledger, input: string): Promise<StoredEvent[]> {
  const carried = await eventsInCommits(repository, input, [remote ? `--remotes=${remote.name}` : "--branches"]);
  const subject = assignmentsIn(carried).find((assignment) => isMeant(assignment, input))?.subject;
  return causalOrder(carried.filter((entry) => entry.subject === subject));
}

/** A relay does not need the checkout's store, so one that cannot be read is no error here. */
function prefixHere({ context }: Ledger): string {
  try {
    return findStore(silent(context))?.prefix ?? "";
  } catch (error) {
    if (error instanceof BatonError) return "";
    throw error;
  }
}

export function idOf(entries: readonly StoredEvent[]): string | undefined {
  return entries[0] && beanOf(entries[0].subject);
}

function isMeant({ subject, payload }: RelayEventOf<"relay.assign">, input: string): boolean {
  return subject === subjectOf(input) || subject === subjectOf(payload.prefix + input);
}

function withEntries(recorded: readonly StoredEvent[], more: readonly StoredEvent[]): StoredEvent[] {
  const entries = new Map(recorded.map((entry) => [entry.id, entry]));
  for (const entry of more) {
    entries.set(entry.id, {
      ...entry,
      signatures: [...new Set([...(entries.get(entry.id)?.signatures ?? []), ...entry.signatures])],
    });
  }
  return [...entries.values()];
}
