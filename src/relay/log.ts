import type { Verification } from "../identity/trust.ts";
import { lastContact } from "../ledger/exchange.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { formatAge, formatTime } from "../system/time.ts";
import type { Role } from "./contract/terms.ts";
import { lineOf } from "./lines.ts";
import { type Opened, openRelay } from "./open.ts";
import type { Judged } from "./replay.ts";
import type { State } from "./state.ts";

export interface LogLine {
  id: string;
  type: string;
  actor: string;
  role: Role | null;
  at: string;
  line: string;
  verification: Verification;
  /** Why the event changed nothing, or null where it counts. */
  disregarded: string | null;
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

export function logLine(bean: string, { event, role, verification, objection }: Judged): LogLine {
  const { id, type, actor, at } = event;
  return {
    id,
    type,
    actor,
    role: role ?? null,
    at,
    line: lineOf(bean, event),
    verification,
    disregarded: objection?.message ?? null,
  };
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
