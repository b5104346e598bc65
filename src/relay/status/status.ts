import { filesOfBean } from "../../beans/committed.ts";
import { shortActor } from "../../identity/actor-id.ts";
import { shortEventId } from "../../ledger/event.ts";
import { lastContact } from "../../ledger/exchange.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { shellWord } from "../../system/text.ts";
import { formatTime } from "../../system/time.ts";
import { currentActor } from "../acting.ts";
import { auditRelay } from "../audit/audit.ts";
import type { Refs } from "../audit/baseline.ts";
import { actorIn } from "../authority.ts";
import { ANY, type Role } from "../contract/terms.ts";
import { holdsClaim } from "../holding.ts";
import { warnIfStale } from "../log.ts";
import { type Opened, openRelay } from "../open.ts";
import { isOpen, type State } from "../state.ts";
import { assess, type Failure, type ItemState, itemStates, SYNC, type Turn } from "./assess.ts";
import { expiryOf } from "./silence.ts";
import { openRelays } from "./survey.ts";

export interface Handoff {
  id: string;
  title: string;
  branch: string;
  state: State;
  failure: Failure | null;
  holder: string | null;
  /** Who may claim it, or `any`. */
  executor: string;
  /** Who acts next, and how, in one line. Null once it has ended. */
  next: string | null;
  /** The same in parts. An executor is not given another role's commands. */
  turn: (Turn & { actor: string }) | null;
  reasons: string[];
  /** When the executor becomes silent. */
  due: string | null;
  attempts: number;
  items: ItemState[];
  exceptions: {
    request: string;
    allow: string;
    why: string;
    state: "waiting" | "granted" | "denied";
    signed: boolean;
  }[];
}

export interface Status {
  stale: boolean;
  fetched_at: string | null;
  /** Those that need someone come first. */
  handoffs: Handoff[];
}

const URGENCY: readonly Role[] = ["owner", "coordinator", "verifier", "executor"];

/** Every open relay, or the one that `input` names, open or not. */
export async function readStatus(ledger: Ledger, input: string | undefined): Promise<Status> {
  const one = input === undefined ? undefined : await openRelay(ledger, input, { allowStale: true });
  const { relays, stale } = one ? { relays: [one], stale: one.stale } : await openRelays(ledger);
  warnIfStale({ ledger, stale });
  const viewer = await currentActor(ledger);
  const listings = new Map<string, Promise<Refs>>();
  const handoffs = [];
  for (const opened of relays) handoffs.push(await describe(opened, { viewer, listings }));
  const rank = ({ turn, failure }: Handoff): number =>
    URGENCY.indexOf(turn?.role ?? "executor") * 2 + (failure ? 0 : 1);
  const fetched = lastContact(ledger);
  return {
    stale: stale !== undefined,
    fetched_at: fetched ? formatTime(fetched) : null,
    handoffs: handoffs.sort((a, b) => rank(a) - rank(b) || a.id.localeCompare(b.id)),
  };
}

async function describe(
  opened: Opened,
  { viewer, listings }: { viewer: string; listings: Map<string, Promise<Refs>> },
): Promise<Handoff> {
  const { ledger, id, relay, branch, tip } = opened;
  const { store, title, branch: handed } = relay.assignment.payload;
  const { findings } = isOpen(relay) ? await auditRelay(opened, { thorough: false, listings }) : { findings: [] };
  const lost =
    tip === undefined || (branch !== handed && (await filesOfBean(ledger.repository, tip, { id, store })).length === 0);
  const assessed = assess(opened, { findings, lost, now: ledger.context.now() });
  const turn = assessed.turn && addressed(opened, assessed.turn, viewer);
  const expiry = expiryOf(opened);
  return {
    ...{ id, title, branch, state: relay.state, failure: assessed.failure, holder: relay.claim?.actor ?? null },
    executor: relay.contract.executor,
    next: turn ? [`${whoIs(turn)}: ${turn.does}`, ...turn.commands.map((each) => `\`${each}\``)].join("; ") : null,
    turn: turn ?? null,
    reasons: assessed.reasons,
    due: expiry ? formatTime(expiry) : null,
    attempts: relay.attempts.length,
    items: itemStates(opened),
    exceptions: relay.exceptions.map(({ request, answer, signed }) => ({
      request: shortEventId(request.id),
      allow: request.payload.allow,
      why: request.payload.why,
      state: answer === undefined ? "waiting" : answer.type === "relay.grant" ? "granted" : "denied",
      signed,
    })),
  };
}

/** Whether it waits for someone to notice, and is not simply with its executor. */
export function needsSomeone({ turn, failure }: Handoff): boolean {
  return turn !== null && (turn.role !== "executor" || failure !== null || turn.commands.includes(SYNC));
}

export function whoIs({ role, actor }: { role: Role; actor: string }): string {
  return actor === ANY ? "any executor" : `the ${role}, ${shortActor(actor)}`;
}

/** The commands as this viewer would have to type them. */
function addressed({ ledger, relay }: Opened, turn: Turn, viewer: string): Turn & { actor: string } {
  const actor = actorIn(relay, turn.role);
  if (turn.role === "executor" || turn.commands.includes(SYNC)) return { ...turn, actor };
  const isExecutor =
    viewer === actorIn(relay, "executor") && (viewer !== actor || holdsClaim(ledger.repository, relay));
  const asRole = (command: string): string => {
    const needed = command.startsWith("baton verify") ? relay.contract.verifier : actor;
    const isPlain = !command.startsWith("baton") || command.startsWith("baton audit") || command.includes(" --as ");
    return isPlain || viewer === needed ? command : `${command} --as ${shellWord(shortActor(needed))}`;
  };
  return { ...turn, actor, commands: isExecutor ? [] : turn.commands.map(asRole) };
}
