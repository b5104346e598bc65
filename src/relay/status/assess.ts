// Which of the five kinds of failure a relay is in, if any, and the one response that each gets.

import { shortActor } from "../../identity/actor-id.ts";
import { shortEventId } from "../../ledger/event.ts";
import { oneLine, shellWord } from "../../system/text.ts";
import { formatTime } from "../../system/time.ts";
import type { AuditFinding } from "../audit/finding.ts";
import { itemName, type Role } from "../contract/terms.ts";
import { granted, unanswered } from "../rules/allowance.ts";
import { lineOf } from "../rules/lines.ts";
import { sinceAssignment } from "../rules/replay.ts";
import { formatSentence } from "../rules/sentence.ts";
import { silenceDeadline, unansweredStop } from "../rules/silence.ts";
import { isOpen, type Relay } from "../rules/state.ts";
import { undeliveredWork } from "../store/journal.ts";
import type { SyncedRelay } from "../store/open.ts";

export type Failure = "silent" | "stopped" | "wrong-result" | "out-of-protocol" | "partial";

export interface Turn {
  role: Role;
  does: string;
  commands: string[];
}

/** A line, or one that says how long ago something was. That is left open, so that an assessment can be kept. */
export type StatusReason = string | { before: string; since: string; after: string };

export interface RelayAssessment {
  failure: Failure | null;
  /** What was seen. */
  reasons: StatusReason[];
  /** Undefined once the relay has ended. */
  turn: Turn | undefined;
}

export interface AssessOptions {
  findings: readonly AuditFinding[];
  /** Whether no branch has the bean. */
  lost: boolean;
  /** Whether the executor's time to speak has run out. */
  overdue: boolean;
}

export interface ItemState {
  name: string;
  /** What the executor last reported of it, or how its check came out. */
  state: string;
}

export const SYNC = "baton sync";

const OFFLINE_WORK = {
  here: "what was done here offline is provisional",
  worktree: "what another working tree did offline is provisional",
  bundle: "a bundle has brought offline work",
};

export function assess(synced: SyncedRelay, facts: AssessOptions): RelayAssessment {
  const { relay } = synced;
  if (!isOpen(relay)) return { failure: null, reasons: [], turn: undefined };
  const origin = undeliveredWork(synced);
  if (origin !== undefined) {
    // The branch cannot agree with events that it has yet to get, so nothing is held against it.
    const reasons = [OFFLINE_WORK[origin]];
    const role = origin === "bundle" ? "coordinator" : "executor";
    return { failure: null, reasons, turn: { role, does: "deliver it", commands: [SYNC] } };
  }
  const found = beside(outOfProtocol(synced, facts), afterVerdict(synced) ?? duringAttempt(synced, facts));
  const requests = unanswered(relay).map((each) => each.request);
  if (requests.length === 0) return found;
  const owner = shellWord(shortActor(relay.contract.owner));
  return {
    failure: found.failure,
    reasons: [
      ...requests.map(({ id, actor, payload }) =>
        oneLine(`${shortActor(actor)} asks to allow ${payload.allow} (${shortEventId(id)}): ${payload.why}`),
      ),
      ...(found.failure ? found.reasons : []),
    ],
    turn: {
      role: "owner",
      does: "grant or deny the exception",
      commands: requests.flatMap(({ id }) =>
        ["grant", "deny"].map((verb) => `baton exception ${verb} ${shortEventId(id)} --as ${owner}`),
      ),
    },
  };
}

/** A breach of protocol comes first, and hides nothing else that waits for the same person. */
function beside(breach: RelayAssessment | undefined, rest: RelayAssessment): RelayAssessment {
  if (breach?.turn === undefined || rest.turn === undefined || rest.turn.role === "executor") return breach ?? rest;
  if (breach.failure === null) return breach;
  const commands = [...new Set([...breach.turn.commands, ...rest.turn.commands])];
  const turn = { ...breach.turn, does: `${breach.turn.does}; then ${rest.turn.does}`, commands };
  return {
    failure: breach.failure,
    reasons: [...rest.reasons, ...breach.reasons],
    turn: rest.turn.role === breach.turn.role || rest.turn.role === "verifier" ? turn : breach.turn,
  };
}

export function itemStates(synced: SyncedRelay): ItemState[] {
  const events = sinceAssignment(synced);
  const attempt = events.slice(
    Math.max(
      0,
      events.findLastIndex(({ type }) => type === "relay.claim"),
    ),
  );
  return synced.relay.contract.items.map(itemName).map((name) => {
    const states = attempt.flatMap(({ type, payload }): string[] => {
      if (type === "relay.report") return payload.item === name ? [payload.kind] : [];
      const results = type === "relay.ready" || type === "relay.verify" ? payload.results : [];
      return results.flatMap((result) => (result.name === name ? result.status : []));
    });
    return { name, state: states.at(-1) ?? "open" };
  });
}

function outOfProtocol({ id, relay }: SyncedRelay, { findings, lost }: AssessOptions): RelayAssessment | undefined {
  const suspect = findings.filter((finding) => finding.suspect);
  if (suspect.length === 0) {
    if (!lost) return undefined;
    const does = "withdraw it; or if another branch has the bean, give that to `verify --branch` or `assign --branch`";
    const reasons = [
      `the branch ${relay.assignment.payload.branch} is gone, and the default branch does not have the bean`,
    ];
    return { failure: null, reasons, turn: { role: "coordinator", does, commands: [`baton cancel ${shellWord(id)}`] } };
  }
  return {
    failure: "out-of-protocol",
    reasons: suspect.map(({ message }) => message),
    turn: turnAfterBreach(relay, suspect),
  };
}

function turnAfterBreach(relay: Relay, suspect: readonly AuditFinding[]): Turn {
  const { id } = relay;
  const duplicate = suspect.find(({ kind }) => kind === "duplicate-id");
  if (duplicate) {
    return {
      role: "coordinator",
      does: "give the duplicate a new id and scrap it; delete nothing",
      commands: ["git pull", `baton reid ${shellWord(duplicate.path ?? "")}`],
    };
  }
  if (relay.claim !== undefined && suspect.every(({ kind }) => kind === "status-by-hand")) {
    return {
      role: "verifier",
      does: "let the checks decide, since only they close it",
      commands: [`baton verify ${shellWord(id)}`],
    };
  }
  return {
    role: "coordinator",
    does: `report it to the owner, ${shortActor(relay.contract.owner)}, and revert nothing`,
    commands: [`baton audit ${shellWord(id)}`],
  };
}

function afterVerdict({ id, relay }: SyncedRelay): RelayAssessment | undefined {
  const last = relay.attempts.at(-1);
  if (last === undefined || (relay.state !== "returned" && relay.state !== "escalated")) return undefined;
  const bean = shellWord(id);
  const passed = last.passing.length > 0 ? ` and passed ${last.passing.join(", ")}` : "";
  const reasons = [
    oneLine(
      `attempt ${relay.attempts.length} failed on ${last.failing.join(", ")}${passed}${last.cause ? `: ${last.cause}` : ""}`,
    ),
  ];
  const failure = last.passing.length > 0 ? "partial" : "wrong-result";
  const denial = relay.exceptions.findLast(({ request }) => request.payload.allow === "retry")?.answer;
  if (denial?.type === "relay.deny") {
    const turn: Turn = { role: "coordinator", does: "withdraw it", commands: [`baton cancel ${bean}`] };
    return {
      failure,
      reasons: [...reasons, oneLine(`the owner denied a retry${denial.payload.why ? `: ${denial.payload.why}` : ""}`)],
      turn,
    };
  }
  if (relay.needsRetry && !granted(relay).some(({ request }) => request.payload.allow === "retry")) {
    const commands = [
      `baton exception request ${bean} --allow retry --why "what will be different"`,
      `baton cancel ${bean}`,
    ];
    const does = "decide what is to change: the step, the environment or the executor";
    return {
      failure,
      reasons: [...reasons, "an earlier attempt failed the same way"],
      turn: { role: "owner", does, commands },
    };
  }
  const commands = [...(last.cause ? [] : [`baton attempt ${bean} --cause "why it failed"`]), `baton assign ${bean}`];
  return {
    failure,
    reasons,
    turn: { role: "coordinator", does: "mend what caused it, and hand it over again", commands },
  };
}

function duringAttempt(synced: SyncedRelay, { overdue }: AssessOptions): RelayAssessment {
  const { id, relay, branch } = synced;
  const bean = shellWord(id);
  const said = (event: Parameters<typeof lineOf>[1]): StatusReason => ({
    before: `${lineOf(id, event).slice(`${id}: `.length)} (`,
    since: event.at,
    after: " ago)",
  });
  if (granted(relay).some(({ request }) => request.payload.allow === "cancel")) {
    return {
      failure: null,
      reasons: ["the owner has agreed to end the claim"],
      turn: { role: "coordinator", does: "withdraw it", commands: [`baton cancel ${bean}`] },
    };
  }
  const items = itemStates(synced);
  const done = items.flatMap(({ name, state }) => (state === "done" ? name : []));
  const partial =
    done.length > 0 && done.length < items.length
      ? [`${done.length} of ${items.length} items are done: ${done.join(", ")}`]
      : [];
  const stop = unansweredStop(synced);
  if (stop?.type === "relay.release") {
    const does = "settle why it came back, and hand it over again or withdraw it";
    return {
      failure: "stopped",
      reasons: [said(stop)],
      turn: { role: "coordinator", does, commands: [`baton assign ${bean}`, `baton cancel ${bean}`] },
    };
  }
  if (stop !== undefined) {
    const failure = partial.length > 0 && stop.payload.item !== undefined ? "partial" : "stopped";
    const does = "settle the cause and say so; a limit is a matter for the owner";
    return {
      failure,
      reasons: [said(stop), ...partial],
      turn: { role: "coordinator", does, commands: [`baton note ${bean} "what to do now"`] },
    };
  }
  if (relay.ready !== undefined) {
    return {
      failure: null,
      reasons: [said(relay.ready)],
      turn: { role: "verifier", does: "run the checks", commands: [`baton verify ${bean}`] },
    };
  }
  const expiry = silenceDeadline(synced);
  const awaited = relay.claim ? "a line from the holder" : "`started`";
  if (expiry !== undefined && overdue) {
    const reasons = [
      { before: `${awaited} was due `, since: expiry.toISOString(), after: ` ago, at ${formatTime(expiry)}` },
      ...partial,
    ];
    const does = "ask the person once, with the sentence; do not hand it to anyone else";
    return { failure: "silent", reasons, turn: { role: "coordinator", does, commands: [`baton nudge ${bean}`] } };
  }
  const reasons = [...partial, ...(expiry ? [`${awaited} is due by ${formatTime(expiry)}`] : [])];
  const turn: Turn = relay.claim
    ? {
        role: "executor",
        does: partial.length > 0 ? "do the rest; it stays open until every item verifies" : "do the work",
        commands: [`baton ready ${bean}`],
      }
    : {
        role: "executor",
        does: "claim it",
        commands: [`baton claim ${shellWord(formatSentence({ id, branch, repo: relay.assignment.payload.repo }))}`],
      };
  return { failure: partial.length > 0 ? "partial" : null, reasons, turn };
}
