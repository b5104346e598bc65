// What this clone knows of one relay. Nothing here takes a lock, uses the network, or writes anything but a cache.

import { findStore } from "#beans";
import { resolve, resolveAll, tipRef } from "#git";
import { readTrust, TRUST_PATHS } from "#identity";
import {
  causalOrder,
  eventsInCommits,
  type Ledger,
  listSubjects,
  readSubject,
  type StoredEvent,
  warnSetAside,
} from "#ledger";
import {
  parseRelayEvent,
  RELAY_STREAM,
  type RelayEventOf,
  type Replay,
  relayEvents,
  replay,
  type Trusts,
} from "#relay/rules";
import { silent, unlessOwnError } from "#system";
import { readAbridged } from "./abridged/read.ts";
import { type CarriedEvents, findCarriedEvents } from "./branch/carried.ts";
import { withRemarks } from "./thread/remarks.ts";

export interface LocalRelay extends Replay {
  ledger: Ledger;
  id: string;
  /** Every event of the bean, parents first, including malformed ones and types that this version lacks. */
  events: StoredEvent[];
  /** The events that commits on the branch carry and the local ledger lacks. */
  unrecorded: StoredEvent[];
  /** The ids of all the events that commits on the branch carry, as far as it has been fetched. */
  published: readonly string[];
  trusts: Trusts;
}

/** `branches` are searched for events in commit messages, as well as the branch that the ledger names. */
export async function loadRelay(ledger: Ledger, id: string, branches: readonly string[] = []): Promise<LocalRelay> {
  return withCarriedEvents(ledger, id, { recorded: await readRecorded(ledger, id), branches });
}

/** The ledger's events of the bean with this whole id, parents first. */
export function readRecorded(ledger: Ledger, id: string): Promise<StoredEvent[]> {
  if (!ledger.abridged) return readSubject(ledger, RELAY_STREAM.subject(id));
  return readAbridged(ledger, id, (events) => readTrusts(ledger, trustBranchesOf(events)));
}

/**
 * The relay that `input` means: a bean's id, with or without the prefix that it was assigned under. Where the ledger
 * has no such bean, as in a clone that has only pulled, the commit messages of every fetched branch are searched.
 */
export async function findRelay(ledger: Ledger, input: string, likelyBranch?: string): Promise<LocalRelay | undefined> {
  const recorded = await findRecorded(ledger, input);
  const assignment = assignmentsIn(recorded).at(-1) ?? (await findCarriedAssignment(ledger, input));
  if (assignment === undefined) return undefined;
  const id = RELAY_STREAM.nameIn(assignment.subject);
  const branches = [assignment.payload.branch, ...(likelyBranch ? [likelyBranch] : [])];
  return recorded.length > 0 ? withCarriedEvents(ledger, id, { recorded, branches }) : loadRelay(ledger, id, branches);
}

async function withCarriedEvents(
  ledger: Ledger,
  id: string,
  { recorded, branches }: { recorded: StoredEvent[]; branches: readonly string[] },
): Promise<LocalRelay> {
  const last = assignmentsIn(recorded).at(-1)?.payload;
  const tips = [...new Set([...branches, ...(last ? [last.branch] : [])])].map((name) => tipRef(ledger.remote, name));
  // A sandbox with no remote has the handed branch's commits under a name of its own.
  if (ledger.remote === undefined && last === undefined) tips.push("HEAD");
  const carried = await findCarriedEvents(ledger, id, { recorded, tips, base: last?.base });
  return relayFromEvents(ledger, id, { recorded, ...carried });
}

export async function relayFromEvents(
  ledger: Ledger,
  id: string,
  { recorded, unrecorded, published }: CarriedEvents & { recorded: readonly StoredEvent[] },
): Promise<LocalRelay> {
  // An event that the ledger lacks may follow a line that was left out, or be concurrent with one.
  const needsAll = unrecorded.length > 0 && recorded.some(({ omitted }) => omitted);
  const events = mergeEvents([
    ...(needsAll ? await readSubject(ledger, RELAY_STREAM.subject(id)) : recorded),
    ...unrecorded,
  ]);
  for (const event of events) {
    const { problem } = parseRelayEvent(event);
    if (problem !== undefined) warnSetAside(ledger.context, event, problem);
  }
  const trusts = await readTrusts(ledger, trustBranchesOf(events));
  const replayed = withRemarks(ledger.repository, replay(id, events, trusts));
  return { ledger, id, events, unrecorded, published, trusts, ...replayed };
}

/** Each event once, with all of its signatures, parents first. */
export function mergeEvents(events: readonly StoredEvent[]): StoredEvent[] {
  const merged = new Map<string, StoredEvent>();
  for (const event of events) {
    if (merged.get(event.id)?.purged) continue;
    const signatures = new Set([...(merged.get(event.id)?.signatures ?? []), ...event.signatures]);
    merged.set(event.id, event.purged ? event : { ...event, signatures: [...signatures] });
  }
  return causalOrder([...merged.values()]);
}

export function assignmentsIn(events: readonly StoredEvent[]): RelayEventOf<"relay.assign">[] {
  return relayEvents(events.filter(({ type }) => type === "relay.assign")).filter(
    (event) => event.type === "relay.assign",
  );
}

export function trustBranchesOf(events: readonly StoredEvent[]): string[] {
  return [...new Set(assignmentsIn(events).flatMap(({ payload }) => payload.contract.trust_branch ?? []))];
}

/** The branches that must be fetched to judge these events: the last one handed, its target, and every trust branch. */
export function branchesOf(events: readonly StoredEvent[]): string[] {
  const last = assignmentsIn(events).at(-1)?.payload;
  const target = last?.contract.into === undefined ? [] : [last.contract.into];
  return last === undefined ? [] : [...new Set([last.branch, ...target, ...trustBranchesOf(events)])];
}

export async function readTrusts({ repository, remote }: Ledger, branches: readonly string[]): Promise<Trusts> {
  const read = branches.map(async (branch) => [branch, await readTrust(repository, tipRef(remote, branch))] as const);
  return new Map(await Promise.all(read));
}

/** A text that changes whenever a trust file on one of the branches does. */
export async function trustBlobs({ repository, remote }: Ledger, branches: readonly string[]): Promise<string> {
  const names = branches.flatMap((branch) => TRUST_PATHS.map((path) => `${tipRef(remote, branch)}:${path}`));
  return (await resolveAll(repository, names)).join();
}

/** A branch's tip on the remote, as last fetched. */
export function tipOf(ledger: Ledger, branch: string): Promise<string | undefined> {
  return resolve(ledger.repository, tipRef(ledger.remote, branch));
}

/** The ledger's events of the assigned bean that `input` means. */
export async function findRecorded(ledger: Ledger, input: string): Promise<StoredEvent[]> {
  const read = (id: string): Promise<StoredEvent[]> => readRecorded(ledger, id);
  const exact = await read(input);
  if (assignmentsIn(exact).length > 0) return exact;

  // A relay does not need the checkout's store, so one that cannot be read is no error here.
  const prefix = unlessOwnError(() => findStore(silent(ledger.context)))?.prefix ?? "";
  // Only an id under some other prefix than the store's needs the search below, which grows with the ledger.
  if (prefix !== "" && input.startsWith(prefix)) return [];
  const prefixed = prefix === "" ? [] : await read(prefix + input);
  if (assignmentsIn(prefixed).length > 0) return prefixed;
  for (const id of (await listSubjects(ledger, RELAY_STREAM.kind)).filter((each) => each.endsWith(input))) {
    const events = await read(id);
    if (assignmentsIn(events).some((assignment) => isNamedBy(assignment, input))) return events;
  }
  return [];
}

async function findCarriedAssignment(
  { repository, remote }: Ledger,
  input: string,
): Promise<RelayEventOf<"relay.assign"> | undefined> {
  const carried = await eventsInCommits(
    repository,
    input,
    remote ? [`--remotes=${remote.name}`] : ["--ignore-missing", "--branches", "HEAD"],
  );
  const subject = assignmentsIn(carried).find((assignment) => isNamedBy(assignment, input))?.subject;
  return assignmentsIn(causalOrder(carried.filter((event) => event.subject === subject))).at(-1);
}

function isNamedBy({ subject, payload }: RelayEventOf<"relay.assign">, input: string): boolean {
  return [input, payload.prefix + input].includes(RELAY_STREAM.nameIn(subject));
}
