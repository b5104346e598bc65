// What each `work` of this clone is doing now, kept in a file for the board. Nothing is decided from it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { type GitLocation, statePath } from "#git";
import type { Ledger } from "#ledger";
import {
  formatTime,
  isLockHeld,
  namesIn,
  randomToken,
  readDisposableJson,
  redact,
  removePath,
  truncate,
  unlessOwnError,
  unlessSystemError,
  withLock,
  writeJsonFile,
} from "#system";
import type { WorkCounts, WorkScreen } from "./options.ts";

const INTERVAL = 1000;
const MAX_ACTIVITY = 300;

const ReportSchema = v.object({
  startedAt: v.string(),
  jobs: v.array(
    v.object({ id: v.string(), title: v.string(), phase: v.string(), since: v.string(), activity: v.string() }),
  ),
  counts: v.optional(
    v.object({
      landed: v.number(),
      ready: v.number(),
      queued: v.number(),
      blocked: v.number(),
      elsewhere: v.number(),
      needs: v.array(v.string()),
      pause: v.optional(v.string()),
    }),
  ),
});

export type WorkReport = v.InferOutput<typeof ReportSchema>;

/** Runs `work` with a screen that is also reported. A report counts only while its lock is held, so a kill ends it too. */
export async function withWorkReport<T>(
  { repository, context }: Ledger,
  screen: WorkScreen,
  work: (screen: WorkScreen) => Promise<T>,
): Promise<T> {
  for (const stem of reportStems(repository)) if (!isAlive(stem)) removeReport(stem);
  const stem = statePath(repository, "working", randomToken(8));
  const [start, startTick] = [context.now(), performance.now()];
  let counts: WorkCounts | undefined;
  let written = "";
  function write(): void {
    const jobs = [...screen.rows].map(({ since, activity, ...row }) => ({
      ...row,
      since: formatTime(new Date(start.getTime() + since - startTick)),
      activity: truncate(redact(activity).text, MAX_ACTIVITY),
    }));
    const report: WorkReport = { startedAt: formatTime(start), jobs, counts };
    if (JSON.stringify(report) === written) return;
    written = JSON.stringify(report);
    ifPossible(() => writeJsonFile(`${stem}.json`, report));
  }
  function count(latest: WorkCounts): void {
    counts = latest;
    screen.count(latest);
  }
  try {
    return await withLock(`${stem}.lock`, () => {
      const timer = setInterval(write, INTERVAL);
      return work({ ...screen, count }).finally(() => clearInterval(timer));
    });
  } finally {
    removeReport(stem);
  }
}

/** The oldest loop first. */
export function readWorkReports(location: GitLocation): WorkReport[] {
  return reportStems(location)
    .flatMap((stem) => (isAlive(stem) && readDisposableJson(`${stem}.json`, ReportSchema)) || [])
    .sort((a, b) => a.startedAt.localeCompare(b.startedAt));
}

function reportStems(location: GitLocation): string[] {
  const folder = statePath(location, "working");
  return namesIn(folder).flatMap((name) => (name.endsWith(".json") ? join(folder, name.replace(/\.json$/, "")) : []));
}

/** Asking about a lock that is gone would make its file again. */
function isAlive(stem: string): boolean {
  return existsSync(`${stem}.lock`) && ifPossible(() => isLockHeld(`${stem}.lock`)) === true;
}

function removeReport(stem: string): void {
  for (const ending of ["json", "lock"]) ifPossible(() => removePath(`${stem}.${ending}`, { force: true }));
}

/** The work matters more than its report, so a full disk or a busy file is passed over here. */
function ifPossible<T>(act: () => T): T | undefined {
  return unlessSystemError(() => unlessOwnError(act));
}
