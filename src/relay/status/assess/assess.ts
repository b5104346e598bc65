// Which of the five kinds of failure a relay is in, if any, and whose turn it is.

import { shortActor } from "#identity";
import { shortEventId } from "#ledger";
import type { AuditFinding } from "#relay/audit";
import { isOpen, type Relay, unanswered } from "#relay/rules";
import type { SyncedRelay } from "#relay/store";
import { batonCommand, oneLine } from "#system";
import { assessAttempt } from "./attempt.ts";
import { assessRefusedDelivery, assessUndelivered } from "./delivery.ts";
import {
  type AssessOptions,
  isGranted,
  type OpenAssessment,
  type RelayAssessment,
  type Turn,
  turnFor,
  withCoordinator,
} from "./turn.ts";

export function assess(synced: SyncedRelay, options: AssessOptions): RelayAssessment {
  const { relay } = synced;
  if (!isOpen(relay)) return { failure: null, reasons: [], turn: undefined };
  const undelivered = assessUndelivered(synced);
  if (undelivered !== undefined) return undelivered;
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
