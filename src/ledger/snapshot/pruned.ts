// The ledger's record of pruned snapshots. It keeps other clones from sending their copies back, and deletes nothing:
// anyone can write it, so each clone's own `baton prune` judges whether that clone's copy may go.
import * as v from "valibot";
import { shortId } from "#git";
import { shortActor } from "#identity";
import { BatonError } from "#system";
import { appendOnce } from "../append.ts";
import { ObjectId } from "../event.ts";
import type { Ledger } from "../ledger.ts";
import { defineStream, eventOf, loadEvents } from "../stream.ts";
import { withLocalLock } from "../write.ts";

const PRUNE_STREAM = defineStream("pruned", [eventOf("prune.snapshots", { snapshots: v.array(ObjectId) })]);
const SUBJECT_NAME = "snapshots";

/** Who pruned each snapshot, and when. */
export async function prunedSnapshots(ledger: Ledger): Promise<Map<string, { actor: string; at: string }>> {
  const events = await loadEvents(ledger, PRUNE_STREAM, SUBJECT_NAME);
  return new Map(events.flatMap((event) => event.payload.snapshots.map((commit) => [commit, event] as const)));
}

export async function withoutPruned(ledger: Ledger, commits: readonly string[]): Promise<string[]> {
  const pruned = commits.length > 0 ? await prunedSnapshots(ledger) : undefined;
  return commits.filter((commit) => !pruned?.has(commit));
}

export function recordPruned(ledger: Ledger, actor: string, commits: readonly string[]): Promise<void> {
  return withLocalLock(ledger, async (lock) => {
    const payload = { snapshots: await withoutPruned(ledger, commits) };
    if (payload.snapshots.length === 0) return;
    const event = { type: "prune.snapshots", payload, verbatim: payload } as const;
    await appendOnce(lock, PRUNE_STREAM, { ...event, name: SUBJECT_NAME, actor });
  });
}

/** The error for a missing snapshot, if it was pruned. */
export async function prunedError(ledger: Ledger, commit: string): Promise<BatonError | undefined> {
  const pruned = (await prunedSnapshots(ledger)).get(commit);
  if (pruned === undefined) return undefined;
  const message = `the snapshot ${shortId(commit)} was pruned by ${shortActor(pruned.actor)} at ${pruned.at}, since its work had ended`;
  return new BatonError("SNAPSHOT_MISSING", message, {
    hint: `a clone that still has it can send it again with \`baton sync --allow-snapshot ${commit.slice(0, 12)}\``,
    facts: { snapshot: commit, pruned_by: pruned.actor, pruned_at: pruned.at },
  });
}
