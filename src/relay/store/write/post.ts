// Putting a line on the channel. Unlike a publication it decides nothing, so it is recorded here first and then sent.

import type { CommitForRef } from "#git";
import {
  type AppendOptions,
  isOnRemote,
  type LocalLock,
  ledgerTip,
  markMadeHere,
  pushLedger,
  withLocalLock,
  withRemoteLock,
  worksOffline,
} from "#ledger";
import { EVENT_TYPES, isLate, lineOf, type RelayEvent, type RelayEventOf } from "#relay/rules";
import { BatonError, isKind, truncate } from "#system";
import { commitDelivery, deliveryPath, describeArrival } from "../delivery/file.ts";
import { worksHere } from "../delivery/here.ts";
import { holdsClaim } from "../holding.ts";
import { addToJournal, isProvisional, withJournal } from "../journal.ts";
import { type LocalRelay, loadRelay } from "../load.ts";
import type { SyncedRelay } from "../open.ts";
import { postQueued, pushLedgerIfTaken, queueComment, queuedComments, requireCommentFits } from "../thread/post.ts";
import { threadOf } from "../thread/remarks.ts";
import { markAllButNotesRead } from "../unread.ts";
import { createRelayEvent, type NewRelayEvent } from "./create-event.ts";

export interface PostResult {
  id: string;
  event: string;
  line: string;
  /** False under `--offline`: the line waits for `baton sync`. */
  delivered: boolean;
  /** Under `--here`: the file that carries the line. */
  delivery?: string;
}

/** Makes a commit to push in the same connection as the ledger, once the event is recorded. */
type Alongside = () => Promise<CommitForRef | undefined>;

export async function post(synced: SyncedRelay, body: NewRelayEvent, alongside?: Alongside): Promise<PostResult> {
  const { ledger, id } = synced;
  const { event, provisional } = await recordEvent(synced, body);
  if (event.type === "relay.report" && event.payload.claim === undefined) {
    // The executor could not claim. From now on, `wait` in this working tree waits in its name for an answer.
    markMadeHere(ledger.repository, event.id);
    markAllButNotesRead(synced, body.actor);
  }
  if (!provisional || synced.stale || worksHere(synced)) return send(synced, event, alongside);
  const message = `what was done for ${id} offline has to be delivered first`;
  return send({ ...synced, stale: new BatonError("PROVISIONAL", message, { kind: "unreachable", hint: "" }) }, event);
}

/** Sees that an event which is recorded here reaches the remote. */
export async function send(synced: SyncedRelay, event: RelayEvent, alongside?: Alongside): Promise<PostResult> {
  const { ledger, id, branch, stale } = synced;
  const result = { id, event: event.id, line: lineOf(id, event), delivered: false };
  if (worksHere(synced)) {
    // A command that was cut short may have left the event in the journal alone.
    await commitDelivery(ledger, id);
    const isByCommand = event.type === "relay.report" && event.payload.by_command;
    ledger.context.progress.say(
      `${isByCommand ? "The error is reported as `blocked`. " : ""}${describeArrival(ledger, id)}`,
    );
    return { ...result, delivery: deliveryPath(id) };
  }
  if (stale !== undefined && ledger.context.settings.offline) {
    ledger.context.progress.say("The line is kept here until `baton sync` sends it.");
    return result;
  }
  const before = await ledgerTip(ledger);
  try {
    if (stale !== undefined) throw stale;
    await withRemoteLock(ledger, async (lock) => {
      const inboxUse = mayWaitInInbox(event) ? { mayWait: [event.id] } : { mayBeInCrowd: true };
      if (threadOf(synced.relay) === undefined)
        return pushLedger(lock, { ...inboxUse, alongside: await alongside?.() });
      await pushLedgerIfTaken(lock);
      await postQueued(lock, synced);
    });
  } catch (error) {
    if (!isKind(error, "unreachable")) throw error;
    const message = `${error.message}; the line is kept here, but nobody else can read it yet`;
    const hint = ["UNREACHABLE", "PROVISIONAL"].includes(error.code)
      ? "`baton sync` sends it once the remote answers"
      : `${error.hint}; \`baton sync\` also sends the line`;
    throw error.with({ message, hint, facts: result });
  }
  // The ledger moves only where the push lost a race, perhaps against a verdict.
  if (before !== (await ledgerTip(ledger))) warnIfLate(await loadRelay(ledger, id, [branch]), [event.id]);
  return { ...result, delivered: true };
}

/** The lines that nobody has to act on. */
function mayWaitInInbox({ type, payload }: RelayEvent): boolean {
  if (type === "relay.report") return payload.kind !== "blocked" && payload.kind !== "refused";
  return type === "relay.progress" || type === "relay.push";
}

/** Tells a writer which of the events that it has just sent came too late to count. */
export function warnIfLate({ ledger, id, history }: LocalRelay, sent: readonly string[]): void {
  for (const { event, objection } of history.filter((judged) => isLate(judged) && sent.includes(judged.event.id)))
    ledger.context.progress.warn(`"${truncate(lineOf(id, event), 120)}" changes nothing; it is ${objection?.message}`);
}

/** Runs one of the executor's steps. If a rule or a check stops it, that is posted as `blocked` and then thrown on. */
export async function postIfBlocked<T>(
  synced: SyncedRelay,
  by: { actor: string; step: string },
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (isKind(error, "stop", "failed")) await postBlocked(synced, by, error);
    throw error;
  }
}

export async function postBlocked(
  synced: SyncedRelay,
  { actor, step }: { actor: string; step: string },
  cause: BatonError,
): Promise<void> {
  const { ledger, relay } = synced;
  const claim = holdsClaim(ledger.repository, relay) ? relay.claim?.payload.claim : undefined;
  const details = cause.kind === "stop" && cause.details.length > 0 ? `: ${cause.details.join("; ")}` : "";
  const text = truncate(`${step}: ${cause.message}${details}`, 2000);
  const report = { kind: "blocked", text, by_command: true, error: cause.code } as const;
  const payload = { assignment: relay.assignment.id, claim, ...report };
  try {
    await post(synced, { type: "relay.report", actor, payload });
  } catch (error) {
    if (isKind(error, "unreachable")) ledger.context.progress.warn(error.message);
    // A rule stops anyone who is not the executor, such as the loser of a race, and that one has nothing to report.
    else if (!isKind(error, "stop")) throw error;
  }
}

/** Writes an event in this clone, without the network: to the ledger, or to the journal if it is provisional. */
export async function recordEvent<New extends NewRelayEvent>(
  synced: SyncedRelay,
  body: New,
): Promise<{ event: RelayEventOf<New["type"]>; provisional: boolean }> {
  const { ledger, id, branch } = synced;
  const isOfflineDecision = worksOffline(ledger) && EVENT_TYPES[body.type].offline === "provisional";
  const isHere = worksHere(synced);
  const recorded = await withLocalLock(ledger, async (lock) => {
    const local = withJournal(await loadRelay(ledger, id, [branch]));
    const event = await createRelayEvent(
      local,
      body,
      isOfflineDecision ? undefined : findUnsentLine(local, body.actor),
    );
    const provisional = isHere || isOfflineDecision || isProvisional(local);
    if (local.events.some((each) => each.id === event.id)) return { event, provisional };
    if (!isOfflineDecision) requireCommentFits(synced, event);
    lock.pending.push(...local.unrecorded);
    if (provisional) addToJournal(lock, event);
    else addToLedger(lock, synced, event);
    return { event, provisional };
  });
  // A claim alone is nothing to send.
  if (isHere && body.type !== "relay.claim") await commitDelivery(ledger, id);
  return recorded;
}

/** Adds the event to this clone's ledger, and queues its comment if the relay has a thread. */
export function addToLedger(lock: LocalLock, synced: SyncedRelay, event: RelayEvent): void {
  queueComment(synced, event);
  lock.pending.push(event);
}

/** Finds the actor's last line, if it says the same and has not left this clone. Repeating it only resends it. */
function findUnsentLine({ ledger, history, relay }: LocalRelay, actor: string): AppendOptions["findRepeat"] {
  return async (isEqual) => {
    const { event, provisional } = history.findLast((judged) => judged.event.actor === actor) ?? {};
    if (event === undefined || !isEqual(event)) return undefined;
    if (provisional) return event;
    if (relay && threadOf(relay))
      return queuedComments(ledger.repository).some((each) => each.event === event.id) ? event : undefined;
    return ledger.remote === undefined || (await isOnRemote(ledger, event)) ? undefined : event;
  };
}
