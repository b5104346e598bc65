// Delivering one journal: the claim, the work that was checked, the evidence and the lines. Each step looks first at
// whether it has been taken, so a delivery that was cut short goes on where it was.

import { withRepositoryLock } from "../../git/repository.ts";
import { append, type Ledger } from "../../ledger/ledger.ts";
import { BatonError, isKind } from "../../system/error.ts";
import { currentActor } from "../acting.ts";
import { surveyRefs } from "../audit/baseline.ts";
import { claimableBean, claimPublication } from "../claim.ts";
import { mergeByName } from "../contract/gather.ts";
import { endableBean, endingPublication } from "../ending.ts";
import type { EventOf, Measurement, RelayEvent } from "../events.ts";
import { requireAnswered } from "../gate.ts";
import { handedBean, requireUnaltered } from "../handed.ts";
import { lineOf } from "../lines.ts";
import { type Opened, openRelay, reopen } from "../open.ts";
import { reportingStops } from "../post.ts";
import type { Publication } from "../publish.ts";
import { evidencePublication } from "../ready.ts";
import { republish } from "../revise.ts";
import { catchUp } from "../settle.ts";
import { queueComments } from "../thread/post.ts";
import { loadView } from "../view.ts";
import { type Journal, type Shelf, saveJournal, waitingIn, withEvents } from "./journal.ts";
import { requireCurrentEvidence, requireHeard, requirePinsHold, requireStanding } from "./judge.ts";
import { pushResults } from "./push.ts";
import { commitsNamedBy, dropDelivered, keepWork, letGo } from "./work.ts";

export interface Delivered {
  id: string;
  lines: string[];
  /** The refs that got the work. */
  pushed: string[];
}

interface Delivery {
  opened: Opened;
  journal: Journal;
  shelf: Shelf;
}

/** After these, the same journal may yet be delivered. */
const PASSING = ["UNREAD_NOTE", "REQUEST_OPEN", "BRANCH_BLOCKED", "UNCONFIRMED"];

export async function deliverJournal(ledger: Ledger, journal: Journal, shelf: Shelf): Promise<Delivered> {
  const delivery = { opened: await openRelay(ledger, journal.id, { delivering: true }), journal, shelf };
  const waiting = waitingIn(journal, delivery.opened.entries);
  let pushed: string[] = [];
  try {
    if (waiting.length > 0) pushed = await deliver(delivery, waiting);
  } catch (error) {
    throw isKind(error, "stop") ? await refuse(await refreshed(delivery), error) : error;
  } finally {
    await bringAlong(delivery);
  }
  await settle(delivery, []);
  await dropDelivered((await refreshed(delivery)).opened);
  return { id: journal.id, lines: waiting.map((event) => lineOf(journal.id, event)), pushed };
}

async function deliver(delivery: Delivery, waiting: readonly RelayEvent[]): Promise<string[]> {
  const { opened } = delivery;
  const own = delivery.shelf === "own";
  requireStanding(opened, waiting);
  if (waiting.at(-1)?.type !== "relay.release") requireUnaltered(opened.relay, await handedBean(opened));
  requireHeard(opened, waiting, own);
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
  opened: Opened,
  event: RelayEvent,
  make: (current: Opened) => Promise<Publication | undefined>,
): Promise<boolean> {
  return republish({ ...opened, stays: true }, async (current) => {
    if (current.entries.some(({ id }) => id === event.id)) return { result: true };
    requireStanding(current, [event]);
    const publication = await make(current);
    return publication ? { publication, result: true } : { result: false };
  });
}

async function deliverClaim(opened: Opened, event: EventOf<"relay.claim">): Promise<void> {
  const [actor, remotes] = await Promise.all([currentActor(opened.ledger), surveyRefs(opened)]);
  await publishSigned(opened, event, async (current) =>
    claimPublication(current, await claimableBean(current), { event, actor, remotes }),
  );
}

async function deliverRelease(opened: Opened, event: RelayEvent): Promise<void> {
  const isPublished = await publishSigned(opened, event, async (current) => {
    const bean = await endableBean(current);
    return bean && endingPublication(current, bean, event);
  });
  if (!isPublished) await recordLine(opened, event);
}

function recordLine(opened: Opened, event: RelayEvent): Promise<void> {
  return withRepositoryLock(opened.ledger.repository, () => {
    queueComments(opened, [event]);
    return append(opened.ledger, [event]);
  });
}

async function deliverEvidence(
  opened: Opened,
  event: EventOf<"relay.ready">,
  { pins, own }: { pins: Measurement[]; own: boolean },
): Promise<string[]> {
  requireAnswered(opened);
  const pushed = await pushResults(opened, event.payload.commits, own);
  const inputs = mergeByName(event.payload.inputs, pins, { name: (input) => input.name });
  await publishSigned(opened, event, async (current) => {
    requireHeard(current, [event], own);
    const bean = await handedBean(current);
    requireUnaltered(current.relay, bean);
    return evidencePublication(current, bean, event, inputs);
  });
  return pushed;
}

/** Keeps the work, gives up what can no longer be delivered, and says all of that in the error. */
export async function refuse(delivery: Delivery, error: BatonError): Promise<BatonError> {
  const { opened, journal, shelf } = delivery;
  const own = shelf === "own";
  const waiting = waitingIn(journal, opened.entries);
  const kept = await keepWork(opened, waiting, own);
  const isUnmeasured = error.code === "PIN_MISMATCH" && error.facts.mismatched === false;
  const isPassing = (isUnmeasured && own) || (PASSING.includes(error.code) && (own || error.code !== "UNREAD_NOTE"));
  const isEvidenceStale = own && ["AMENDED", "STALE_EVIDENCE"].includes(error.code);
  const left = waiting.filter(({ type }) => isPassing || (isEvidenceStale && type !== "relay.ready"));
  await settle(delivery, left);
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
export async function settle(
  { opened: { ledger }, journal, shelf }: Delivery,
  left: readonly RelayEvent[],
): Promise<void> {
  await withRepositoryLock(ledger.repository, async () =>
    saveJournal(ledger.repository, shelf, withEvents(journal, left)),
  );
  await letGo(ledger.repository, commitsNamedBy(waitingIn(journal, left)));
}

function refreshed(delivery: Delivery): Promise<Delivery> {
  const { ledger, id, branch } = delivery.opened;
  return withRepositoryLock(ledger.repository, async () => ({
    ...delivery,
    opened: await reopen(delivery.opened, await loadView(ledger, id, [branch])),
  }));
}

/** The local branch follows once, at the end, and only where something was published. */
async function bringAlong(delivery: Delivery): Promise<void> {
  const { ledger, branch, tip, entries } = (await refreshed(delivery)).opened;
  const isPublished = waitingIn(delivery.journal).length > waitingIn(delivery.journal, entries).length;
  if (tip && isPublished) await withRepositoryLock(ledger.repository, () => catchUp(ledger, { branch, commit: tip }));
}
