// A run inside a claim and its bean's relay tell one story, so each is shown in the light of the other.
import { ANY } from "#relay/contract";
import type { RelayStatus } from "#relay/status";
import type { RunSummary } from "#runs";
import { runNeed } from "../needs.ts";
import type { Activity } from "../view.ts";

export function joinRunsWithClaims(activity: Activity): Activity {
  const live = new Set(activity.relays.map(({ claim }) => claim));
  const latest = new Map(activity.runs.map((run) => [run.claim, run]));
  const relays = activity.relays.map((relay) =>
    withStoppedRun(relay, relay.claim ? latest.get(relay.claim) : undefined),
  );
  return {
    ...activity,
    relays: relays.sort((a, b) => Number(b.needsSomeone) - Number(a.needsSomeone)),
    runs: activity.runs.map((run) =>
      run.claim === undefined || live.has(run.claim) ? run : { ...run, claim_ended: true },
    ),
  };
}

/** An executor that waits for a decision has neither the turn, nor a line that is due. */
function withStoppedRun(relay: RelayStatus, run: RunSummary | undefined): RelayStatus {
  const isWithExecutor = relay.failure === "silent" || (relay.step?.role === "executor" && !relay.step.isDelivery);
  if (run?.state !== "stopped" || !isWithExecutor) return relay;
  const { reasons, step } = runNeed(run);
  return {
    ...relay,
    stopped_run: run.id,
    failure: null,
    needsSomeone: true,
    due: null,
    reasons,
    step: { ...step, role: "coordinator", actor: ANY },
  };
}
