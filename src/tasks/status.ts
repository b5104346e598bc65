// The part of the view that `status` shows.

import { candidateIds, findStore } from "#beans";
import { type Ledger, openLedger } from "#ledger";
import type { RelayStatusList } from "#relay/status";
import { currentActor } from "#relay/store";
import { needsSomeone, type RunSummary } from "#runs";
import { type BatonError, type Context, hasCode, isKind } from "#system";
import { loadActivity } from "./activity.ts";
import type { RevisionSummary } from "./revisions.ts";
import { type CancelledBean, loadCancelledInEpics } from "./standing/cancelled.ts";
import { type LandedBean, loadLanded } from "./standing/landed.ts";
import { type EpicTree, loadEpicTree } from "./standing/tree.ts";
import { loadUnfinished, type UnfinishedWork } from "./unfinished/work.ts";
import { joinTasks, NO_FILES } from "./view.ts";

interface OpenWork extends RelayStatusList {
  /** The runs that wait for someone. */
  runs: RunSummary[];
  reviews: { bean: string; revision: RevisionSummary }[];
  unfinished: UnfinishedWork[];
  /** Those that keep an epic open. A bean that is named is among `relays` instead. */
  cancelled: CancelledBean[];
}

export interface StatusReport extends OpenWork {
  /** The actor who asks. */
  viewer: string;
  now: Date;
  since: Date;
  landed: LandedBean[];
  /** Set if the bean that was named has children. */
  epic: EpicTree | undefined;
}

/** Everything that is open or has landed `since`, or only what concerns the bean or epic that `input` names. */
export async function loadStatus(
  context: Context,
  { input, since }: { input: string | undefined; since: Date },
): Promise<StatusReport> {
  const ledger = await openLedger(context);
  const facts = { viewer: await currentActor(ledger), now: context.now(), since, epic: undefined };
  if (input === undefined)
    return { ...(await loadOpenWork(ledger)), ...facts, landed: await loadLanded(context, since) };
  const known = await loadEpicTree(context, input);
  if (known === undefined || known.hasRelay) {
    try {
      const work = await loadWorkOn(ledger, input);
      return { ...work, ...facts, landed: [], epic: await loadEpicTree(context, input) };
    } catch (error) {
      // The ledger that was just fetched may be the first to tell this clone of the epic.
      if (!hasCode(error, "NOT_ASSIGNED") || (await loadEpicTree(context, input)) === undefined) throw error;
    }
  }
  const work = await loadOpenWork(ledger);
  const epic = (await loadEpicTree(context, input)) ?? known;
  const ids = new Set(epic?.beans.map(({ id }) => id));
  return {
    ...work,
    ...facts,
    epic,
    relays: work.relays.filter(({ id }) => ids.has(id)),
    runs: work.runs.filter(({ bean }) => bean !== null && ids.has(bean)),
    reviews: work.reviews.filter(({ bean }) => ids.has(bean)),
    unfinished: work.unfinished.filter(({ bean }) => ids.has(bean)),
    cancelled: work.cancelled.filter(({ id }) => ids.has(id)),
    landed: (await loadLanded(context, since)).filter(({ id }) => ids.has(id)),
  };
}

async function loadOpenWork(ledger: Ledger): Promise<OpenWork> {
  const { context } = ledger;
  const activity = await loadActivity(ledger, ["relays", "revisions", "runs"]);
  const open = activity.revisions.filter(
    ({ state, openRequests }) => state === "current" || (state === "landed" && openRequests.length > 0),
  );
  return {
    ...activity,
    reviews: open.flatMap((revision) => revision.beans.map((bean) => ({ bean, revision }))),
    runs: activity.runs.filter((run) => needsSomeone(run, context.now())),
    unfinished: await loadUnfinished(ledger),
    cancelled: await loadCancelledInEpics(context),
  };
}

/** One bean's part, whether it is open or not. */
async function loadWorkOn(ledger: Ledger, input: string): Promise<OpenWork> {
  const { context } = ledger;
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
