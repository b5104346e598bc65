// A relay's cached summary, completed with what depends on the time and on who is looking.

import { shortActor } from "#identity";
import { type Ledger, lastFetched } from "#ledger";
import { ANY, type Role } from "#relay/contract";
import { claimTokensHere, currentActor, openRelay, warnIfStale, withLanding } from "#relay/store";
import { formatAge, formatTime, type NextStep } from "#system";
import type { Failure, Turn } from "./assess/turn.ts";
import { type RelaySummary, type RelaySummaryList, summariseRelay } from "./summary.ts";
import { summariseOpenRelays } from "./summary-cache.ts";

export interface RelayStep extends NextStep, Pick<Turn, "role" | "isDelivery"> {
  actor: string;
  /** Whether it is another role's step, and the viewer is the executor. */
  isViewerExecutor?: boolean;
  /** Set where it is the executor's step, and the claim was made in this working tree. */
  isHeldHere?: true;
}

export interface RelayStatus extends Omit<RelaySummary, "actors" | "assessment" | "overdue"> {
  failure: Failure | null;
  /** Undefined once the relay has ended. */
  step: RelayStep | undefined;
  /** False while the relay is simply with its executor. */
  needsSomeone: boolean;
  reasons: string[];
  /** When the executor will count as silent. */
  due: string | null;
  /** The run inside its claim that waits for a decision, where that is its next step. */
  stopped_run?: string;
}

export interface RelayStatusList {
  /** Those that need someone come first. */
  relays: RelayStatus[];
  /** Whether the remote was left unread, so that this is only what the clone knew. */
  stale: boolean;
  fetchedAt: string | null;
}

export interface Viewer {
  actor: string;
  /** The ids of the claims that were made in this working tree. */
  claims: ReadonlySet<string>;
  now: number;
}

const URGENCY: readonly Role[] = ["owner", "coordinator", "verifier", "executor"];

/** Every open relay, or the ones that `ids` name, open or not. They are refreshed first where the remote answers. */
export async function readRelayStatuses(ledger: Ledger, ids?: readonly string[]): Promise<RelayStatusList> {
  const { summaries, stale } = await (ids ? summariseNamedRelays(ledger, ids) : summariseOpenRelays(ledger));
  warnIfStale({ ledger, stale });
  const now = ledger.context.now().getTime();
  const viewer = { actor: await currentActor(ledger), claims: claimTokensHere(ledger.repository), now };
  const rank = ({ step, failure }: RelayStatus): number =>
    URGENCY.indexOf(step?.role ?? "executor") * 2 + (failure ? 0 : 1);
  const relays = summaries.map((summary) => relayStatusFor(viewer, summary));
  relays.sort((a, b) => rank(a) - rank(b) || (a.id < b.id ? -1 : 1));
  const fetched = lastFetched(ledger);
  return { relays, stale: stale !== undefined, fetchedAt: fetched ? formatTime(fetched) : null };
}

async function summariseNamedRelays(ledger: Ledger, ids: readonly string[]): Promise<RelaySummaryList> {
  const list: RelaySummaryList = { summaries: [], stale: undefined };
  for (const id of ids) {
    const synced = await withLanding(await openRelay(ledger, id, { allowStale: true, listsAll: true }));
    list.summaries.push((await summariseRelay(synced, {})).summary);
    list.stale ??= synced.stale;
  }
  return list;
}

export function relayStatusFor(viewer: Viewer, summary: RelaySummary): RelayStatus {
  const { actors: _actors, assessment, overdue, ...shared } = summary;
  const { failure, reasons, turn } = overdue && viewer.now > Date.parse(overdue.from) ? overdue.assessment : assessment;
  return {
    ...shared,
    failure,
    step: turn && stepFor(viewer, summary, turn),
    needsSomeone: turn !== undefined && (turn.role !== "executor" || failure !== null || turn.isDelivery === true),
    reasons: reasons.map((reason) =>
      typeof reason === "string"
        ? reason
        : `${reason.before}${formatAge(viewer.now - Date.parse(reason.since))}${reason.after}`,
    ),
    due: overdue ? formatTime(new Date(overdue.from)) : null,
  };
}

function stepFor(viewer: Viewer, { actors, claim, target }: RelaySummary, turn: Turn): RelayStep {
  const { role, why, isDelivery } = turn;
  const actor = actors[role];
  const step = { role, actor, who: actor === ANY ? "any executor" : `the ${role}, ${shortActor(actor)}`, why };
  const bare = (commands: Turn["commands"]): NextStep["commands"] => commands.map(({ words }) => ({ words }));
  if (role === "executor" || isDelivery) {
    const isHeldHere = role === "executor" && viewer.claims.has(claim ?? "");
    return {
      ...step,
      ...(isDelivery && { isDelivery }),
      ...(isHeldHere && { isHeldHere }),
      commands: bare(turn.commands),
    };
  }
  // Nobody is shown another's commands, since an agent would run them. The owner may land a bean too.
  const isViewerExecutor =
    viewer.actor === actors.executor && (viewer.actor !== actor || viewer.claims.has(claim ?? ""));
  const mayAct = (as: Role): boolean =>
    viewer.actor === actors[as] || (as === "verifier" && Boolean(target) && viewer.actor === actors.owner);
  const own = isViewerExecutor
    ? []
    : turn.commands.filter(({ runAs = role, alsoFor = runAs }) => mayAct(runAs) || mayAct(alsoFor));
  return { ...step, isViewerExecutor, commands: bare(own) };
}
