// How the present attempt stands, from the assignment to the landing.

import type { TestTotals } from "#checks";
import { itemName } from "#relay/contract";
import {
  describeEvent,
  formatSentence,
  type RelayEvent,
  silenceDeadline,
  sinceAssignment,
  suffices,
  unansweredStop,
  workWarnings,
} from "#relay/rules";
import type { SyncedRelay } from "#relay/store";
import { batonCommand, formatTime, oneLine } from "#system";
import { landingStep } from "../landing.ts";
import { type AssessOptions, isGranted, type OpenAssessment, type StatusReason, type Turn, turnFor } from "./turn.ts";

export interface ItemState {
  name: string;
  /** What the executor last reported of the item, or how its check came out. */
  state: string;
  totals?: TestTotals | undefined;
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

export function assessAttempt(
  synced: SyncedRelay,
  { isOverdue, blockers, isMerged, landing }: AssessOptions,
): OpenAssessment {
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
    const amendSetup = stop.payload.error === "SETUP_FAILED" ? [[...note, "--setup", { placeholder: "COMMAND" }]] : [];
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
