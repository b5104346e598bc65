// Which of the five kinds of failure a relay is in, if any, and whose turn it is.

import type { TestTotals } from "#checks";
import { shortActor } from "#identity";
import { shortEventId } from "#ledger";
import type { AuditFinding } from "#relay/audit";
import { itemName, type Role } from "#relay/contract";
import {
  describeEvent,
  formatSentence,
  granted,
  isOpen,
  type Relay,
  type RelayEvent,
  silenceDeadline,
  sinceAssignment,
  suffices,
  unanswered,
  unansweredStop,
  workWarnings,
} from "#relay/rules";
import {
  type BlockerStates,
  deliveryPath,
  hasLostClaimHere,
  refusedDeliveries,
  type SyncedRelay,
  undeliveredWork,
  waitingDeliveries,
} from "#relay/store";
import { batonCommand, type CommandWord, formatTime, oneLine, type StepCommand } from "#system";
import { type LandingProspect, landingStep } from "./landing.ts";

export type Failure = "silent" | "stopped" | "wrong-result" | "out-of-protocol" | "partial";

export interface Turn {
  role: Role;
  why: string;
  /** Each is shown only to a viewer who has the role `runAs`, which by default is the turn's, or `alsoFor`. */
  commands: (StepCommand & { runAs?: Role; alsoFor?: Role })[];
  /** Whether the step is to deliver offline work, which anybody in this clone may do. */
  isDelivery?: true;
}

/** A line of text, or one with an age in it. The age is filled in when it is shown, so that the rest can be cached. */
export type StatusReason = string | { before: string; since: string; after: string };

export interface RelayAssessment {
  failure: Failure | null;
  reasons: StatusReason[];
  /** Undefined once the relay has ended. */
  turn: Turn | undefined;
}

export interface AssessOptions {
  findings: readonly AuditFinding[];
  /** Whether no branch has the bean. */
  isLost: boolean;
  /** Whether the executor's deadline for its next line has passed. */
  isOverdue: boolean;
  blockers: BlockerStates;
  /** Whether the target has the work, though not as it was verified. */
  isMerged: boolean;
  /** Undefined unless it waits to land. */
  landing: LandingProspect | undefined;
}

export interface ItemState {
  name: string;
  /** What the executor last reported of the item, or how its check came out. */
  state: string;
  totals?: TestTotals | undefined;
}

type OpenAssessment = RelayAssessment & { turn: Turn };

/** The coordinator's commands that the owner may run as herself. */
const OWNER_TOO: readonly CommandWord[] = ["assign", "cancel", "note"];

const OFFLINE_WORK = {
  here: "what was done here offline is provisional",
  worktree: "what another working tree did offline is provisional",
  bundle: "a bundle has brought offline work",
  branch: "a delivery waits",
};

export function assess(synced: SyncedRelay, options: AssessOptions): RelayAssessment {
  const { relay } = synced;
  if (!isOpen(relay)) return { failure: null, reasons: [], turn: undefined };
  const origin = undeliveredWork(synced);
  if (hasLostClaimHere(synced)) {
    const turn = turnFor("executor", "leave the work to its holder; what was done here stays on this branch");
    return { failure: null, reasons: ["the claim that was made --here has lost"], turn };
  }
  if (origin === "file") {
    const why = relay.ready ? "have this branch pushed, and after any further change run `ready` again" : "do the work";
    const reasons = [`it is claimed with --here, so its record travels in ${deliveryPath(relay.id)}`];
    return { failure: null, reasons, turn: turnFor("executor", why, ...(relay.ready ? [] : [["ready", relay.id]])) };
  }
  if (origin !== undefined) {
    // The audit's findings are ignored: the branch cannot agree with events that it has yet to get.
    const role = origin === "bundle" || origin === "branch" ? "coordinator" : "executor";
    const turn: Turn = { role, why: "deliver it", commands: [batonCommand("sync")], isDelivery: true };
    const branches =
      origin === "branch" ? waitingDeliveries(synced).flatMap((each) => each.branches[0]?.name ?? []) : [];
    return {
      failure: null,
      reasons: [`${OFFLINE_WORK[origin]}${branches.length > 0 ? ` on ${branches.join(", ")}` : ""}`],
      turn,
    };
  }
  const progress = assessFailedVerdict(relay) ?? assessRefusedDelivery(synced) ?? assessAttempt(synced, options);
  const found = combine(assessBranch(relay, options), progress);
  const requests = unanswered(relay).map((each) => each.request);
  if (requests.length === 0) return found;
  const reasons = requests.map(({ id, actor, payload }) =>
    oneLine(`${shortActor(actor)} asks to allow ${payload.allow} (${shortEventId(id)}): ${payload.why}`),
  );
  // Answering needs --as even from the owner's own shell. The coordinator passes the commands on to her.
  const asOwner = ["--as", shortActor(relay.contract.owner)];
  const commands = requests.flatMap(({ id }) =>
    ["grant", "deny"].map((verb) => batonCommand("exception", verb, shortEventId(id), ...asOwner)),
  );
  return {
    failure: found.failure,
    reasons: [...reasons, ...(found.failure ? found.reasons : [])],
    turn: { role: "owner", why: "grant or deny the exception", commands: withCoordinator(commands) },
  };
}

export function itemStates(synced: SyncedRelay): ItemState[] {
  const events = sinceAssignment(synced);
  const lastClaim = events.findLastIndex(({ type }) => type === "relay.claim");
  const attempt = events.slice(Math.max(0, lastClaim));
  return synced.relay.contract.items.map(itemName).map((name) => {
    const states = attempt.flatMap(({ type, payload }): Omit<ItemState, "name">[] => {
      if (type === "relay.report") return payload.item === name ? [{ state: payload.kind }] : [];
      if (type === "relay.changes") return [{ state: "open" }];
      const results = type === "relay.ready" || type === "relay.verify" ? payload.results : [];
      return results.flatMap((result) => (result.name === name ? { state: result.status, totals: result.totals } : []));
    });
    return { name, state: "open", ...states.at(-1) };
  });
}

/** A turn whose commands are all Baton's, and must be run in that role. */
function turnFor(role: Role, why: string, ...commands: CommandWord[][]): Turn {
  return {
    role,
    why,
    commands: commands.map((words) => ({
      ...batonCommand(...words),
      runAs: role,
      ...(role === "coordinator" && OWNER_TOO.includes(words[0] ?? "") && { alsoFor: "owner" }),
    })),
  };
}

function withCoordinator(commands: Turn["commands"]): Turn["commands"] {
  return commands.map((command) => ({ ...command, alsoFor: "coordinator" }));
}

/** A breach of protocol comes first, but must not hide another step of the same role, or the verifier's. */
function combine(breach: OpenAssessment | undefined, progress: OpenAssessment): OpenAssessment {
  if (breach === undefined) return progress;
  const [first, second] = [breach.turn, progress.turn];
  if (breach.failure === null || second.role === "executor") return breach;
  const added = second.commands.filter((command) => !first.commands.some((each) => Bun.deepEquals(each, command)));
  const both = { ...first, why: `${first.why}; then ${second.why}`, commands: [...first.commands, ...added] };
  return {
    failure: breach.failure,
    reasons: [...progress.reasons, ...breach.reasons],
    turn: second.role === first.role || second.role === "verifier" ? both : first,
  };
}

function assessBranch(relay: Relay, { findings, isLost }: AssessOptions): OpenAssessment | undefined {
  const breaches = findings.filter((finding) => finding.suspect);
  const reasons = breaches.map(({ message }) => message);
  if (breaches.length > 0) return { failure: "out-of-protocol", reasons, turn: turnAfterBreach(relay, breaches) };
  if (!isLost) return undefined;
  const reason = `the branch ${relay.assignment.payload.branch} is gone, and the default branch does not have the bean`;
  const why = "withdraw it; or if another branch has the bean, give that to `verify --branch` or `assign --branch`";
  return { failure: null, reasons: [reason], turn: turnFor("coordinator", why, ["cancel", relay.id]) };
}

function turnAfterBreach({ id, claim, contract }: Relay, breaches: readonly AuditFinding[]): Turn {
  const duplicate = breaches.find(({ kind }) => kind === "duplicate-id");
  if (duplicate) {
    const why = "give the duplicate a new id and scrap it; delete nothing";
    const turn = turnFor("coordinator", why, ["reid", duplicate.path ?? ""]);
    return { ...turn, commands: [{ words: ["git", "pull"] }, ...turn.commands] };
  }
  if (claim !== undefined && breaches.every(({ kind }) => kind === "status-by-hand"))
    return turnFor("verifier", "let the checks decide, since only they close it", ["verify", id]);
  const why =
    contract.owner === contract.coordinator
      ? "read the findings, and as the owner decide what stays; Baton reverts nothing"
      : `report it to the owner, ${shortActor(contract.owner)}, and revert nothing`;
  return { role: "coordinator", why, commands: [batonCommand("audit", id)] };
}

function assessFailedVerdict(relay: Relay): OpenAssessment | undefined {
  const { id, state, attempts } = relay;
  const last = attempts.at(-1);
  if (last === undefined || (state !== "returned" && state !== "escalated")) return undefined;
  const failure = last.passing.length > 0 ? "partial" : "wrong-result";
  const passed = failure === "partial" ? ` and passed ${last.passing.join(", ")}` : "";
  const cause = last.cause ? `: ${last.cause}` : "";
  const outcome = oneLine(`attempt ${attempts.length} failed on ${last.failing.join(", ")}${passed}${cause}`);
  const answer = relay.exceptions.findLast(({ request }) => request.payload.allow === "retry")?.answer;
  if (answer?.type === "relay.deny") {
    const denial = oneLine(`the owner denied a retry${answer.payload.why ? `: ${answer.payload.why}` : ""}`);
    return { failure, reasons: [outcome, denial], turn: turnFor("coordinator", "withdraw it", ["cancel", id]) };
  }
  if (relay.needsRetryGrant && !isGranted(relay, "retry")) {
    const why = "decide what is to change: the step, the environment or the executor";
    const request = [
      "exception",
      "request",
      id,
      "--allow",
      "retry",
      "--why",
      { placeholder: "what will be different" },
    ];
    const turn = turnFor("owner", why, request, ["cancel", id]);
    return {
      failure,
      reasons: [outcome, "an earlier attempt failed the same way"],
      turn: { ...turn, commands: withCoordinator(turn.commands) },
    };
  }
  const explain = last.cause ? [] : [["attempt", id, "--cause", { placeholder: "why it failed" }]];
  const turn = turnFor("coordinator", "mend what caused it, and hand it over again", ...explain, ["assign", id]);
  return { failure, reasons: [outcome], turn };
}

/** Its executor believes that it has finished, and only the coordinator can tell it otherwise. */
function assessRefusedDelivery(synced: SyncedRelay): OpenAssessment | undefined {
  const again = "have the executor run `ready` again";
  const informed = `have the executor read the note and run \`ready\` again, or start it again from ${synced.branch}`;
  for (const { refusal, branches } of refusedDeliveries(synced)) {
    const from = branches[0]?.name ?? "";
    const turns: Record<string, Turn> = {
      CONTENT_CHANGED: turnFor("coordinator", again),
      AMENDED: turnFor("coordinator", informed),
      UNREAD_NOTE: turnFor("coordinator", `${informed}; or if you gave it the note yourself, take the work`, [
        "sync",
        "--from",
        from,
        "--told",
      ]),
    };
    const turn = refusal && turns[refusal.code];
    if (turn) return { failure: null, reasons: [`the delivery on ${from} was refused: ${refusal.message}`], turn };
  }
  return undefined;
}

function assessAttempt(synced: SyncedRelay, { isOverdue, blockers, isMerged, landing }: AssessOptions): OpenAssessment {
  const { id, relay, branch } = synced;
  function lineWithAge(event: RelayEvent): StatusReason {
    return { before: `${oneLine(describeEvent(event))} (`, since: event.at, after: " ago)" };
  }
  if (isGranted(relay, "cancel")) {
    const turn = turnFor("coordinator", "withdraw it", ["cancel", id]);
    return { failure: null, reasons: ["the owner has agreed to end the claim"], turn };
  }
  const { into } = relay.contract;
  if (isMerged) {
    const reason = `${into} has the work, ${relay.state === "verified" ? "but not exactly as it was verified" : "which was not verified first"}`;
    return { failure: null, reasons: [reason], turn: turnFor("verifier", `check it on ${into}`, ["verify", id]) };
  }
  const next = landing && landingStep(synced, landing);
  if (next && relay.state === "verified" && relay.verdict)
    return {
      failure: null,
      reasons: [lineWithAge(relay.verdict), ...next.reasons],
      turn: turnFor("verifier", next.why, ...next.commands),
    };
  const items = itemStates(synced);
  const done = items.flatMap(({ name, state }) => (state === "done" ? name : []));
  const isPartial = done.length > 0 && done.length < items.length;
  const doneSoFar = isPartial ? [`${done.length} of ${items.length} items are done: ${done.join(", ")}`] : [];
  const stop = unansweredStop(synced);
  if (stop?.type === "relay.release") {
    const why = "settle why it came back, and hand it over again or withdraw it";
    const turn = turnFor("coordinator", why, ["assign", id], ["cancel", id]);
    return { failure: "stopped", reasons: [lineWithAge(stop)], turn };
  }
  if (stop !== undefined) {
    const failure = isPartial && stop.payload.item !== undefined ? "partial" : "stopped";
    const why = "remove the cause, and tell the executor in a note";
    const note = ["note", id, { placeholder: "what to do now" }];
    const isSetup = stop.payload.by_command && /^\w+: the set-up `/.test(stop.payload.text);
    const amendSetup = isSetup ? [[...note, "--setup", { placeholder: "COMMAND" }]] : [];
    const turn = turnFor("coordinator", why, note, ...amendSetup);
    return { failure, reasons: [lineWithAge(stop), ...doneSoFar], turn };
  }
  if (relay.ready !== undefined) {
    const { payload } = relay.ready;
    const request = sinceAssignment(synced).findLast(
      (event) => event.type === "relay.changes" && event.payload.claim === payload.claim,
    );
    const turn =
      payload.proof && !suffices(relay.contract, payload)
        ? turnFor("verifier", "run the checks, read the reason, and accept the work or request changes", ["verify", id])
        : turnFor("verifier", next?.why ?? "run the checks", ...(next?.commands ?? [["verify", id]]));
    return {
      failure: null,
      reasons: [
        ...(request ? [lineWithAge(request)] : []),
        lineWithAge(relay.ready),
        ...workWarnings(payload),
        ...(next?.reasons ?? []),
      ],
      turn,
    };
  }
  if (blockers.open.length > 0) {
    const reason = `it waits for ${blockers.open.map((each) => each.id).join(", ")}`;
    return { failure: null, reasons: [reason], turn: turnFor("executor", `claim it once that has landed on ${into}`) };
  }
  const due = silenceDeadline(synced, blockers);
  const awaited = relay.claim ? "a progress report from the holder" : "`started`";
  const takeOver = [batonCommand("resume", id, "--claim")];
  if (relay.handoff !== undefined && !isOverdue) {
    const turn = { role: "executor", why: "a successor takes it over", commands: takeOver } as const;
    return { failure: null, reasons: ["the holder has left a handoff", ...doneSoFar], turn };
  }
  if (due !== undefined && isOverdue) {
    const late = { before: `${awaited} was due `, since: due.toISOString(), after: ` ago, at ${formatTime(due)}` };
    if (relay.handoff !== undefined) {
      const turn: Turn = {
        role: "coordinator",
        why: "find a successor for the holder's handoff",
        commands: takeOver,
      };
      return { failure: "silent", reasons: [late, ...doneSoFar], turn };
    }
    if (relay.claim && sinceAssignment(synced).findLast(({ type }) => type !== "relay.note")?.type === "relay.nudge") {
      const why = "a nudge went unanswered: if the holder is gone, end its claim, and have the bean assigned again";
      const turn = turnFor("owner", why, ["cancel", id, "--why", { placeholder: "what became of the holder" }]);
      const commands = [...turn.commands, ...turnFor("coordinator", why, ["nudge", id]).commands];
      return { failure: "silent", reasons: [late, ...doneSoFar], turn: { ...turn, commands } };
    }
    const why = "ask the person once, with the sentence; do not hand it to anyone else";
    return { failure: "silent", reasons: [late, ...doneSoFar], turn: turnFor("coordinator", why, ["nudge", id]) };
  }
  const rest = isPartial ? "do the rest; it stays open until every item verifies" : "do the work";
  const work = relay.changes ? "make the changes" : rest;
  const sentence = formatSentence({ id, branch, repo: relay.assignment.payload.repo });
  return {
    failure: isPartial ? "partial" : null,
    reasons: [
      ...(relay.changes ? [lineWithAge(relay.changes)] : []),
      ...doneSoFar,
      ...(due ? [`${awaited} is due by ${formatTime(due)}`] : []),
    ],
    turn: relay.claim
      ? turnFor("executor", work, ["ready", id, ...(into ? ["--push"] : [])])
      : turnFor("executor", "claim it", ["claim", sentence]),
  };
}

function isGranted(relay: Relay, allow: string): boolean {
  return granted(relay).some(({ request }) => request.payload.allow === allow);
}
