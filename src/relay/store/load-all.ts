// What this clone knows of many relays at once. Like `load.ts`, it takes no lock and uses no network.

import { gitOrUndefined, resolveAll } from "#git";
import { eventsInCommits, type Ledger, readSubjects, remoteLedgerTip, type StoredEvent, skimSubjects } from "#ledger";
import { counted, isOpen, RELAY_STREAM, type Relay, replay } from "#relay/rules";
import { findProgressRuns } from "./abridged/runs.ts";
import { classifyCarriedEvents } from "./branch/carried.ts";
import { eventsInLongRange, isLongHistory } from "./branch/long-range.ts";
import { withJournal } from "./journal.ts";
import {
  assignmentsIn,
  type LocalRelay,
  mergeEvents,
  readRecorded,
  readTrusts,
  relayFromEvents,
  tipOf,
  trustBranchesOf,
} from "./load.ts";
import { threadOf, withRemarks } from "./thread/remarks.ts";

export type EventsByBean = Map<string, StoredEvent[]>;

export interface OpenBean {
  id: string;
  events: StoredEvent[];
  /** The one in force, which need not be the last that was written. */
  assignment: Relay["assignment"];
}

/** Every relay, ended or not. */
export async function loadAllRelays(ledger: Ledger): Promise<(LocalRelay & { relay: Relay })[]> {
  const beans = await loadEventsByBean(ledger);
  const trusts = await readTrusts(ledger, allTrustBranches(beans));
  return [...beans].flatMap(([id, events]) => {
    const replayed = withRemarks(ledger.repository, replay(id, events, trusts));
    const local = withJournal({ ledger, id, events, unrecorded: [], published: [], trusts, ...replayed });
    return local.relay === undefined ? [] : { ...local, relay: local.relay };
  });
}

/** The events of the beans in `ids`, or of all. Where the remote has no ledger, fetched commits supply them. */
export async function loadEventsByBean(ledger: Ledger, ids?: readonly string[]): Promise<EventsByBean> {
  const { repository, remote } = ledger;
  const isComplete = remote === undefined || (await remoteLedgerTip(ledger)) !== undefined;
  if (isComplete && ids !== undefined) {
    const named: EventsByBean = new Map();
    for (const id of ids) named.set(id, await readRecorded(ledger, id));
    return named;
  }
  if (isComplete && ledger.abridged) return skimSubjects(ledger, RELAY_STREAM.kind, findProgressRuns);
  const beans = await readSubjects(ledger, RELAY_STREAM.kind);
  if (isComplete) return beans;
  const carried = await eventsInCommits(repository, "", [`--remotes=${remote.name}`]);
  for (const [subject, events] of Map.groupBy(carried, (event) => event.subject)) {
    const id = RELAY_STREAM.nameIn(subject);
    if (subject === RELAY_STREAM.subject(id)) beans.set(id, mergeEvents([...events, ...(beans.get(id) ?? [])]));
  }
  return beans;
}

/** Keeps the beans whose relays are open. An assignment that does not count may do so once its key is fetched. */
export async function onlyOpen(ledger: Ledger, beans: EventsByBean): Promise<OpenBean[]> {
  const trusts = await readTrusts(ledger, allTrustBranches(beans));
  return [...beans].flatMap(([id, events], index) => {
    ledger.context.progress.doing(index + 1 < beans.size ? `Reading relay ${index + 1} of ${beans.size}` : undefined);
    const { relay } = replay(id, events, trusts);
    const assignment = relay?.assignment ?? assignmentsIn(events).at(-1);
    return assignment && (relay === undefined || isOpen(relay)) ? { id, events, assignment } : [];
  });
}

/**
 * Loads the relays of each handed branch with one search of its commit messages. `floors` has, for each branch, a commit
 * from before all of its relays. The relays of a branch with no such commit here are left out.
 */
export async function loadByBranch(
  ledger: Ledger,
  beans: readonly OpenBean[],
): Promise<{ relays: Map<string, LocalRelay>; floors: Map<string, string | undefined> }> {
  const { repository } = ledger;
  const relays = new Map<string, LocalRelay>();
  const floors = new Map<string, string | undefined>();
  const longBranches = new Set(
    beans.flatMap(({ assignment, events }) => (isLongHistory(events) ? assignment.payload.branch : [])),
  );
  const assignments = beans.map(({ assignment }) => assignment);
  const skimmed = new Map(
    beans.flatMap(({ id, events }) => (events.some(({ omitted }) => omitted) ? [[id, events]] : [])),
  );
  for (const [branch, onBranch] of Map.groupBy(assignments, ({ payload }) => payload.branch)) {
    const tip = await tipOf(ledger, branch);
    const bases = [...new Set(onBranch.map(({ payload }) => payload.base))];
    if (tip === undefined || (await resolveAll(repository, bases)).includes(undefined)) continue;
    // In batches, since a command line has a limit.
    let floor: string | undefined = tip;
    for (let at = 0; at < bases.length && floor !== undefined; at += 200)
      floor = await gitOrUndefined(repository, ["merge-base", "--octopus", floor, ...bases.slice(at, at + 200)]);
    floors.set(branch, floor);
    if (floor === undefined) continue;
    const ending = onBranch.length === 1 ? (onBranch[0]?.subject ?? "") : "";
    const events = longBranches.has(branch)
      ? await eventsInLongRange(repository, { ending, from: floor, to: tip })
      : await eventsInCommits(repository, ending, [tip, `^${floor}`]);
    const carried = Map.groupBy(events, ({ subject }) => subject);
    for (const { subject } of onBranch) {
      const id = RELAY_STREAM.nameIn(subject);
      const load = (recorded: StoredEvent[]): Promise<LocalRelay> =>
        relayFromEvents(ledger, id, { recorded, ...classifyCarriedEvents(carried.get(subject) ?? [], recorded) });
      const local = await load(skimmed.get(id) ?? (await readRecorded(ledger, id)));
      relays.set(id, isAsIfWhole(local) ? local : await load(await readRecorded(ledger, id)));
    }
  }
  return { relays, floors };
}

/** Whether the lines that were left out cannot matter. The comments on a thread are matched with all of the events. */
function isAsIfWhole(local: LocalRelay): boolean {
  const ends = local.events.filter(({ omitted }) => omitted).length;
  if (ends === 0) return true;
  return counted(local).filter(({ omitted }) => omitted).length === ends && !(local.relay && threadOf(local.relay));
}

export function allTrustBranches(beans: EventsByBean): string[] {
  return [...new Set([...beans.values()].flatMap(trustBranchesOf))];
}
