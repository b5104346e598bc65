// Every relay's record. While nothing has changed, this starts no process and loads none of the ledger's code.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type GitLocation, locateGit, statePath } from "#git";
import { refsPrefix } from "#ledger";
import { BatonError, type Context, cacheAt, namesIn, offline, readConfig, readIfPresent, silent } from "#system";
import { fingerprintOf } from "./fingerprint.ts";
import type { RecordsCache, RelayRecords } from "./record.ts";

const NO_RECORDS: RelayRecords = { fingerprint: "", relays: [], tips: [], active: [] };

/** A ledger that cannot be read is a warning, since the files can still be shown. */
export async function loadRecords(context: Context): Promise<RelayRecords> {
  const location = locateGit(context.directory);
  if (location === undefined) return NO_RECORDS;
  const cache = cacheAt<RecordsCache>(statePath(location, "cache", "relays"), context.settings.executable);
  const last = cache.read()?.data;
  if (last !== undefined && last.fingerprint === fingerprintOf(context, location, last.sources)) return last;
  try {
    if (!(await mayKnowRelays(silent(context), location))) return NO_RECORDS;
    const { rebuildRecords } = await import("./rebuild.ts");
    const records = await rebuildRecords(silent(offline(context)), last);
    cache.write(records);
    return records;
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    context.progress.warn(`the ledger was not read: ${error.message}`);
    return { ...NO_RECORDS, isUnread: true };
  }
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
