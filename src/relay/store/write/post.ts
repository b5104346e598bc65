// Putting a line on the channel. Unlike a publication it decides nothing, so it is recorded here first and then sent.
import { withRepositoryLock } from "../../../git/repository.ts";
import { madeBefore, type NewEvent } from "../../../ledger/create.ts";
import { canonicalJson } from "../../../ledger/event.ts";
import { append } from "../../../ledger/ledger.ts";
import { markMadeHere } from "../../../ledger/made-here.ts";
import { isOnRemote, pushLedger } from "../../../ledger/sync/exchange.ts";
import { BatonError, isKind } from "../../../system/error.ts";
import { truncate } from "../../../system/text.ts";
import type { RelayEvent, RelayEventBody } from "../../rules/events.ts";
import { lineOf } from "../../rules/lines.ts";
import { holdsClaim } from "../holding.ts";
import { addToJournal, isProvisional, withWaiting } from "../journal.ts";
import { type LocalRelay, loadRelay } from "../load.ts";
import type { OpenRelay } from "../refresh.ts";
import { isQueued, queueComments, requireCommentFits, sendToThread } from "../thread/post.ts";
import { threadOf } from "../thread/remarks.ts";
import { markAllButNotesRead } from "../unread.ts";
import { createRelayEvent } from "./create-event.ts";

export interface PostResult {
  id: string;
  event: string;
  line: string;
  /** False under `--offline`: the line waits for `baton sync`. */
  delivered: boolean;
}

const LONGEST_LINE = 16_000;

export function post(
  opened: OpenRelay,
  actor: string,
  act: RelayEventBody & Pick<NewEvent, "sign">,
): Promise<PostResult> {
  const { ledger, id, branch } = opened;
  if ("text" in act.payload && act.payload.text.length > LONGEST_LINE) {
    throw new BatonError(
      "TOO_LONG",
      `a line has at most ${LONGEST_LINE} characters, and this has ${act.payload.text.length}`,
      {
        hint: "commit the long text as a file, and name that in the line",
      },
    );
  }
  return withRepositoryLock(ledger.repository, async () => {
    const view = withWaiting(await loadRelay(ledger, id, [branch]));
    const fresh = await createRelayEvent(view, actor, act);
    requireCommentFits(opened, fresh);
    const event = (await undeliveredTwin(view, fresh)) ?? fresh;
    if (event.type === "relay.report" && event.payload.claim === undefined) {
      // A `wait` here is now the executor's, for an answer to this line.
      markMadeHere(ledger.repository, event.id);
      markAllButNotesRead(opened, actor);
    }
    if (isProvisional(view)) {
      if (event === fresh) addToJournal(ledger.repository, id, event);
      return deliver({ ...opened, stale: opened.stale ?? behindClaim(id) }, event);
    }
    if (event === fresh) {
      queueComments(opened, [event]);
      await append(ledger, [event]);
    }
    return deliver(opened, event);
  });
}

/** Sees that an event which is already recorded has reached the remote. */
export function resend(opened: OpenRelay, event: RelayEvent): Promise<PostResult> {
  return withRepositoryLock(opened.ledger.repository, () => deliver(opened, event));
}

async function deliver(opened: OpenRelay, event: RelayEvent): Promise<PostResult> {
  const { ledger, id } = opened;
  const posted = { id, event: event.id, line: lineOf(id, event), delivered: false };
  if (opened.stale !== undefined && ledger.context.settings.offline) {
    ledger.context.progress.say("The line is kept here until `baton sync` sends it.");
    return posted;
  }
  try {
    if (opened.stale !== undefined) throw opened.stale;
    if (threadOf(opened.relay) === undefined) await pushLedger(ledger);
    else await sendToThread(opened);
    return { ...posted, delivered: true };
  } catch (error) {
    if (!isKind(error, "unreachable")) throw error;
    throw new BatonError(error.code, `${error.message}; the line is kept here, but nobody else can read it yet`, {
      kind: "unreachable",
      details: error.details,
      hint: ["UNREACHABLE", "PROVISIONAL"].includes(error.code)
        ? "`baton sync` sends it once the remote answers"
        : `${error.hint.replace(/,? and run the command again$/, "")}; \`baton sync\` then sends the line`,
      facts: { ...posted },
    });
  }
}

function behindClaim(id: string): BatonError {
  return new BatonError("PROVISIONAL", `what was done for ${id} offline has to be delivered first`, {
    kind: "unreachable",
    hint: "",
  });
}

/** Runs a step of the executor's, and if a rule or a check stops it, says so on the channel before passing that on. */
export async function reportingStops<T>(
  opened: OpenRelay,
  by: { actor: string; step: string },
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!isKind(error, "stop", "failed")) throw error;
    const { ledger, relay } = opened;
    const claim = holdsClaim(ledger.repository, relay) ? relay.claim?.payload.claim : undefined;
    const details = error.kind === "stop" && error.details.length > 0 ? `: ${error.details.join("; ")}` : "";
    const text = truncate(`${by.step}: ${error.message}${details}`, 2000);
    try {
      await post(opened, by.actor, {
        type: "relay.report",
        payload: { assignment: relay.assignment.id, claim, kind: "blocked", text },
      });
    } catch (failure) {
      // Someone who is not the executor, such as the loser of a race, has no line to post.
      if (isKind(failure, "unreachable")) ledger.context.progress.warn(failure.message);
      else if (!isKind(failure, "stop")) throw failure;
    }
    throw error;
  }
}

/** Running a command again because it was cut short, or could not reach the remote, must not say the same thing twice. */
async function undeliveredTwin(view: LocalRelay, event: RelayEvent): Promise<RelayEvent | undefined> {
  const { ledger, history, relay } = view;
  const earlier = madeBefore(
    ledger.context,
    history.map((judged) => judged.event),
    event.type,
  );
  if (earlier && canonicalJson(earlier.payload) === canonicalJson(event.payload)) return earlier;
  const { event: last, provisional } = history.findLast((judged) => judged.event.actor === event.actor) ?? {};
  if (last?.type !== event.type || canonicalJson(last.payload) !== canonicalJson(event.payload)) return undefined;
  if (provisional || (relay && threadOf(relay)))
    return provisional || isQueued(ledger.repository, last) ? last : undefined;
  return ledger.remote === undefined || (await isOnRemote(ledger, last)) ? undefined : last;
}
