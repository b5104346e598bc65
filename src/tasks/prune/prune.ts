import { deleteAutosaves } from "#handoff";
import { findLedger, worksOffline } from "#ledger";
import { abandonedScratch, BatonError, type Context, messageOf, removeFolder, systemCode } from "#system";
import { combineErrors } from "../combine-errors.ts";
import { findAutosaves } from "./autosaves.ts";
import { findBranches, removeBranch } from "./branches.ts";
import { findInputs, removeInput } from "./inputs.ts";
import type { PruneCandidate, PruneItem } from "./item.ts";
import { findSnapshots, removeSnapshots } from "./snapshots.ts";
import { surveyClone } from "./survey.ts";
import { loadWork } from "./work.ts";

export interface PruneReport {
  /** What could go, and is still there. */
  prunable: PruneItem[];
  removed: PruneItem[];
  /** What belongs to ended work, and has to stay. */
  kept: PruneItem[];
  /** Whether the remote was not heard from, so that only this machine was looked at. */
  local_only: boolean;
}

export interface PruneOptions {
  /** Without it, nothing is removed. */
  remove: boolean;
  /** How many milliseconds ago a snapshot's work must have ended. */
  olderThan: number;
}

/** One thing that cannot be removed does not hold up the rest. Outside a repository there are only temporary folders. */
export async function prune(
  context: Context,
  { remove, olderThan }: PruneOptions,
): Promise<{ report: PruneReport; failure: BatonError | undefined }> {
  const report: PruneReport = { prunable: [], removed: [], kept: [], local_only: false };
  const failures: BatonError[] = [];

  async function settle<T extends PruneCandidate>(candidates: readonly T[], removeAll: (items: T[]) => unknown) {
    const going = candidates.filter(({ isKept }) => !isKept);
    let outcome = report.prunable;
    try {
      if (remove && going.length > 0) {
        await removeAll(going);
        outcome = report.removed;
      }
    } catch (error) {
      failures.push(removalError(error));
    }
    for (const { kind, name, where, why, isKept } of candidates)
      (isKept ? report.kept : outcome).push({ kind, name, where, why });
  }

  for (const name of abandonedScratch(context)) {
    const item: PruneCandidate = {
      kind: "temporary",
      name,
      where: ["here"],
      why: "the command that made it was killed",
    };
    await settle([item], () => removeFolder(name));
  }
  const ledger = await findLedger(context);
  if (ledger !== undefined) {
    const survey = await surveyClone(ledger);
    report.local_only = worksOffline(ledger) || survey.stale !== undefined;
    if (survey.stale && remove) failures.push(survey.stale);
    else if (survey.stale) context.progress.warn(survey.stale.message);
    const work = await loadWork(survey);
    for (const input of await findInputs(survey)) await settle([input], () => removeInput(input));
    await settle(await findSnapshots(survey, work, olderThan), (items) => removeSnapshots(survey, items));
    await settle(await findAutosaves(survey, olderThan), (saves) => deleteAutosaves(ledger.repository, saves));
    for (const branch of await findBranches(survey, work)) await settle([branch], () => removeBranch(ledger, branch));
  }
  return { report, failure: combineErrors(failures, report) };
}

function removalError(error: unknown): BatonError {
  if (error instanceof BatonError) return error;
  if (systemCode(error) === undefined) throw error;
  return new BatonError("FILE_ERROR", messageOf(error), {
    hint: "check that path, its permissions and the free space, and run the command again",
  });
}
