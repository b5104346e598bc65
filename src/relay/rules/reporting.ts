// Whether the holder of a claim has told the channel how its work stands.
import type { RelayEvent } from "./events.ts";
import { type Replay, sinceAssignment } from "./replay.ts";

/** A `ready`, a report other than `started`, or the line that announces a handoff. */
export function tellsOutcome({ type, payload }: RelayEvent): boolean {
  if (type === "relay.report") return payload.kind !== "started";
  return type === "relay.ready" || (type === "relay.progress" && payload.handoff !== undefined);
}

/** The last event that either told an outcome, or put the holder to work. Undefined if nobody holds a claim. */
export function lastTurningPoint(replayed: Replay): RelayEvent | undefined {
  const { relay } = replayed;
  if (relay?.claim === undefined) return undefined;
  const { claim } = relay.claim.payload;
  return sinceAssignment(replayed).findLast(({ type, payload }) => {
    // A holder that posts again has gone on from its handoff.
    if (type === "relay.progress") return payload.handoff !== undefined && payload.handoff === relay.handoff;
    const isTurning = ["relay.claim", "relay.changes", "relay.report", "relay.ready"].includes(type);
    return isTurning && "claim" in payload && payload.claim === claim;
  });
}
