// The cache of the relays' records. Each record is on a line of its own, so that one can be read without the others.

import { type GitLocation, statePath } from "#git";
import { type Cache, type Context, cacheAt } from "#system";
import { fingerprintOf } from "./fingerprint.ts";
import type { RecordsCache, RelayRecord, RelayRecords } from "./record.ts";

export interface CachedRecords {
  /** False if anything that the records come from has changed since. */
  isCurrent: boolean;
  all(): RecordsCache;
  /** Only the relays of these beans. Undefined if another relay names one of them, as its epic or its blocker. */
  only(ids: readonly string[]): RelayRecords | undefined;
}

function cacheOf({ settings }: Context, location: GitLocation): Cache<Omit<RecordsCache, "relays">> {
  return cacheAt(statePath(location, "cache", "relays"), settings.executable);
}

export function writeRecordsCache(context: Context, location: GitLocation, { relays, ...rest }: RecordsCache): void {
  const lines = relays.map((relay) => `\n${JSON.stringify(relay)}\n`);
  cacheOf(context, location).write(rest, [Buffer.from(`[${lines.join(",")}]`)]);
}

export function readRecordsCache(context: Context, location: GitLocation): CachedRecords | undefined {
  const cached = cacheOf(context, location).read();
  if (cached === undefined) return undefined;
  const { data, bytes } = cached;
  return {
    isCurrent: data.fingerprint === fingerprintOf(context, location, data.sources),
    all: () => ({ ...data, relays: JSON.parse(bytes.toString()) }),
    only(ids) {
      const relays: RelayRecord[] = [];
      for (const id of new Set(ids)) {
        for (const line of linesWith(bytes, JSON.stringify(id))) {
          const relay: RelayRecord = JSON.parse(line);
          if (relay.id !== id) return undefined;
          relays.push(relay);
        }
      }
      return { ...data, relays, isPartial: true };
    },
  };
}

function* linesWith(bytes: Buffer, text: string): Generator<string> {
  for (let at = bytes.indexOf(text); at !== -1; ) {
    const end = bytes.indexOf("\n", at);
    yield bytes.toString("utf8", bytes.lastIndexOf("\n", at), end);
    at = bytes.indexOf(text, end);
  }
}
