// Reading a large store again without parsing it again. Every file is still looked at, so an edit by any means shows.

import { readFileSync, type Stats, statSync } from "node:fs";
import { relative } from "node:path";
import { cacheAt } from "../../system/disk/cache.ts";
import { unlessSystemError } from "../../system/error.ts";
import { MAX_BEAN_BYTES } from "../file/document.ts";
import { computeEtag } from "../file/etag.ts";
import { readPlainBean } from "../file/plain.ts";
import { listFiles } from "../folder.ts";
import { readBean, readBeans, type Store, type StoreContents, storeStatePath } from "../store.ts";
import { CachedBean, type CacheRow, toCacheRow } from "./cached-bean.ts";

/** Parsing this many files takes less time than writing the cache again. */
const REWRITE_THRESHOLD = { files: 100, share: 0.02 };

/** As `readAllBeans` but in no order, for a command that only reads. Without `bodies`, one is read when it is asked for. */
export function readListing(store: Store, { bodies = false } = {}): StoreContents {
  const name = `cache/${bodies ? "bodies" : "beans"}-#`;
  const cache = cacheAt<CacheRow[]>(storeStatePath(store, name), store.context.settings.executable);
  const { data: rows = [], bytes: stored = Buffer.alloc(0) } = cache.read() ?? {};
  const starts = bodyStarts(rows);
  const placeOf = rowFinder(rows);
  // The kernel walks each part of a path, once for every file.
  const folder = relative("", store.root) || ".";
  const began = Date.now();
  const kept: CachedBean[] = [];
  let fresh = 0;
  const contents = readBeans(store, listFiles(store.root), (file) => {
    const path = `${folder}/${file.path}`;
    const status = file.isSymlink ? undefined : unlessSystemError(() => statSync(path));
    if (status === undefined) return readBean(store, file);
    const place = placeOf(file.path);
    const row = rows[place];
    if (row !== undefined && row[1] === hashStats(status)) {
      const bean = new CachedBean(store, file, row, bodies ? stored : undefined, starts[place] ?? 0);
      kept.push(bean);
      return bean;
    }
    const bytes =
      status.isFile() && status.size <= MAX_BEAN_BYTES ? unlessSystemError(() => readFileSync(path)) : undefined;
    if (bytes === undefined) return readBean(store, file);
    let parsed = readPlainBean(bytes);
    if (parsed === undefined) {
      const bean = readBean(store, file);
      // Whether markers are a conflict can depend on git's index, so such a file is judged each time.
      if (bean.document.body.includes("<<<<<<<") || bean.document.conflictLine !== undefined) return bean;
      parsed = { fields: bean.document.fields, body: Buffer.from(bean.document.body) };
    }
    const facts = { stamp: hashStats(status), etag: computeEtag(bytes), size: bodies ? parsed.body.length : 0 };
    const made = toCacheRow(file.path, facts, parsed.fields);
    const bean = new CachedBean(store, file, made, bodies ? parsed.body : undefined, 0);
    if (!isSafeToCache(status, began)) return bean;
    kept.push(bean);
    fresh++;
    return bean;
  });
  const gone = rows.length - (kept.length - fresh);
  if (Math.max(fresh, gone) > Math.max(REWRITE_THRESHOLD.files, REWRITE_THRESHOLD.share * kept.length))
    cache.write(
      kept.map(({ row }) => row),
      bodies ? kept.flatMap((bean) => bean.storedBody() ?? []) : [],
    );
  return contents;
}

const STATS_BUFFER = new Float64Array(4);

function hashStats({ ino, size, mtimeMs, ctimeMs }: Stats): number {
  STATS_BUFFER[0] = ino;
  STATS_BUFFER[1] = size;
  STATS_BUFFER[2] = mtimeMs;
  STATS_BUFFER[3] = ctimeMs;
  return Bun.hash.xxHash32(STATS_BUFFER);
}

/** A file that has only just changed may change again within one tick of its file system's clock, and look the same. */
function isSafeToCache({ ctimeMs }: Stats, now: number): boolean {
  return now - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : 50);
}

/** Where each row's body begins among the stored bytes. */
function bodyStarts(rows: readonly CacheRow[]): number[] {
  const starts = [0];
  for (let index = 0; index < rows.length; index++) starts.push((starts[index] ?? 0) + (rows[index]?.[3] ?? 0));
  return starts;
}

/** Finds a path's row, or gives -1. A folder usually lists its files in the order in which it did before. */
function rowFinder(rows: readonly CacheRow[]): (path: string) => number {
  const places = new Map<string, number>();
  let next = 0;
  return (path) => {
    if (rows[next]?.[0] === path) return next++;
    if (places.size === 0) for (let index = 0; index < rows.length; index++) places.set(rows[index]?.[0] ?? "", index);
    const place = places.get(path);
    if (place !== undefined) next = place + 1;
    return place ?? -1;
  };
}
