// When an executor counts as silent.
import { parseDuration } from "../../system/time.ts";
import { unanswered } from "./allowance.ts";
import { isExecutorEvent } from "./event-types.ts";
import type { RelayEvent, RelayEventOf } from "./events.ts";
import { type Replay, sinceAssignment } from "./replay.ts";
import type { Relay } from "./state.ts";

type AssignedReplay = Replay & { relay: Relay };

const ANSWER_TYPES = ["relay.note", "relay.grant", "relay.deny"];

/** The executor's `refused`, `blocked` or release, if nobody has answered it and the executor has not gone on. */
export function unansweredStop(known: AssignedReplay): RelayEventOf<"relay.report" | "relay.release"> | undefined {
  const last = sinceAssignment(known).findLast(
    (event) =>
      isExecutorLineOrAnswer(event) &&
      !(event.type === "relay.report" && event.payload.kind === "done" && event.payload.item !== undefined),
  );
  if (last?.type === "relay.release") return last;
  return last?.type === "relay.report" && ["refused", "blocked"].includes(last.payload.kind) ? last : undefined;
}

/** The time after which the executor counts as silent. Undefined while it is someone else's turn. */
export function silenceDeadline(known: AssignedReplay): Date | undefined {
  const { relay } = known;
  if (!["assigned", "claimed"].includes(relay.state) || unansweredStop(known) || unanswered(relay).length > 0)
    return undefined;
  if (relay.claim === undefined) return new Date(relay.due);
  const last = sinceAssignment(known).findLast(
    (event) => isExecutorLineOrAnswer(event) || event.type === "relay.nudge",
  );
  if (last?.type === "relay.nudge") return new Date(last.payload.due);
  const heard =
    sinceAssignment(known).findLast((event) => isExecutorLineOrAnswer(event) && event.type !== "relay.note") ??
    relay.claim;
  // A note restarts the clock only if it answers a stop. Otherwise notes to a dead executor would hide that it is dead.
  const answered = heard.type === "relay.report" && ["refused", "blocked"].includes(heard.payload.kind);
  return new Date(
    Date.parse((answered ? (last ?? heard) : heard).at) + (parseDuration(relay.contract.quiet_after) ?? 0),
  );
}

function isExecutorLineOrAnswer(event: RelayEvent): boolean {
  return isExecutorEvent(event) || ANSWER_TYPES.includes(event.type);
}
