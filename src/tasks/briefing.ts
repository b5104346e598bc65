// What `prime` tells an agent that starts in this working tree. It asks no remote.

import { readListing, type Store, type StoreContents } from "#beans";
import { locateGit } from "#git";
import type { Handoff } from "#handoff";
import { openLedger, wasMadeHere } from "#ledger";
import type { RelayState } from "#relay/rules";
import { heldRelays, openRelay, unreadNotes, withLanding, withoutOldProgress } from "#relay/store";
import { openRun, type RunSummary } from "#runs";
import { BatonError, type Context, keepOwnError, offline, silent } from "#system";
import { loadActivity } from "./activity.ts";
import { currentActor } from "./actor.ts";
import { resumedHere } from "./handoff/resumed.ts";
import { findSavedWork, type SavedWork } from "./hooks/save.ts";
import { findNeeds, type Need } from "./needs.ts";
import { buildQueue, type Queue } from "./queue.ts";
import type { RevisionSummary } from "./revisions.ts";
import { withStandings } from "./standing/standing.ts";
import { loadUnfinished, type UnfinishedWork } from "./unfinished/work.ts";
import { joinTasks } from "./view.ts";

export interface Briefing {
  /** Undefined outside a repository, or where the ledger could not be read. */
  actor?: string;
  ledgerError?: BatonError;
  heldClaims: { id: string; title: string; state: RelayState; unreadNotes: number; stoppedRun?: string | undefined }[];
  /** The running runs that this working tree started. */
  ownRuns: RunSummary[];
  queue: Queue;
  /** The handoffs that were resumed in this working tree. `unfinished` leaves them out. */
  resumed: Handoff[];
  unfinished: UnfinishedWork[];
  savedWork: SavedWork[];
  needs: Need[];
  /** Newest first. */
  underReview: RevisionSummary[];
}

export async function loadBriefing(context: Context, store: Store): Promise<Briefing> {
  const files = await withStandings({ ...store, context: silent(context) }, readListing(store));
  // A ledger that cannot be read must not cost the agent its guide.
  const loaded = locateGit(context.directory) && (await briefFromLedger(context, files).catch(keepOwnError));
  if (loaded !== undefined && !(loaded instanceof BatonError)) return loaded;
  const queue = buildQueue(joinTasks(files), undefined);
  return {
    ...(loaded && { ledgerError: loaded }),
    heldClaims: [],
    ownRuns: [],
    queue,
    resumed: [],
    unfinished: [],
    savedWork: [],
    needs: [],
    underReview: [],
  };
}

async function briefFromLedger(context: Context, files: StoreContents): Promise<Briefing> {
  const ledger = withoutOldProgress(await openLedger(silent(offline(context))));
  const actor = await currentActor(ledger);
  const view = joinTasks(files, await loadActivity(ledger, ["relays", "revisions", "runs"]));
  const heldClaims = [];
  for (const { id, state, claim, assignment } of await heldRelays(ledger)) {
    const synced = await withLanding(await openRelay(ledger, id, { allowStale: true }));
    if (synced.relay.state === "closed") continue;
    const notes = unreadNotes(synced, claim?.actor ?? actor);
    const stoppedRun = view.relays.find((relay) => relay.id === id)?.stopped_run;
    heldClaims.push({ id, state, stoppedRun, title: assignment.payload.title, unreadNotes: notes.length });
  }
  const ownRuns = [];
  for (const run of view.runs.filter(({ state }) => state === "running"))
    if (wasMadeHere(ledger.repository, (await openRun(ledger, run.id)).run.start.id)) ownRuns.push(run);
  const revisions = view.revisions.filter(({ state }) => state === "current");
  const told = new Set(heldClaims.map(({ stoppedRun }) => stoppedRun));
  const needs = findNeeds({ ...view, revisions }, context.now()).filter(({ about }) => !told.has(about.id));
  const unfinished = await loadUnfinished(ledger);
  const resumed = await resumedHere(ledger, unfinished);
  return {
    actor,
    heldClaims,
    ownRuns,
    queue: buildQueue(view, actor),
    resumed,
    unfinished: unfinished.filter(({ id }) => !resumed.some(({ message }) => message.id === id)),
    savedWork: heldClaims.length > 0 ? await findSavedWork(ledger) : [],
    needs,
    underReview: revisions.toReversed(),
  };
}
