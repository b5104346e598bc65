// Putting a line on the channel. Unlike a publication it decides nothing, so it is recorded here first and then sent.
import { ledgerTip } from "../../../ledger/ledger.ts";
import { markMadeHere } from "../../../ledger/made-here.ts";
import { pushLedger, withRemoteLock } from "../../../ledger/sync/exchange.ts";
import { BatonError, isKind } from "../../../system/error.ts";
import { truncate } from "../../../system/text.ts";
import type { RelayEvent } from "../../rules/events.ts";
import { lineOf } from "../../rules/lines.ts";
import { isLate } from "../../rules/replay.ts";
import { holdsClaim } from "../holding.ts";
import { type LocalRelay, loadRelay } from "../load.ts";
import type { SyncedRelay } from "../open.ts";
import { postQueued, pushLedgerIfTaken } from "../thread/post.ts";
import { threadOf } from "../thread/remarks.ts";
import { markAllButNotesRead } from "../unread.ts";
import type { NewRelayEvent } from "./create-event.ts";
import { recordEvent } from "./record.ts";

export interface PostResult {
  id: string;
  event: string;
  line: string;
  /** False under `--offline`: the line waits for `baton sync`. */
  delivered: boolean;
}

const LONGEST_LINE = 16_000;

export async function post(synced: SyncedRelay, body: NewRelayEvent): Promise<PostResult> {
  const { ledger, id } = synced;
  const length = "text" in body.payload ? body.payload.text.length : 0;
  if (length > LONGEST_LINE) {
    throw new BatonError("TOO_LONG", `a line has at most ${LONGEST_LINE} characters, and this has ${length}`, {
      hint: "commit the long text as a file, and name that in the line",
    });
  }
  const { event, provisional } = await recordEvent(synced, body);
  if (event.type === "relay.report" && event.payload.claim === undefined) {
    // The executor could not claim. From now on, `wait` in this working tree waits in its name for an answer.
    markMadeHere(ledger.repository, event.id);
    markAllButNotesRead(synced, body.actor);
  }
  return send(provisional ? { ...synced, stale: synced.stale ?? behindOfflineWork(id) } : synced, event);
}

/** Sees that an event which is recorded here reaches the remote. */
export async function send(synced: SyncedRelay, event: RelayEvent): Promise<PostResult> {
  const { ledger, id, branch, stale } = synced;
  const result = { id, event: event.id, line: lineOf(id, event), delivered: false };
  if (stale !== undefined && ledger.context.settings.offline) {
    ledger.context.progress.say("The line is kept here until `baton sync` sends it.");
    return result;
  }
  const before = await ledgerTip(ledger);
  try {
    if (stale !== undefined) throw stale;
    await withRemoteLock(ledger, async (lock) => {
      if (threadOf(synced.relay) === undefined) return pushLedger(lock);
      await pushLedgerIfTaken(lock);
      await postQueued(lock, synced);
    });
  } catch (error) {
    if (!isKind(error, "unreachable")) throw error;
    throw new BatonError(error.code, `${error.message}; the line is kept here, but nobody else can read it yet`, {
      kind: "unreachable",
      details: error.details,
      hint: ["UNREACHABLE", "PROVISIONAL"].includes(error.code)
        ? "`baton sync` sends it once the remote answers"
        : `${error.hint}; \`baton sync\` also sends the line`,
      facts: result,
    });
  }
  // The ledger moves only where the push lost a race, perhaps against a verdict.
  if (before !== (await ledgerTip(ledger))) warnIfLate(await loadRelay(ledger, id, [branch]), [event.id]);
  return { ...result, delivered: true };
}

/** Tells a writer which of the events that it has just sent came too late to count. */
export function warnIfLate({ ledger, id, history }: LocalRelay, sent: readonly string[]): void {
  for (const { event, objection } of history.filter((judged) => isLate(judged) && sent.includes(judged.event.id)))
    ledger.context.progress.warn(`"${truncate(lineOf(id, event), 120)}" changes nothing; it is ${objection?.message}`);
}

function behindOfflineWork(id: string): BatonError {
  return new BatonError("PROVISIONAL", `what was done for ${id} offline has to be delivered first`, {
    kind: "unreachable",
    hint: "",
  });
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
  const payload = { assignment: relay.assignment.id, claim, kind: "blocked", text } as const;
  try {
    await post(synced, { type: "relay.report", actor, payload });
  } catch (error) {
    if (isKind(error, "unreachable")) ledger.context.progress.warn(error.message);
    // A rule stops anyone who is not the executor, such as the loser of a race, and that one has nothing to report.
    else if (!isKind(error, "stop")) throw error;
  }
}
