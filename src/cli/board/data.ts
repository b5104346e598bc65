// What the ledger and `work` know, in the shapes that the page draws.

import { locateGit, nameOfRepository } from "#git";
import { shortActor } from "#identity";
import { openLedger } from "#ledger";
import { attemptView, type RunSummary, runSummary } from "#runs";
import { batonCommand, type Context, formatTime, ignoreOwnError, renderCommand } from "#system";
import {
  currentActor,
  findNeeds,
  loadActivity,
  loadDetails,
  loadUnfinished,
  readWorkReports,
  runNeed,
  type TaskDetails,
} from "#tasks";
import { runStateText } from "../text/run-state.ts";
import { unfinishedCommand, unfinishedHeading } from "../text/unfinished.ts";
import { countTexts } from "../text/work/screen.ts";
import type { BoardRecords, LoopCard, RunCard } from "./model.ts";
import { needCards, undeliveredNeeds } from "./needs.ts";
import { relayCard } from "./relays.ts";
import { reviewCard } from "./reviews.ts";

/** It asks the remote as `status` does, unless the context is offline. Warnings go onto the page. */
export async function loadBoardRecords(context: Context): Promise<BoardRecords | undefined> {
  if (locateGit(context.directory) === undefined) return undefined;
  const warnings = new Set<string>();
  const progress = { ...context.progress, warn: (line: string) => void warnings.add(line) };
  const ledger = await openLedger({ ...context, progress });
  const activity = await loadActivity(ledger, ["relays", "revisions", "runs"]);
  const details = await loadDetails(ledger);
  const actor = await currentActor(ledger).catch(ignoreOwnError);
  const viewer = { actor, isNamedByFlag: context.settings.actorFlag !== undefined };
  const statuses = new Map(activity.relays.map((status) => [status.id, status]));
  const summaries = new Map(activity.runs.map((summary) => [summary.id, summary]));
  const needs = needCards(findNeeds(activity, context.now()), viewer);
  const quiet = new Set(needs.flatMap(({ kind, about }) => (kind === "quiet run" ? about.id : [])));
  return {
    repo: nameOfRepository(ledger.repository, ledger.remote),
    viewer: actor && shortActor(actor),
    at: formatTime(context.now()),
    remote: ledger.remote && { readAt: activity.fetchedAt },
    needs: [...undeliveredNeeds(details), ...needs],
    unfinished: (await loadUnfinished(ledger)).map((work) => ({
      bean: work.bean,
      heading: unfinishedHeading(work),
      text: work.text,
      command: renderCommand(batonCommand(...unfinishedCommand(work))),
      takesClaim: Boolean(work.offers_claim),
    })),
    relays: details.relays.map((relay) => relayCard(relay, statuses.get(relay.id))),
    reviews: details.reviews.map((review) => reviewCard(review, details)),
    runs: details.runs.map((each) => runCard(each, summaries.get(each.run.id), quiet.has(each.run.id))),
    warnings: [...warnings],
  };
}

export function loadLoops({ directory }: Context): LoopCard[] {
  const location = locateGit(directory);
  return (location ? readWorkReports(location) : []).map(({ startedAt, jobs, counts }) => {
    return { startedAt, jobs, totals: counts ? countTexts(counts) : [], pause: counts?.pause };
  });
}

/** The summary from the view also knows whether the run's claim has ended. */
function runCard(
  { run, document }: TaskDetails["runs"][number],
  fromView: RunSummary | undefined,
  isQuiet: boolean,
): RunCard {
  const summary: RunSummary = fromView ?? runSummary(run);
  const { title, state, bean, actor, heard_at, claim_ended } = summary;
  const attempts = run.attempts.map(attemptView).map(({ attempt, step, outcome, failing_count, approach }) => {
    const failing = outcome === "passed" || outcome === "failed" ? failing_count : null;
    return { number: attempt, step, approach, outcome: outcome ?? "no result", failing };
  });
  return {
    id: run.id,
    title,
    state,
    stateText: runStateText(summary),
    bean,
    actor: shortActor(actor),
    heardAt: heard_at,
    isUnderWay: state === "running" && !claim_ended && !isQuiet,
    waitsFor: state === "decided" && !claim_ended ? runNeed(summary).step.why : undefined,
    attempts,
    document,
  };
}
