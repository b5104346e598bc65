import { shortActor } from "../../identity/actor-id.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { lastFetched } from "../../ledger/sync/exchange.ts";
import { shellWord } from "../../system/text.ts";
import { formatAge, formatTime } from "../../system/time.ts";
import { ANY, type Role } from "../contract/terms.ts";
import { currentActor } from "../store/actor.ts";
import { claimTokensHere } from "../store/holding.ts";
import { openRelay, warnIfStale } from "../store/open.ts";
import { type Failure, SYNC, type Turn } from "./assess.ts";
import { type RelaySummary, summariseRelay } from "./summary.ts";
import { summariseOpenRelays } from "./summary-cache.ts";

export interface RelayStatus extends Omit<RelaySummary, "actors" | "claim" | "assessed" | "overdue"> {
  failure: Failure | null;
  /** Who acts next, and how, in one line. Null once it has ended. */
  next: string | null;
  /** The same in parts. An executor is not given another role's commands. */
  turn: (Turn & { actor: string }) | null;
  reasons: string[];
  /** When the executor becomes silent. */
  due: string | null;
}

export interface StatusReport {
  stale: boolean;
  fetched_at: string | null;
  /** Those that need someone come first. */
  handoffs: RelayStatus[];
}

interface Viewer {
  actor: string;
  /** The ids of the claims that were made in this working tree. */
  claims: ReadonlySet<string>;
  now: number;
}

const URGENCY: readonly Role[] = ["owner", "coordinator", "verifier", "executor"];

/** Every open relay, or the one that `input` names, open or not. */
export async function readStatus(ledger: Ledger, input: string | undefined): Promise<StatusReport> {
  const one = input === undefined ? undefined : await openRelay(ledger, input, { allowStale: true });
  const { standings, stale } = one
    ? { standings: [(await summariseRelay(one, {})).standing], stale: one.stale }
    : await summariseOpenRelays(ledger);
  warnIfStale({ ledger, stale });
  const viewer = {
    actor: await currentActor(ledger),
    claims: claimTokensHere(ledger.repository),
    now: ledger.context.now().getTime(),
  };
  const rank = ({ turn, failure }: RelayStatus): number =>
    URGENCY.indexOf(turn?.role ?? "executor") * 2 + (failure ? 0 : 1);
  const fetched = lastFetched(ledger);
  return {
    stale: stale !== undefined,
    fetched_at: fetched ? formatTime(fetched) : null,
    handoffs: standings
      .map((standing) => seenBy(viewer, standing))
      .sort((a, b) => rank(a) - rank(b) || (a.id < b.id ? -1 : 1)),
  };
}

function seenBy(viewer: Viewer, standing: RelaySummary): RelayStatus {
  const { actors: _actors, claim: _claim, assessed: inTime, overdue, ...plain } = standing;
  const assessed = overdue && viewer.now > Date.parse(overdue.from) ? overdue.assessed : inTime;
  const turn = assessed.turn && addressed(standing, assessed.turn, viewer);
  return {
    ...plain,
    failure: assessed.failure,
    next: turn ? [`${whoIs(turn)}: ${turn.does}`, ...turn.commands.map((each) => `\`${each}\``)].join("; ") : null,
    turn: turn ?? null,
    reasons: assessed.reasons.map((reason) =>
      typeof reason === "string"
        ? reason
        : `${reason.before}${formatAge(viewer.now - Date.parse(reason.since))}${reason.after}`,
    ),
    due: overdue ? formatTime(new Date(overdue.from)) : null,
  };
}

/** Whether it waits for someone to notice, and is not simply with its executor. */
export function needsSomeone({ turn, failure }: RelayStatus): boolean {
  return turn !== null && (turn.role !== "executor" || failure !== null || turn.commands.includes(SYNC));
}

export function whoIs({ role, actor }: { role: Role; actor: string }): string {
  return actor === ANY ? "any executor" : `the ${role}, ${shortActor(actor)}`;
}

/** The commands as this viewer would have to type them. */
function addressed({ actors, claim }: RelaySummary, turn: Turn, viewer: Viewer): Turn & { actor: string } {
  const actor = actors[turn.role];
  if (turn.role === "executor" || turn.commands.includes(SYNC)) return { ...turn, actor };
  const isExecutor = viewer.actor === actors.executor && (viewer.actor !== actor || viewer.claims.has(claim ?? ""));
  const asRole = (command: string): string => {
    const needed = command.startsWith("baton verify") ? actors.verifier : actor;
    const isPlain = !command.startsWith("baton") || command.startsWith("baton audit") || command.includes(" --as ");
    return isPlain || viewer.actor === needed ? command : `${command} --as ${shellWord(shortActor(needed))}`;
  };
  return { ...turn, actor, commands: isExecutor ? [] : turn.commands.map(asRole) };
}
