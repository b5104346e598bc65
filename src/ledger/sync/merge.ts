import { changesBetween, type GitPlace, listFiles, mergeBase, readBlob, writeCommit } from "#git";
import { sha256 } from "#system";
import type { StoredEvent } from "../event.ts";
import { readFiles } from "../files.ts";
import { describeFile, type LedgerFile } from "../layout.ts";
import { ledgerTip, usesBranches } from "../ledger.ts";
import { purgedPaths } from "../purge/load.ts";
import { forgetPurgedText, writeCleanCommit } from "../purge/rewrite.ts";
import { type LocalLock, moveLedger } from "../write.ts";

/**
 * Makes the local ledger the union of itself and the ledger commit `theirs`, and a descendant of both. Any file that
 * their history deleted or corrupted is restored from ours. Purged events are left out, with the history that has them,
 * unless `keepPurged` is set.
 */
export async function mergeLedger(lock: LocalLock, theirs: string, { keepPurged = false } = {}): Promise<void> {
  const { ledger } = lock;
  const { repository } = ledger;
  const ours = await ledgerTip(ledger);
  if (ours === theirs) return;
  const [inOurs = [], inTheirs = []] = keepPurged ? [] : await purgedPaths(ledger, [ours, theirs]);
  if (inOurs.length + inTheirs.length > 0) {
    const removed = [...inOurs, ...inTheirs];
    const missing = ours ? await intactFilesMissing(repository, ours, theirs) : [];
    const added = missing.filter(({ path }) => !removed.includes(path));
    const parents = [inTheirs.length === 0 ? theirs : [], ours && inOurs.length === 0 ? ours : []].flat();
    const isTheirs = parents[0] === theirs && added.length === 0;
    const to = isTheirs ? theirs : await writeCleanCommit(ledger, { from: theirs, added, removed, parents });
    await moveLedger(lock, { from: ours, to });
    return forgetPurgedText(ledger);
  }
  if (ours === undefined) return moveLedger(lock, { from: ours, to: theirs });
  const base = await mergeBase(repository, ours, theirs);
  if (base === theirs) return;
  const missing = await intactFilesMissing(repository, ours, theirs);
  const to =
    base === ours && missing.length === 0
      ? theirs
      : await writeCommit(repository, {
          parents: [theirs, ours],
          files: missing,
          message: "Merge ledgers",
          onBranch: usesBranches(ledger),
        });
  await moveLedger(lock, { from: ours, to });
}

/** The events that are in the ledger commit `from` but not in the commit `in`. Undefined stands for an empty ledger. */
export async function eventsLacking(
  place: GitPlace,
  sides: Record<"from" | "in", string | undefined>,
): Promise<LedgerFile[]> {
  if (sides.from === undefined || sides.from === sides.in) return [];
  const files =
    sides.in === undefined ? await listFiles(place, sides.from) : await intactFilesMissing(place, sides.from, sides.in);
  return files.flatMap(({ path }) => describeFile(path) ?? []).filter(({ isSignature }) => !isSignature);
}

/** As `eventsLacking`, but the events themselves. */
export async function readEventsLacking(
  place: GitPlace,
  sides: { from: string; in: string | undefined },
): Promise<StoredEvent[]> {
  const files =
    sides.in === undefined ? await listFiles(place, sides.from) : await intactFilesMissing(place, sides.from, sides.in);
  return (await readFiles(place, files)).events;
}

export async function countLacking(place: GitPlace, sides: Record<"from" | "in", string | undefined>): Promise<number> {
  return (await eventsLacking(place, sides)).length;
}

/** The last comparison. A fetch makes the same one twice: to count lost events, and to restore them. */
let lastComparison: { key: string; files: { path: string; id: string }[] } | undefined;

/** The intact files of the ledger commit `from` that the commit `other` lacks, or has corrupted. */
async function intactFilesMissing(
  place: GitPlace,
  from: string,
  other: string,
): Promise<{ path: string; id: string }[]> {
  const key = `${from} ${other}`;
  if (lastComparison?.key === key) return lastComparison.files;
  const files = [];
  for (const { path, before, after } of await changesBetween(place, other, from)) {
    const file = describeFile(path);
    if (after === undefined || file === undefined) continue;
    // Files are named by their hash, so where two versions of a path differ, at most one is intact.
    if (before === undefined || sha256((await readBlob(place, after)) ?? "") === file.hash)
      files.push({ path, id: after });
  }
  lastComparison = { key, files };
  return files;
}
