// Delivering one journal: the claim, the work that was checked, the evidence and the lines. Each step looks first at
// whether it has been taken, so a delivery that was cut short goes on where it was.

import { withRepositoryLock } from "../../git/repository.ts";
import { append, type Ledger } from "../../ledger/ledger.ts";
import { BatonError, isKind } from "../../system/error.ts";
import { claimableBean, claimPublication } from "../acts/claim.ts";
import { requireAnswered } from "../acts/gate.ts";
import { evidencePublication } from "../acts/ready.ts";
import { endableBean, endingPublication } from "../acts/release.ts";
import { listBaselineRefs } from "../audit/baseline.ts";
import { mergeByName } from "../contract/gather.ts";
import type { Measurement, RelayEvent, RelayEventOf } from "../rules/events.ts";
import { lineOf } from "../rules/lines.ts";
import { currentActor } from "../store/actor.ts";
import { followPublication } from "../store/after-publish.ts";
import { handedBean, requireUnaltered } from "../store/assigned-bean.ts";
import { type Journal, type Shelf, saveJournal, waitingIn, withEvents } from "../store/journal.ts";
import { loadRelay } from "../store/load.ts";
import { type OpenRelay, openRelay, reopen } from "../store/refresh.ts";
import { queueComments } from "../store/thread/post.ts";
import { reportingStops } from "../store/write/post.ts";
import type { Publication } from "../store/write/publish.ts";
import { republish } from "../store/write/revise-bean.ts";
import { commitsNamedBy, deleteKeepRefs, dropDelivered, saveUndeliveredWork } from "./keep-refs.ts";
import { pushResults } from "./push.ts";
import { requireCurrentEvidence, requireNotesRead, requirePinsHold, requireStillValid } from "./revalidate.ts";

export interface DeliveryResult {
  id: string;
  lines: string[];
  /** The refs that got the work. */
  pushed: string[];
}

interface JournalDelivery {
  opened: OpenRelay;
  journal: Journal;
  shelf: Shelf;
}

/** After these, the same journal may yet be delivered. */
const RETRYABLE_CODES = ["UNREAD_NOTE", "REQUEST_OPEN", "BRANCH_BLOCKED", "UNCONFIRMED"];

export async function deliverJournal(ledger: Ledger, journal: Journal, shelf: Shelf): Promise<DeliveryResult> {
  const delivery = { opened: await openRelay(ledger, journal.id, { delivering: true }), journal, shelf };
  const waiting = waitingIn(journal, delivery.opened.entries);
  let pushed: string[] = [];
  try {
    if (waiting.length > 0) pushed = await deliver(delivery, waiting);
  } catch (error) {
    throw isKind(error, "stop") ? await abandonDelivery(await refreshed(delivery), error) : error;
  } finally {
    await updateLocalBranch(delivery);
  }
  await trimJournal(delivery, []);
  await dropDelivered((await refreshed(delivery)).opened);
  return { id: journal.id, lines: waiting.map((event) => lineOf(journal.id, event)), pushed };
}

async function deliver(delivery: JournalDelivery, waiting: readonly RelayEvent[]): Promise<string[]> {
  const { opened } = delivery;
  const own = delivery.shelf === "own";
  requireStillValid(opened, waiting);
  if (waiting.at(-1)?.type !== "relay.release") requireUnaltered(opened.relay, await handedBean(opened));
  requireNotesRead(opened, waiting, own);
  if (own) await requireCurrentEvidence(opened, waiting);
  const pins = await requirePinsHold(opened, waiting, own);
  for (const event of waiting) {
    if (event.type === "relay.claim") await deliverClaim(opened, event);
    else if (event.type === "relay.release") await deliverRelease(opened, event);
    else if (event.type !== "relay.ready") await recordLine(opened, event);
  }
  const ready = waiting.findLast((event) => event.type === "relay.ready");
  return ready ? deliverEvidence((await refreshed(delivery)).opened, ready, { pins, own }) : [];
}

/** Publishes an event as it was signed, unless it is there already. It is judged again after every lost race. */
function publishSigned(
  opened: OpenRelay,
  event: RelayEvent,
  make: (current: OpenRelay) => Promise<Publication | undefined>,
): Promise<boolean> {
  return republish({ ...opened, stays: true }, async (current) => {
    if (current.entries.some(({ id }) => id === event.id)) return { result: true };
    requireStillValid(current, [event]);
    const publication = await make(current);
    return publication ? { publication, result: true } : { result: false };
  });
}

async function deliverClaim(opened: OpenRelay, event: RelayEventOf<"relay.claim">): Promise<void> {
  const [actor, remotes] = await Promise.all([currentActor(opened.ledger), listBaselineRefs(opened)]);
  await publishSigned(opened, event, async (current) =>
    claimPublication(current, await claimableBean(current), { event, actor, remotes }),
  );
}

async function deliverRelease(opened: OpenRelay, event: RelayEvent): Promise<void> {
  const isPublished = await publishSigned(opened, event, async (current) => {
    const bean = await endableBean(current);
    return bean && endingPublication(current, bean, event);
  });
  if (!isPublished) await recordLine(opened, event);
}

function recordLine(opened: OpenRelay, event: RelayEvent): Promise<void> {
  return withRepositoryLock(opened.ledger.repository, () => {
    queueComments(opened, [event]);
    return append(opened.ledger, [event]);
  });
}

async function deliverEvidence(
  opened: OpenRelay,
  event: RelayEventOf<"relay.ready">,
  { pins, own }: { pins: Measurement[]; own: boolean },
): Promise<string[]> {
  requireAnswered(opened);
  const pushed = await pushResults(opened, event.payload.commits, own);
  const inputs = mergeByName(event.payload.inputs, pins, { name: (input) => input.name });
  await publishSigned(opened, event, async (current) => {
    requireNotesRead(current, [event], own);
    const bean = await handedBean(current);
    requireUnaltered(current.relay, bean);
    return evidencePublication(current, bean, event, inputs);
  });
  return pushed;
}

/** Keeps the work, gives up what can no longer be delivered, and says all of that in the error. */
export async function abandonDelivery(delivery: JournalDelivery, error: BatonError): Promise<BatonError> {
  const { opened, journal, shelf } = delivery;
  const own = shelf === "own";
  const waiting = waitingIn(journal, opened.entries);
  const kept = await saveUndeliveredWork(opened, waiting, own);
  const isUnmeasured = error.code === "PIN_MISMATCH" && error.facts.mismatched === false;
  const isPassing =
    (isUnmeasured && own) || (RETRYABLE_CODES.includes(error.code) && (own || error.code !== "UNREAD_NOTE"));
  const isEvidenceStale = own && ["AMENDED", "STALE_EVIDENCE"].includes(error.code);
  const left = waiting.filter(({ type }) => isPassing || (isEvidenceStale && type !== "relay.ready"));
  await trimJournal(delivery, left);
  // As an online claim would have, it says on the channel what stopped it.
  if (own && ["PIN_MISMATCH", "CONTRACT_ALTERED"].includes(error.code) && left.length === 0)
    await reportingStops(opened, { actor: waiting[0]?.actor ?? "", step: "sync" }, () => Promise.reject(error)).catch(
      (thrown: unknown) => thrown === error || Promise.reject(thrown),
    );
  const dropped = waiting.filter((event) => !left.includes(event)).map((event) => lineOf(opened.id, event));
  return new BatonError(error.code, error.message, {
    ...error,
    details: [
      ...error.details,
      ...kept.map((name) => `the work is kept on the branch ${name}`),
      ...(own && kept.length > 0 && left.length === 0 && error.code === "ALREADY_CLAIMED"
        ? [
            `do not push ${opened.branch}, which has that work too; on it, \`git reset --keep @{upstream}\` takes the work off`,
          ]
        : []),
      ...dropped.map((line) => `not delivered: ${line}`),
    ],
    facts: { ...error.facts, id: opened.id, kept: kept.map((name) => `refs/heads/${name}`), not_delivered: dropped },
  });
}

/** Leaves only `left` in the journal. */
export async function trimJournal(
  { opened: { ledger }, journal, shelf }: JournalDelivery,
  left: readonly RelayEvent[],
): Promise<void> {
  await withRepositoryLock(ledger.repository, async () =>
    saveJournal(ledger.repository, shelf, withEvents(journal, left)),
  );
  await deleteKeepRefs(ledger.repository, commitsNamedBy(waitingIn(journal, left)));
}

function refreshed(delivery: JournalDelivery): Promise<JournalDelivery> {
  const { ledger, id, branch } = delivery.opened;
  return withRepositoryLock(ledger.repository, async () => ({
    ...delivery,
    opened: await reopen(delivery.opened, await loadRelay(ledger, id, [branch])),
  }));
}

/** The local branch follows once, at the end, and only where something was published. */
async function updateLocalBranch(delivery: JournalDelivery): Promise<void> {
  const { ledger, branch, tip, entries } = (await refreshed(delivery)).opened;
  const isPublished = waitingIn(delivery.journal).length > waitingIn(delivery.journal, entries).length;
  if (tip && isPublished)
    await withRepositoryLock(ledger.repository, () => followPublication(ledger, { branch, commit: tip }));
}
