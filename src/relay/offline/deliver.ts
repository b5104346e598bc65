// Delivering one journal: the claim, the work that was checked, the evidence and the lines. Each step looks first at
// whether it has been taken, so a delivery that was cut short goes on where it was.

import { openRepository, treeLabel, workingTrees } from "#git";
import { type Ledger, ledgerOf, withLocalLock } from "#ledger";
import {
  claimableBean,
  claimPublication,
  commitsNamedBy,
  deleteDeliveredBranches,
  deleteKeepRefs,
  endableBean,
  endingPublication,
  evidencePublication,
  requireAnswered,
  saveUndeliveredWork,
} from "#relay/acts";
import { listBaselineRefs } from "#relay/audit";
import { mergeByName } from "#relay/contract";
import { lineOf, type Measurement, type RelayEvent, type RelayEventOf } from "#relay/rules";
import {
  addToLedger,
  currentActor,
  followPublication,
  openRelay,
  type Publication,
  postBlocked,
  reloadRelay,
  republish,
  type StoredJournal,
  type SyncedRelay,
  saveJournal,
  unalteredBean,
  undeliveredEvents,
  unreadNotes,
  withEvents,
} from "#relay/store";
import { type BatonError, isKind, shellWord, stop } from "#system";
import { pushCheckedCommits } from "./push.ts";
import { requireCurrentEvidence, requireNotesRead, requirePinsHold, requireStillValid } from "./revalidate.ts";

export interface DeliveryResult {
  id: string;
  lines: string[];
  /** The refs that got the work. */
  pushed: string[];
}

interface JournalSource extends StoredJournal {
  /** Set for a delivery file. That stays on its branch, so no copy of its journal is kept here. */
  isOnBranch?: boolean;
  /** The coordinator's word that the executor got the notes in some other way. */
  wasTold?: boolean;
}

interface JournalDelivery extends JournalSource {
  synced: SyncedRelay;
}

/** After these errors the journal is kept, because a later `sync` may succeed. */
const RETRYABLE_CODES = [
  "UNREAD_NOTE",
  "REQUEST_OPEN",
  "BRANCH_BLOCKED",
  "UNCONFIRMED",
  "LFS_MISSING",
  "LFS_NOT_SET_UP",
];

export function mayPassLater({ code }: BatonError): boolean {
  return RETRYABLE_CODES.includes(code) && code !== "UNREAD_NOTE";
}

/** A journal is delivered from the working tree that wrote it, if that still exists: its claim and its inputs are there. */
export async function deliverJournal(here: Ledger, source: JournalSource): Promise<DeliveryResult> {
  const { journal, tree } = source;
  const isElsewhere = tree !== undefined && tree !== treeLabel(here.repository);
  const top = isElsewhere && workingTrees(here.repository).find((each) => treeLabel(each) === tree)?.top;
  const ledger = top ? await ledgerOf(await openRepository({ ...here.context, directory: top }), here.remote) : here;
  const delivery = { synced: await openRelay(ledger, journal.id, { delivering: true }), ...source };
  const waiting = undeliveredEvents(journal, delivery.synced.events);
  // A note counts as read once it is shown, and here it would be shown to someone else.
  if (top && waiting[0] && unreadNotes(delivery.synced, waiting[0].actor).length > 0) {
    throw stop("UNREAD_NOTE", `${journal.id} has a note that its executor, who works offline in ${top}, has not read`, {
      hint: `the executor runs \`baton -C ${shellWord(top)} sync\`, which shows it`,
      facts: { id: journal.id },
    });
  }
  let pushed: string[] = [];
  try {
    if (waiting.length > 0) pushed = await deliver(delivery, waiting);
  } catch (error) {
    throw isKind(error, "stop")
      ? await abandonDelivery({ ...delivery, synced: await reloadRelay(delivery.synced) }, error)
      : error;
  } finally {
    await updateLocalBranch(delivery);
  }
  await trimJournal(delivery, []);
  await deleteDeliveredBranches(await reloadRelay(delivery.synced));
  return { id: journal.id, lines: waiting.map((event) => lineOf(journal.id, event)), pushed };
}

async function deliver(delivery: JournalDelivery, waiting: readonly RelayEvent[]): Promise<string[]> {
  const { synced } = delivery;
  const inOwnTree = isInOwnTree(delivery);
  requireStillValid(synced, waiting);
  if (waiting.at(-1)?.type !== "relay.release") await unalteredBean(synced);
  requireNotesRead(synced, waiting, delivery);
  if (inOwnTree) await requireCurrentEvidence(synced, waiting);
  const pins = await requirePinsHold(synced, waiting, inOwnTree);
  for (const event of waiting) {
    if (event.type === "relay.claim") await deliverClaim(synced, event);
    else if (event.type === "relay.release") await deliverRelease(synced, event);
    else if (event.type !== "relay.ready") await recordLine(synced, event);
  }
  const ready = waiting.findLast((event) => event.type === "relay.ready");
  return ready ? deliverEvidence(await reloadRelay(delivery.synced), ready, { ...delivery, pins }) : [];
}

/** Publishes an event from the journal unchanged, unless that was done before. Returns whether it is published. */
function publishSigned(
  synced: SyncedRelay,
  event: RelayEvent,
  make: (current: SyncedRelay) => Promise<Publication | undefined>,
): Promise<boolean> {
  return republish({ ...synced, keepLocalBranch: true }, async (current) => {
    if (current.events.some(({ id }) => id === event.id)) return { result: true };
    requireStillValid(current, [event]);
    const publication = await make(current);
    return publication ? { publication, result: true } : { result: false };
  });
}

async function deliverClaim(synced: SyncedRelay, event: RelayEventOf<"relay.claim">): Promise<void> {
  const [actor, remotes] = await Promise.all([currentActor(synced.ledger), listBaselineRefs(synced)]);
  await publishSigned(synced, event, async (current) =>
    claimPublication(current, await claimableBean(current), { event, actor, remotes }),
  );
}

async function deliverRelease(synced: SyncedRelay, event: RelayEvent): Promise<void> {
  const isPublished = await publishSigned(synced, event, async (current) => {
    const bean = await endableBean(current);
    return bean && endingPublication(current, bean, event);
  });
  if (!isPublished) await recordLine(synced, event);
}

function recordLine(synced: SyncedRelay, event: RelayEvent): Promise<void> {
  return withLocalLock(synced.ledger, (lock) => addToLedger(lock, synced, event));
}

async function deliverEvidence(
  synced: SyncedRelay,
  event: RelayEventOf<"relay.ready">,
  { pins, ...source }: JournalSource & { pins: Measurement[] },
): Promise<string[]> {
  const { tree } = source;
  requireAnswered(synced);
  const pushed = await pushCheckedCommits(
    synced,
    event.payload.commits,
    event.payload.content ? "branch" : isInOwnTree({ synced, tree }) ? "here" : "bundle",
  );
  const inputs = mergeByName(event.payload.inputs, pins, { name: (input) => input.name });
  await publishSigned(synced, event, async (current) => {
    requireNotesRead(current, [event], source);
    return evidencePublication(current, await unalteredBean(current), event, inputs);
  });
  return pushed;
}

/** Keeps the work, gives up what can no longer be delivered, and says all of that in the error. */
export async function abandonDelivery(delivery: JournalDelivery, error: BatonError): Promise<BatonError> {
  const { synced, journal } = delivery;
  const inOwnTree = isInOwnTree(delivery);
  const waiting = undeliveredEvents(journal, synced.events);
  const branches = delivery.isOnBranch ? [] : await saveUndeliveredWork(synced, waiting, inOwnTree);
  const isUnmeasured = error.code === "PIN_MISMATCH" && error.facts.mismatched === false;
  const isRetryable = mayPassLater(error) || (inOwnTree && (isUnmeasured || error.code === "UNREAD_NOTE"));
  const isEvidenceStale = inOwnTree && ["AMENDED", "STALE_EVIDENCE"].includes(error.code);
  const left = waiting.filter(({ type }) => isRetryable || (isEvidenceStale && type !== "relay.ready"));
  await trimJournal(delivery, left);
  // Post `blocked`, as the same stop during an online claim would.
  if (inOwnTree && ["PIN_MISMATCH", "CONTRACT_ALTERED"].includes(error.code) && left.length === 0)
    await postBlocked(synced, { actor: waiting[0]?.actor ?? "", step: "sync" }, error);
  const dropped = waiting.filter((event) => !left.includes(event)).map((event) => lineOf(synced.id, event));
  const details = [...error.details, ...branches.map((name) => `the work is kept on the branch ${name}`)];
  if (inOwnTree && branches.length > 0 && left.length === 0 && error.code === "ALREADY_CLAIMED")
    details.push(
      `do not push ${synced.branch}, which has that work too; on it, \`git reset --keep @{upstream}\` takes the work off`,
    );
  details.push(...dropped.map((line) => `not delivered: ${line}`));
  const kept = branches.map((name) => `refs/heads/${name}`);
  return error.with({ details, facts: { ...error.facts, id: synced.id, kept, not_delivered: dropped } });
}

/** Removes every event but those in `left` from the journal. */
export async function trimJournal(
  { synced: { ledger }, journal, tree, isOnBranch }: JournalDelivery,
  left: readonly RelayEvent[],
): Promise<void> {
  if (isOnBranch) return;
  await withLocalLock(ledger, (lock) => saveJournal(lock, { journal: withEvents(journal, left), tree }));
  await deleteKeepRefs(ledger.repository, commitsNamedBy(undeliveredEvents(journal, left)));
}

/** False for a journal from a bundle, or from a working tree that was removed. No check is run for those. */
function isInOwnTree({ synced, tree }: Omit<JournalDelivery, "journal">): boolean {
  return tree === treeLabel(synced.ledger.repository);
}

/** Moves the local branch once, after the whole delivery, and only if something was published. */
async function updateLocalBranch(delivery: JournalDelivery): Promise<void> {
  const { ledger, branch, tip, events } = await reloadRelay(delivery.synced);
  const isPublished = undeliveredEvents(delivery.journal).length > undeliveredEvents(delivery.journal, events).length;
  if (tip && isPublished) await followPublication(ledger, { branch, commit: tip });
}
