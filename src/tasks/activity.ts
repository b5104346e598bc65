import { loadHandoffs } from "#handoff";
import type { Ledger } from "#ledger";
import { loadRunSummaries } from "#runs";
import { loadRevisionSummaries } from "./revisions.ts";
import { type Activity, type ActivityPart, NO_ACTIVITY } from "./view.ts";

/**
 * Loads the parts that are asked for. `ids` limits the relays and handoffs to those beans; revisions and runs come whole
 * from their caches. Only `relays` asks the remote, unless the context is offline, and the other parts see what it fetched.
 */
export async function loadActivity(
  ledger: Ledger,
  parts: readonly ActivityPart[],
  ids?: readonly string[],
): Promise<Activity> {
  const relays = parts.includes("relays")
    ? await (await import("./review/status.ts")).readReviewedStatuses(ledger, ids)
    : NO_ACTIVITY;
  const [handoffs, revisions, runs] = await Promise.all([
    parts.includes("handoffs") ? Promise.all((ids ?? [undefined]).map((id) => loadHandoffs(ledger, id))) : [],
    parts.includes("revisions") ? loadRevisionSummaries(ledger) : [],
    parts.includes("runs") ? loadRunSummaries(ledger) : [],
  ]);
  const activity = { ...relays, handoffs: handoffs.flat(), revisions, runs };
  if (!parts.includes("relays")) return activity;
  return (await import("./bean-run/join.ts")).joinRunsWithClaims(activity);
}
