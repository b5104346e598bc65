// Bringing every open relay up to date in one exchange with the remote.

import type { Comment } from "../../forge/forge.ts";
import { resolveAll } from "../../git/objects.ts";
import { listRemote } from "../../git/remote/remote.ts";
import { withRepositoryLock } from "../../git/repository.ts";
import { gitOrUndefined } from "../../git/run.ts";
import type { StoredEvent } from "../../ledger/event.ts";
import { append, type Ledger } from "../../ledger/ledger.ts";
import { causalOrder } from "../../ledger/order.ts";
import { readSubject } from "../../ledger/read.ts";
import { readSubjects } from "../../ledger/summaries.ts";
import { fetchLedger, remoteLedgerTip } from "../../ledger/sync/exchange.ts";
import { eventsInCommits } from "../../ledger/sync/trailers.ts";
import { type BatonError, isKind } from "../../system/error.ts";
import { beanOf, relayEvents, SUBJECT_KIND, subjectOf } from "../rules/events.ts";
import { replay, type Trusts } from "../rules/replay.ts";
import { isOpen, type Relay } from "../rules/state.ts";
import { carriedIn } from "./carried.ts";
import { createFetcher } from "./fetcher.ts";
import { withWaiting } from "./journal.ts";
import { assignmentsIn, branchesOf, type LocalRelay, loadRelay, readTrusts, relayFromEvents, tipOf } from "./load.ts";
import type { OpenRelay } from "./refresh.ts";
import { readThread } from "./thread/read.ts";
import { withRemarks } from "./thread/remarks.ts";

/** For a caller that knows how most relays stand already. */
export interface RelayFilter {
  /** Those that it needs fetched. */
  branches: readonly string[];
  /** The beans to read, or undefined for all. It is asked before the branches are fetched, and again after. */
  due(when: { fetched: boolean; offline: boolean }): Promise<string[] | undefined>;
}

export interface OpenRelayList {
  relays: OpenRelay[];
  stale: BatonError | undefined;
  /** The beans that were read, open or not, and the trust branches that they name. */
  read: ReadonlySet<string>;
  trusted: string[];
  /** For each handed branch, a commit from before all of these relays. */
  floors: ReadonlyMap<string, string | undefined>;
}

/** Each bean's events in order. */
type Channels = Map<string, StoredEvent[]>;

export function openRelays(ledger: Ledger, shortlist?: RelayFilter): Promise<OpenRelayList> {
  const { repository, remote } = ledger;
  const contact = createFetcher(ledger, { allowStale: true });
  const online = async <T>(work: () => Promise<T>): Promise<T | undefined> => remote && contact.ask(work);
  return withRepositoryLock(repository, async () => {
    await online(() => fetchLedger(ledger));
    const advertised = remote && (await online(() => listRemote(repository, remote, ["HEAD"])));
    let all: Promise<Channels> | undefined;
    async function channelsDue(fetched: boolean): Promise<Channels> {
      const ids = await shortlist?.due({ fetched, offline: contact.stale !== undefined });
      if (ids !== undefined) return knownChannels(ledger, ids);
      all ??= knownChannels(ledger, undefined);
      return all;
    }
    await online(async () => {
      const channels = await channelsDue(false);
      const handed = [...(await stillOpen(ledger, channels)).values()].flatMap(branchesOf);
      const named = [trustBranchesOf(channels), advertised?.defaultBranch ?? [], shortlist?.branches ?? [], handed];
      await fetchLedger(ledger, named.flat());
    });
    // Whether a relay is open may turn on a key, so one that looked ended by stale trust is judged again.
    const channels = await channelsDue(true);
    const open = await stillOpen(ledger, channels);
    const { stale } = contact;
    const { floors, carried } = await sweep(ledger, open);
    const relays = [];
    const threads = new Map<string, Promise<Comment[]>>();
    for (const [id, entries] of open) {
      const [handed = "", ...others] = branchesOf(entries);
      const handedTip = await tipOf(ledger, handed);
      const branch = handedTip === undefined ? (advertised?.defaultBranch ?? others.at(-1) ?? handed) : handed;
      const found = carried.get(handed);
      const recorded = found && (await readSubject(ledger, subjectOf(id)));
      let view = recorded
        ? await relayFromEvents(ledger, id, { recorded, ...carriedIn(found.get(subjectOf(id)) ?? [], recorded) })
        : await loadRelay(ledger, id, [branch]);
      await append(ledger, view.unrecorded);
      const isNew =
        stale === undefined && (await readThread(view, threads).catch((error: unknown) => unread(ledger, id, error)));
      view = withWaiting(isNew ? await loadRelay(ledger, id, [branch]) : view);
      const { relay } = view;
      if (relay !== undefined && isOpen(relay))
        relays.push({ ...view, relay, branch, tip: handedTip ?? (await tipOf(ledger, branch)), stale });
    }
    return { relays, stale, floors, read: new Set(channels.keys()), trusted: trustBranchesOf(channels) };
  });
}

/** Every relay, ended or not, as this clone knows it. */
export async function knownRelays(ledger: Ledger): Promise<(LocalRelay & { relay: Relay })[]> {
  const channels = await knownChannels(ledger, undefined);
  const trusts = await trustsOf(ledger, channels);
  return [...channels].flatMap(([id, entries]) => {
    const replayed = withRemarks(ledger.repository, replay(id, relayEvents(entries), trusts));
    const view = withWaiting({ ledger, id, entries, unrecorded: [], published: [], trusts, ...replayed });
    return view.relay === undefined ? [] : { ...view, relay: view.relay };
  });
}

/** Searches each handed branch once for the events that its commits carry, by subject. One with no floor is left out. */
async function sweep(
  ledger: Ledger,
  open: Channels,
): Promise<{ floors: OpenRelayList["floors"]; carried: Map<string, Map<string, StoredEvent[]>> }> {
  const { repository } = ledger;
  const floors = new Map<string, string | undefined>();
  const carried = new Map<string, Map<string, StoredEvent[]>>();
  const assignments = [...open.values()].flatMap((entries) => assignmentsIn(entries).slice(-1));
  for (const [branch, own] of Map.groupBy(assignments, ({ payload }) => payload.branch)) {
    const tip = await tipOf(ledger, branch);
    const bases = [...new Set(own.map(({ payload }) => payload.base))];
    if (tip === undefined || (await resolveAll(repository, bases)).includes(undefined)) continue;
    // In parts, since a command line has a limit.
    let floor: string | undefined = tip;
    for (let at = 0; at < bases.length && floor !== undefined; at += 200)
      floor = await gitOrUndefined(repository, ["merge-base", "--octopus", floor, ...bases.slice(at, at + 200)]);
    floors.set(branch, floor);
    const only = own.length === 1 ? own[0]?.subject : undefined;
    if (floor !== undefined)
      carried.set(
        branch,
        Map.groupBy(await eventsInCommits(repository, only ?? "", [tip, `^${floor}`]), ({ subject }) => subject),
      );
  }
  return { floors, carried };
}

/** One forge that cannot be read must not hide the other relays. */
function unread({ context }: Ledger, id: string, error: unknown): false {
  if (!isKind(error, "unreachable")) throw error;
  context.progress.warn(`the channel of ${id} was not read: ${error.message}`);
  return false;
}

/** Those of `ids`, or all. Where the remote has no ledger, the commits that this clone has fetched stand in. */
async function knownChannels(ledger: Ledger, ids: readonly string[] | undefined): Promise<Channels> {
  const { repository, remote } = ledger;
  if (remote === undefined || (await remoteLedgerTip(ledger))) return readSubjects(ledger, SUBJECT_KIND, ids);
  const channels = await readSubjects(ledger, SUBJECT_KIND, undefined);
  const carried = await eventsInCommits(repository, "", [`--remotes=${remote.name}`]);
  for (const [subject, entries] of Map.groupBy(carried, (entry) => entry.subject)) {
    const id = beanOf(subject);
    const all = new Map([...entries, ...(channels.get(id) ?? [])].map((entry) => [entry.id, entry]));
    if (subject === subjectOf(id)) channels.set(id, causalOrder([...all.values()]));
  }
  return channels;
}

async function stillOpen(ledger: Ledger, channels: Channels): Promise<Channels> {
  const trusts = await trustsOf(ledger, channels);
  return new Map(
    [...channels].filter(([id, entries], index) => {
      ledger.context.progress.doing(
        index + 1 < channels.size ? `Reading relay ${index + 1} of ${channels.size}` : undefined,
      );
      const { relay } = replay(id, relayEvents(entries), trusts);
      return relay === undefined ? assignmentsIn(entries).length > 0 : isOpen(relay);
    }),
  );
}

function trustBranchesOf(channels: Channels): string[] {
  return [
    ...new Set(
      [...channels.values()].flatMap(assignmentsIn).flatMap(({ payload }) => payload.contract.trust_branch ?? []),
    ),
  ];
}

function trustsOf(ledger: Ledger, channels: Channels): Promise<Trusts> {
  return readTrusts(ledger, trustBranchesOf(channels));
}
