import { join } from "node:path";
import { withRepositoryLock } from "../../git/repository.ts";
import { type LedgerFile, subjectOf as subjectOfFolder } from "../../ledger/layout.ts";
import { append, type Ledger, ledgerTip } from "../../ledger/ledger.ts";
import { subjectsChanged } from "../../ledger/read.ts";
import { readSubjects } from "../../ledger/summaries.ts";
import { fetchLedger, pushLedger, rememberRefusal, remoteLedgerTip } from "../../ledger/sync/exchange.ts";
import { countLacking, eventsLacking } from "../../ledger/sync/merge.ts";
import { readOutbox } from "../../ledger/sync/outbox.ts";
import { withLock } from "../../system/disk/lock.ts";
import { type BatonError, hasCode, isKind } from "../../system/error.ts";
import { beanOf, SUBJECT_KIND, subjectOf } from "../rules/events.ts";
import { settleOutbox } from "../store/after-publish.ts";
import { claimedIds } from "../store/holding.ts";
import { readJournals } from "../store/journal.ts";
import { branchesOf, loadRelay } from "../store/load.ts";
import { postQueued, queuedComments } from "../store/thread/post.ts";
import { threadOf } from "../store/thread/remarks.ts";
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

/** Makes this clone's ledger and the remote's the same. One relay that cannot be delivered does not hold up the rest. */
export async function sync(ledger: Ledger): Promise<{ synced: SyncResult; refusals: BatonError[] }> {
  const { repository, remote } = ledger;
  const before = await ledgerTip(ledger);
  if (remote !== undefined) await withRepositoryLock(repository, () => catchUpWith(ledger));
  const merged = await ledgerTip(ledger);
  const received = await countLacking(repository, { from: merged, in: before });
  const unsent = await countLacking(repository, { from: merged, in: await remoteLedgerTip(ledger) });
  const refusals: BatonError[] = [];
  function collect(error: unknown): undefined {
    if (!isKind(error, "stop", "unreachable")) throw error;
    // A remote that refuses one push usually refuses the next for the same reason.
    if (error.code !== "PUSH_REFUSED" || !refusals.some(({ code }) => code === error.code)) refusals.push(error);
  }
  const delivered = await withLock(join(repository.commonDirectory, "baton/delivery.lock"), async () => {
    const done = [];
    for (const shelf of ["own", "brought"] as const)
      for (const journal of readJournals(repository, shelf))
        done.push(await deliverJournal(ledger, journal, shelf).catch(collect));
    return done.filter((each) => each !== undefined);
  });
  return withRepositoryLock(repository, async () => {
    let comments = 0;
    for (const id of new Set(queuedComments(repository).map(({ bean }) => bean)))
      comments += (await postQueued({ ledger, id }).catch(collect)) ?? 0;
    await pushLedger(ledger)
      .catch((error: unknown) => (refusals.length > 0 ? Promise.reject(error) : unlessOnThreads(ledger, error)))
      .catch(collect);
    const left = await countLacking(repository, { from: merged, in: await remoteLedgerTip(ledger) });
    const sent = remote ? unsent - left + delivered.flatMap(({ lines }) => lines).length : 0;
    return { synced: { remote: remote?.name ?? null, received, sent, comments, delivered }, refusals };
  });
}

/** Pulls, and settles any publication that was cut short. */
async function catchUpWith(ledger: Ledger): Promise<void> {
  const waiting = readOutbox(ledger.repository);
  const before = await ledgerTip(ledger);
  await fetchLedger(
    ledger,
    waiting.map(({ branch }) => branch),
  );
  // Events are judged against their branches, so those come too.
  const changed = await subjectsChanged(ledger, SUBJECT_KIND, { from: before, to: await ledgerTip(ledger) });
  const named = [...(await readSubjects(ledger, SUBJECT_KIND, changed)).values()].flatMap(branchesOf);
  if (named.length > 0) await fetchLedger(ledger, named);
  // A remote that takes no ledger tells of a claim's end only by the handed branch.
  for (const id of new Set([...waiting.map(({ subject }) => beanOf(subject)), ...claimedIds(ledger.repository)])) {
    const branches = waiting.flatMap(({ subject, branch }) => (subject === subjectOf(id) ? branch : []));
    await fetchLedger(ledger, branchesOf((await loadRelay(ledger, id, branches)).entries));
    const view = await loadRelay(ledger, id, branches);
    await append(ledger, view.unrecorded);
    await settleOutbox(view);
  }
}

/** The events that the remote's ledger lacks, without those of relays whose channel is a thread. */
export async function unsentEvents(ledger: Ledger): Promise<number> {
  const lacking = await lackingOnRemote(ledger);
  let count = 0;
  for (const [subject = "", events] of Map.groupBy(lacking, ({ folder }) => subjectOfFolder(folder))) {
    const relay = subject.startsWith(subjectOf("")) ? (await loadRelay(ledger, beanOf(subject))).relay : undefined;
    if (!relay || !threadOf(relay)) count += events.length;
  }
  return count;
}

/** Whether the remote's ledger lacks events, and each of them is of a relay whose channel is a thread. */
export async function livesOnThreads(ledger: Ledger): Promise<boolean> {
  return (await lackingOnRemote(ledger)).length > 0 && (await unsentEvents(ledger)) === 0;
}

async function lackingOnRemote(ledger: Ledger): Promise<LedgerFile[]> {
  return eventsLacking(ledger.repository, { from: await ledgerTip(ledger), in: await remoteLedgerTip(ledger) });
}

async function unlessOnThreads(ledger: Ledger, error: unknown): Promise<void> {
  if (!hasCode(error, "PUSH_REFUSED") || !(await livesOnThreads(ledger))) throw error;
  rememberRefusal(ledger);
  ledger.context.progress.say(
    `The remote does not take ${ledger.ref}, but all that it lacks is on issues and pull requests.`,
  );
}
