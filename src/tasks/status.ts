// The part of the view that `status` shows.

import { candidateIds, findStore } from "#beans";
import { openLedger } from "#ledger";
import type { RelayStatusList } from "#relay/status";
import { needsSomeone, type RunSummary } from "#runs";
import { type BatonError, type Context, hasCode, isKind } from "#system";
import { loadActivity } from "./activity.ts";
import type { RevisionSummary } from "./revisions.ts";
import { type CancelledBean, loadCancelledInEpics } from "./standing/cancelled.ts";
import { loadUnfinished, type UnfinishedWork } from "./unfinished/work.ts";
import { joinTasks, NO_FILES } from "./view.ts";

export interface StatusReport extends RelayStatusList {
  /** The runs that wait for someone. */
  runs: RunSummary[];
  reviews: { bean: string; revision: RevisionSummary }[];
  unfinished: UnfinishedWork[];
  /** Those that keep an epic open. A bean that is named is among `relays` instead. */
  cancelled: CancelledBean[];
}

/** Everything that is open, or all of the one bean that `input` names. */
export async function loadStatus(context: Context, input: string | undefined): Promise<StatusReport> {
  const ledger = await openLedger(context);
  if (input === undefined) {
    const activity = await loadActivity(ledger, ["relays", "revisions", "runs"]);
    const open = activity.revisions.filter(
      ({ state, openRequests }) => state === "current" || (state === "landed" && openRequests.length > 0),
    );
    const reviews = open.flatMap((revision) => revision.beans.map((bean) => ({ bean, revision })));
    const runs = activity.runs.filter((run) => needsSomeone(run, context.now()));
    return {
      ...activity,
      reviews,
      runs,
      unfinished: await loadUnfinished(ledger),
      cancelled: await loadCancelledInEpics(context),
    };
  }
  let noRelay: BatonError | undefined;
  const activity = await loadActivity(ledger, ["relays", "revisions", "runs"], [input]).catch(
    async (error: unknown) => {
      if (!isKind(error, "unreachable") && !hasCode(error, "NOT_ASSIGNED")) throw error;
      // A bean that was never assigned may still have a revision, a run or a handoff.
      noRelay = error;
      return { ...(await loadActivity(ledger, ["revisions", "runs"])), stale: error.kind === "unreachable" };
    },
  );
  const ids = candidateIds(input, findStore(context)?.prefix ?? "");
  const tasks = joinTasks(NO_FILES, activity).tasks.filter(({ id, relay }) => relay !== undefined || ids.includes(id));
  const reviews = tasks.flatMap(({ id, revisions }) => revisions.map((revision) => ({ bean: id, revision })));
  const runs = tasks.flatMap((task) => task.runs).filter((run) => needsSomeone(run, context.now()));
  const named = [...ids, ...activity.relays.map(({ id }) => id)];
  const unfinished = (await loadUnfinished(ledger)).filter(({ bean }) => named.includes(bean));
  if (noRelay && reviews.length + runs.length + unfinished.length === 0) throw noRelay;
  return { ...activity, reviews, runs, unfinished, cancelled: [] };
}
