import type { Verification } from "../../identity/trust.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { lastFetched } from "../../ledger/sync/exchange.ts";
import { oneLine } from "../../system/text.ts";
import { formatTime } from "../../system/time.ts";
import type { Role } from "../contract/terms.ts";
import { lineText } from "../rules/lines.ts";
import { isLate, type JudgedEvent } from "../rules/replay.ts";
import type { RelayState } from "../rules/state.ts";
import { currentActor } from "../store/actor.ts";
import { openRelay, warnIfStale } from "../store/open.ts";
import { markRead } from "../store/unread.ts";

export interface LogLine {
  id: string;
  type: string;
  actor: string;
  role: Role | null;
  principal: string | null;
  at: string;
  line: string;
  verification: Verification;
  /** Why the event changed nothing, or null where it counts. */
  disregarded: string | null;
  /** Whether it changed nothing because its writer had not seen a decision that was published first. */
  late: boolean;
  /** Whether it was written offline, and still waits for `baton sync`. */
  provisional: boolean;
}

export interface RelayLog {
  id: string;
  state: RelayState;
  holder: string | null;
  /** Whether the remote was left unread, so that this is only what the clone knew. */
  stale: boolean;
  fetched_at: string | null;
  events: LogLine[];
}

export async function readLog(ledger: Ledger, input: string): Promise<RelayLog> {
  const synced = await openRelay(ledger, input, { allowStale: true });
  const { id, relay, history, stale } = synced;
  warnIfStale(synced);
  markRead(synced, await currentActor(ledger, relay), history);
  const fetched = lastFetched(ledger);
  const events = history.map((judged) => logLine(id, judged));
  return {
    id,
    state: relay.state,
    holder: relay.claim?.actor ?? null,
    stale: stale !== undefined,
    fetched_at: fetched ? formatTime(fetched) : null,
    events,
  };
}

export function logLine(bean: string, judged: JudgedEvent): LogLine {
  const { event, role, principal, verification, objection, remark, provisional = false } = judged;
  const { id, type, actor, at } = event;

  return {
    id,
    type: remark ? `comment.${remark.kind}` : type,
    actor,
    role: role ?? null,
    at,
    principal: principal ?? null,
    line: remark && remark.kind !== "note" ? remark.text : oneLine(`${bean}: ${lineText(judged)}`),
    verification,
    disregarded: objection?.message ?? null,
    late: isLate(judged),
    provisional,
  };
}
