// The ledger's traffic with the remote. Call these under the repository's lock.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { resolve } from "../../git/objects.ts";
import { startPushRetry } from "../../git/remote/push-retry.ts";
import { fetchTracked, pushCommits, tipRef, trackedBranch } from "../../git/remote/remote.ts";
import { withRepositoryLock } from "../../git/repository.ts";
import { git } from "../../git/run.ts";
import { readIfPresent, writeAtomically } from "../../system/disk/files.ts";
import { isKind } from "../../system/error.ts";
import { plural } from "../../system/text.ts";
import { formatTime, parseTime } from "../../system/time.ts";
import type { StoredEvent } from "../event.ts";
import { folderOf } from "../layout.ts";
import { type Ledger, ledgerTip, trackedLedger } from "../ledger.ts";
import { countLacking, mergeLedger } from "./merge.ts";

/** Fetches the remote's ledger into the local one, and `branches` with it. With no remote there is nothing to do. */
export async function fetchLedger(ledger: Ledger, branches: readonly string[] = []): Promise<void> {
  const { repository, remote, context } = ledger;
  if (remote === undefined) return;
  const tracked = trackedLedger(ledger, remote);
  const before = await remoteLedgerTip(ledger);
  const wanted = [tracked, ...[...new Set(branches)].map((branch) => trackedBranch(remote, branch))];
  const after = (await fetchTracked(repository, remote, wanted)).get(tracked.ref);
  const lost = await countLacking(repository, { from: before, in: after });
  if (lost > 0) {
    const fate = after === undefined ? "deleted" : "rewritten";
    context.progress.warn(
      `the remote's ledger was ${fate} and lost ${plural(lost, "event")}, which this clone's next push restores`,
    );
  }
  if (after !== undefined) await mergeLedger(ledger, after);
  writeAtomically(contactPath(ledger), formatTime(context.now()));
}

/** For a clone that never reaches the remote, the latest bundle stands for it. */
export async function recordBundleAsFetch(
  ledger: Ledger,
  { tip, at }: { tip: string | undefined; at: Date },
): Promise<void> {
  if (ledger.remote === undefined || at < (lastFetched(ledger) ?? at)) return;
  if (tip) await git(ledger.repository, ["update-ref", trackedLedger(ledger, ledger.remote).tracking, tip]);
  writeAtomically(contactPath(ledger), formatTime(at));
}

/** Where the ledger is a branch, a plain `git pull` brings it. */
export async function mergePulledLedger(ledger: Ledger): Promise<void> {
  const branch = /^refs\/heads\/(.+)/.exec(ledger.ref)?.[1];
  const pulled = branch && ledger.remote && (await resolve(ledger.repository, tipRef(ledger.remote, branch)));
  if (pulled) await mergeLedger(ledger, pulled);
}

/** Pushes the local ledger, taking in what others push meanwhile. */
export async function pushLedger(ledger: Ledger): Promise<void> {
  const { repository, remote, context } = ledger;
  if (remote === undefined) return;
  const race = startPushRetry(context, ledger.ref);
  for (;;) {
    const [commit, before] = await Promise.all([ledgerTip(ledger), remoteLedgerTip(ledger)]);
    if (commit === undefined || commit === before) return;
    const outcome = await pushCommits(repository, remote, [{ ...trackedLedger(ledger, remote), commit }]);
    if (outcome.exitCode === 0) return rmSync(refusalPath(ledger), { force: true });
    await race.pause();
    await fetchLedger(ledger);
    race.judge(outcome, { before: [before], after: [await remoteLedgerTip(ledger)] });
  }
}

/** The remote's ledger as it was last seen. */
export async function remoteLedgerTip(ledger: Ledger): Promise<string | undefined> {
  return ledger.remote && resolve(ledger.repository, trackedLedger(ledger, ledger.remote).tracking);
}

/** When the remote's ledger was last read from this repository. */
export function lastFetched(ledger: Ledger): Date | undefined {
  return parseTime(readIfPresent(contactPath(ledger))?.toString() ?? "");
}

/** Learning of a refusal takes seconds, so a command that can do without the ledger remembers it until a push succeeds. */
export function rememberRefusal(ledger: Ledger): void {
  writeAtomically(refusalPath(ledger), ledger.ref);
}

export function isLedgerRefused(ledger: Ledger): boolean {
  return readIfPresent(refusalPath(ledger))?.toString() === ledger.ref;
}

function refusalPath(ledger: Ledger): string {
  return join(ledger.repository.commonDirectory, "baton/ledger-refused");
}

function contactPath(ledger: Ledger): string {
  return join(ledger.repository.commonDirectory, "baton/last-contact");
}

/** Pulls where the remote answers, and otherwise says so. Unlike the rest, it takes the repository's lock itself. */
export function fetchIfReachable(ledger: Ledger, branches: readonly string[] = []): Promise<boolean> {
  return ifReachable(ledger, () => fetchLedger(ledger, branches), "this is what this clone knew");
}

/** Likewise for a push. */
export function pushIfReachable(ledger: Ledger): Promise<boolean> {
  return ifReachable(ledger, () => pushLedger(ledger), "the record is kept here until `baton sync`");
}

async function ifReachable(ledger: Ledger, exchange: () => Promise<void>, consequence: string): Promise<boolean> {
  if (ledger.remote === undefined || ledger.context.settings.offline) return false;
  try {
    await withRepositoryLock(ledger.repository, exchange);
    return true;
  } catch (error) {
    if (!isKind(error, "unreachable")) throw error;
    ledger.context.progress.warn(`${error.message}; ${consequence}`);
    return false;
  }
}

/** Whether the remote had the event when it was last seen. */
export async function isOnRemote(
  ledger: Ledger,
  { subject, id }: Pick<StoredEvent, "subject" | "id">,
): Promise<boolean> {
  const tip = await remoteLedgerTip(ledger);
  return (
    tip !== undefined && (await resolve(ledger.repository, `${tip}:${folderOf(subject)}/${id}.json`)) !== undefined
  );
}
