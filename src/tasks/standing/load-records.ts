// Every relay's record. While nothing has changed, this starts no process and loads none of the ledger's code.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type GitLocation, locateGit } from "#git";
import { refsPrefix } from "#ledger";
import { BatonError, type Context, namesIn, offline, readConfig, readIfPresent, silent } from "#system";
import type { RelayRecords } from "./record.ts";
import { readRecordsCache, writeRecordsCache } from "./records-cache.ts";

const NO_RECORDS: RelayRecords = { fingerprint: "", relays: [], tips: [], active: [] };

/**
 * A ledger that cannot be read is a warning, since the files can still be shown. With `ids`, the result may leave out
 * the relays that have nothing to do with those beans.
 */
export async function loadRecords(context: Context, ids?: readonly string[]): Promise<RelayRecords> {
  const location = locateGit(context.directory);
  if (location === undefined) return NO_RECORDS;
  const cached = readRecordsCache(context, location);
  if (cached?.isCurrent) return (ids && cached.only(ids)) ?? cached.all();
  try {
    if (!(await mayKnowRelays(silent(context), location))) return NO_RECORDS;
    const { rebuildRecords } = await import("./rebuild.ts");
    const records = await rebuildRecords(silent(offline(context)), cached?.all());
    writeRecordsCache(context, location, records);
    return records;
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    context.progress.warn(`the ledger was not read: ${error.message}`);
    return { ...NO_RECORDS, isUnread: true };
  }
}

/** True only if the cache is current and has no relay for this bean. It never brings the cache up to date. */
export function isKnownUnassigned(context: Context, id: string): boolean {
  const location = locateGit(context.directory);
  const cached = location && readRecordsCache(context, location);
  return cached?.isCurrent === true && cached.only([id])?.relays.length === 0;
}

/** A new clone has no ledger, but the commits of a bean's own branch carry its events. */
async function mayKnowRelays(context: Context, { top, commonDirectory }: GitLocation): Promise<boolean> {
  const ref = `${refsPrefix(context, await readConfig(context, top))}ledger`;
  const beanFolders = namesIn(join(commonDirectory, "refs/remotes")).map((remote) => `refs/remotes/${remote}/bean`);
  const packed = readIfPresent(join(commonDirectory, "packed-refs"))?.toString() ?? "";
  return (
    [ref, "reftable", ...beanFolders].some((name) => existsSync(join(commonDirectory, name))) ||
    packed.includes(` ${ref}\n`) ||
    / refs\/remotes\/[^/]+\/bean\//.test(packed)
  );
}
