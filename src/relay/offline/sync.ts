import { treeLabel, withRepositoryLock, workingTrees } from "#git";
import {
  countLacking,
  deleteSpentInboxes,
  fetchLedger,
  importEvents,
  type Ledger,
  type LedgerFile,
  lackingOnRemote,
  ledgerTip,
  pushLedger,
  type RemoteLock,
  readOutbox,
  readSubjects,
  rememberRefusal,
  subjectOf,
  subjectsChanged,
  withRemoteLock,
} from "#ledger";
import { RELAY_STREAM } from "#relay/rules";
import {
  allJournals,
  branchesOf,
  claimedIds,
  describeArrival,
  loadRelay,
  mayWorkHere,
  migrateJournals,
  postQueued,
  queuedComments,
  settleOutbox,
  threadOf,
  undeliveredWork,
  warnIfLate,
  withJournal,
} from "#relay/store";
import { type BatonError, hasCode, isKind } from "#system";
import { findDeliveries } from "./branch/find.ts";
import { takeDelivery } from "./branch/take.ts";
import { type DeliveryResult, deliverJournal } from "./deliver.ts";

export interface SyncResult {
  remote: string | null;
  received: number;
  sent: number;
  /** The lines that were posted to issues and pull requests. */
  comments: number;
  /** What was done offline, here or on a machine whose bundle was applied. */
  delivered: DeliveryResult[];
}

export interface SyncOptions {
  /** The branches to take a delivery from, although they lack its assignment. */
  from?: readonly string[];
  /** Whether the executors on those branches got their notes in some other way. */
  told?: boolean | undefined;
  /** Called for each bean whose delivery is on a branch, also if an earlier run took it. */
  afterDelivery?(id: string): Promise<void>;
}

/** Makes this clone's ledger and the remote's the same. One relay that cannot be delivered does not hold up the rest. */
export async function sync(
  ledger: Ledger,
  { from = [], told = false, afterDelivery }: SyncOptions = {},
): Promise<{ synced: SyncResult; refusals: BatonError[] }> {
  const { repository, remote } = ledger;
  const before = await ledgerTip(ledger);
  await migrateJournals(ledger);
  if (remote !== undefined) await withRemoteLock(ledger, fetchEverything);
  const merged = await ledgerTip(ledger);
  const received = await countLacking(repository, { from: merged, in: before });
  const unsent = await lackingOnRemote(ledger, await ledgerTip(ledger));
  const refusals: BatonError[] = [];
  function collect(error: unknown): undefined {
    if (!isKind(error, "stop", "unreachable")) throw error;
    // A remote that refuses one push usually refuses the next for the same reason.
    if (error.code !== "PUSH_REFUSED" || !refusals.some(({ code }) => code === error.code)) refusals.push(error);
  }
  const delivered = await withRepositoryLock(repository, "delivery", async () => {
    const done = [];
    for (const stored of allJournals(repository)) {
      const tree = workingTrees(repository).find((each) => treeLabel(each) === stored.tree);
      if (!tree || !mayWorkHere(tree, stored.journal.id))
        done.push(await deliverJournal(ledger, stored).catch(collect));
      else if (undeliveredWork(withJournal(await loadRelay(ledger, stored.journal.id))) === "file")
        ledger.context.progress.say(describeArrival(ledger, stored.journal.id));
    }
    for (const found of await findDeliveries(ledger, from)) {
      const wasTold = told && found.branches.some(({ name }) => from.includes(name));
      if (!found.refusal) done.push(await takeDelivery(ledger, found, { wasTold }).catch(collect));
      await afterDelivery?.(found.journal.id).catch(collect);
    }
    return done.filter((each) => each !== undefined);
  });
  return withRemoteLock(ledger, async (lock) => {
    let comments = 0;
    for (const id of new Set(queuedComments(repository).map(({ bean }) => bean)))
      comments += (await postQueued(lock, { id }).catch(collect)) ?? 0;
    await pushLedger(lock).catch(async (error: unknown) => {
      if (refusals.length > 0 || !hasCode(error, "PUSH_REFUSED") || !(await livesOnThreads(ledger)))
        return collect(error);
      rememberRefusal(ledger);
      ledger.context.progress.say(
        `The remote does not take ${ledger.ref}, but all that it lacks is on issues and pull requests.`,
      );
    });
    await deleteSpentInboxes(lock);
    for (const [id, events] of remote ? byBean(unsent) : []) warnIfLate(await loadRelay(ledger, id), events);
    const left = (await lackingOnRemote(ledger, merged)).length;
    const sent = remote ? unsent.length - left + delivered.flatMap(({ lines }) => lines).length : 0;
    return { synced: { remote: remote?.name ?? null, received, sent, comments, delivered }, refusals };
  });
}

/** Fetches the ledger and the branches that its news concern, and settles any publication that was interrupted. */
async function fetchEverything(lock: RemoteLock): Promise<void> {
  const { ledger } = lock;
  const waiting = readOutbox(ledger.repository);
  const before = await ledgerTip(ledger);
  const interrupted = waiting.map(({ branch }) => branch);
  await fetchLedger(lock, interrupted);
  // Events are judged against their branches, so those come too.
  const changed = await subjectsChanged(ledger, RELAY_STREAM.kind, { from: before, to: await ledgerTip(ledger) });
  const named = [...(await readSubjects(ledger, RELAY_STREAM.kind, changed)).values()].flatMap(branchesOf);
  if (named.length > 0) await fetchLedger(lock, named);
  // If the remote refuses the ledger, only the handed branch shows that a claim has ended.
  const publishing = waiting.map(({ subject }) => RELAY_STREAM.nameIn(subject));
  for (const id of new Set([...publishing, ...claimedIds(ledger.repository)])) {
    const branches = waiting.flatMap(({ subject, branch }) => (subject === RELAY_STREAM.subject(id) ? branch : []));
    await fetchLedger(lock, branchesOf((await loadRelay(ledger, id, branches)).events));
    const local = await loadRelay(ledger, id, branches);
    await importEvents(ledger, local.unrecorded);
    await settleOutbox(lock, local);
  }
}

/** The events that the remote's ledger lacks, without those of relays whose channel is a thread. */
export async function unsentEvents(ledger: Ledger): Promise<number> {
  const lacking = await lackingOnRemote(ledger, await ledgerTip(ledger));
  let count = lacking.length;
  for (const [id, events] of byBean(lacking)) {
    const { relay } = await loadRelay(ledger, id);
    if (relay && threadOf(relay)) count -= events.length;
  }
  return count;
}

/** Whether the remote's ledger lacks events, and each of them is of a relay whose channel is a thread. */
export async function livesOnThreads(ledger: Ledger): Promise<boolean> {
  return (await lackingOnRemote(ledger, await ledgerTip(ledger))).length > 0 && (await unsentEvents(ledger)) === 0;
}

/** The ids of the relay events among `files`, by their bean's id. */
function byBean(files: readonly LedgerFile[]): [id: string, events: string[]][] {
  return [...Map.groupBy(files, ({ folder }) => subjectOf(folder) ?? "")]
    .filter(([subject]) => subject.startsWith(RELAY_STREAM.subject("")))
    .map(([subject, events]) => [RELAY_STREAM.nameIn(subject), events.map(({ event }) => event)]);
}
