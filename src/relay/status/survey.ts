// Bringing every open relay up to date in one exchange with the remote.

import type { Comment } from "../../forge/forge.ts";
import { listRemote } from "../../git/remote.ts";
import { withRepositoryLock } from "../../git/repository.ts";
import { carriedEntries } from "../../ledger/carried.ts";
import type { Entry } from "../../ledger/event.ts";
import { pull, remoteLedgerTip } from "../../ledger/exchange.ts";
import { append, type Ledger } from "../../ledger/ledger.ts";
import { causalOrder } from "../../ledger/order.ts";
import { readAll } from "../../ledger/read.ts";
import { type BatonError, isKind } from "../../system/error.ts";
import { relayEvents, SUBJECT_KIND, subjectOf } from "../events.ts";
import { withWaiting } from "../offline/journal.ts";
import type { Opened } from "../open.ts";
import { replay, type Trusts } from "../replay.ts";
import { isOpen, type Relay } from "../state.ts";
import { readThread } from "../thread/read.ts";
import { withRemarks } from "../thread/remarks.ts";
import { assignmentsIn, branchesOf, idOf, loadView, readTrusts, tipOf, type View } from "../view.ts";

export async function openRelays(ledger: Ledger): Promise<{ relays: Opened[]; stale: BatonError | undefined }> {
  const { repository, remote } = ledger;
  let stale: BatonError | undefined;
  async function online<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      return remote === undefined || stale !== undefined ? undefined : await work();
    } catch (error) {
      if (!isKind(error, "unreachable")) throw error;
      stale = error;
      return undefined;
    }
  }
  return withRepositoryLock(repository, async () => {
    await online(() => pull(ledger));
    const advertised = remote && (await online(() => listRemote(repository, remote, ["HEAD"])));
    const channels = await knownChannels(ledger);
    const trusted = channels.flatMap(assignmentsIn).flatMap(({ payload }) => payload.contract.trust_branch ?? []);
    const wanted = [...trusted, ...(advertised?.defaultBranch ? [advertised.defaultBranch] : [])];
    // Whether a relay is open may turn on a key, so one that looks ended by stale trust is judged again.
    const fetched = await stillOpen(ledger, channels);
    await online(() => pull(ledger, [...wanted, ...fetched.flatMap(branchesOf)]));
    const relays = [];
    const threads = new Map<string, Promise<Comment[]>>();
    for (const entries of await stillOpen(ledger, channels)) {
      const id = idOf(entries) ?? "";
      const [handed = "", ...others] = branchesOf(entries);
      const handedTip = await tipOf(ledger, handed);
      const branch = handedTip === undefined ? (advertised?.defaultBranch ?? others.at(-1) ?? handed) : handed;
      let view = await loadView(ledger, id, [branch]);
      await append(ledger, view.unrecorded);
      const isNew =
        stale === undefined && (await readThread(view, threads).catch((error: unknown) => unread(ledger, id, error)));
      view = withWaiting(isNew ? await loadView(ledger, id, [branch]) : view);
      const { relay } = view;
      if (relay !== undefined && isOpen(relay))
        relays.push({ ...view, relay, branch, tip: handedTip ?? (await tipOf(ledger, branch)), stale });
    }
    return { relays, stale };
  });
}

/** Every relay, ended or not, as this clone knows it. */
export async function knownRelays(ledger: Ledger): Promise<(View & { relay: Relay })[]> {
  const channels = await knownChannels(ledger);
  const trusts = await trustsOf(ledger, channels);
  return channels.flatMap((entries) => {
    const id = idOf(entries) ?? "";
    const replayed = withRemarks(ledger.repository, replay(id, relayEvents(entries), trusts));
    const view = withWaiting({ ledger, id, entries, unrecorded: [], trusts, ...replayed });
    return view.relay === undefined ? [] : { ...view, relay: view.relay };
  });
}

/** One forge that cannot be read must not hide the other relays. */
function unread({ context }: Ledger, id: string, error: unknown): false {
  if (!isKind(error, "unreachable")) throw error;
  context.progress.warn(`the channel of ${id} was not read: ${error.message}`);
  return false;
}

/** Each bean's events in order. Where the remote has no ledger, the commits that this clone has fetched stand in. */
async function knownChannels(ledger: Ledger): Promise<Entry[][]> {
  const { repository, remote } = ledger;
  const { entries } = await readAll(ledger, SUBJECT_KIND);
  const carried =
    remote && !(await remoteLedgerTip(ledger))
      ? await carriedEntries(repository, "", [`--remotes=${remote.name}`])
      : [];
  const all = new Map(
    [...carried, ...entries]
      .filter(({ subject }) => subject.startsWith(subjectOf("")))
      .map((entry) => [entry.id, entry]),
  );
  return [...Map.groupBy(all.values(), ({ subject }) => subject).values()].map(causalOrder);
}

async function stillOpen(ledger: Ledger, channels: readonly Entry[][]): Promise<Entry[][]> {
  const trusts = await trustsOf(ledger, channels);
  return channels.filter((entries) => {
    const { relay } = replay(idOf(entries) ?? "", relayEvents(entries), trusts);
    return relay === undefined ? assignmentsIn(entries).length > 0 : isOpen(relay);
  });
}

function trustsOf(ledger: Ledger, channels: readonly Entry[][]): Promise<Trusts> {
  return readTrusts(
    ledger,
    channels.flatMap(assignmentsIn).flatMap(({ payload }) => payload.contract.trust_branch ?? []),
  );
}
