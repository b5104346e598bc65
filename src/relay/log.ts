import type { Verification } from "../identity/trust.ts";
import { lastContact } from "../ledger/exchange.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { formatAge, formatTime } from "../system/time.ts";
import { currentActor } from "./acting.ts";
import type { Role } from "./contract/terms.ts";
import { lineOf } from "./lines.ts";
import { type Opened, openRelay } from "./open.ts";
import type { Judged } from "./replay.ts";
import type { State } from "./state.ts";
import { markRead } from "./unread.ts";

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
  /** Whether it was written offline, and still waits for `baton sync`. */
  provisional: boolean;
}

export interface Log {
  id: string;
  state: State;
  holder: string | null;
  /** Whether the remote was left unread, so that this is only what the clone knew. */
  stale: boolean;
  fetched_at: string | null;
  events: LogLine[];
}

export async function readLog(ledger: Ledger, input: string): Promise<Log> {
  const opened = await openRelay(ledger, input, { allowStale: true });
  const { id, relay, history, stale } = opened;
  warnIfStale(opened);
  markRead(opened, await currentActor(ledger, relay), history);
  const fetched = lastContact(ledger);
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

export function logLine(bean: string, judged: Judged): LogLine {
  const { event, role, principal, verification, objection, remark, provisional = false } = judged;
  const { id, type, actor, at } = event;
  const label = answerLabel(judged);
  return {
    id,
    type: remark ? `comment.${remark.kind}` : type,
    actor,
    role: role ?? null,
    at,
    principal: principal ?? null,
    line: remark?.line ?? lineOf(bean, event).replace(`${bean}:`, () => `${bean}:${label}`),
    verification,
    disregarded: objection?.message ?? null,
    provisional,
  };
}

/** The line is what an agent acts on, so it must not read as leave that was never given. */
function answerLabel({ event: { type }, objection, verification }: Judged): string {
  if (type !== "relay.grant" && type !== "relay.deny") return "";
  if (type === "relay.grant" && objection) return " [not an exception]";
  return verification === "valid" ? "" : " [unsigned]";
}

export function warnIfStale({ ledger, stale }: Pick<Opened, "ledger" | "stale">): void {
  if (stale === undefined) return;
  const fetched = lastContact(ledger);
  const age = fetched
    ? `${formatAge(ledger.context.now().getTime() - fetched.getTime())} ago, at ${formatTime(fetched)}`
    : "at its last `git pull`";
  ledger.context.progress.warn(
    `${stale.code === "OFFLINE" ? "offline" : stale.message}; this is what this clone knew ${age}`,
  );
}
