// Lists a store through a cache of parsed beans. Every file is still checked with `stat`, so any edit is seen.

import { readFileSync, type Stats, statSync } from "node:fs";
import { relative } from "node:path";
import { cacheAt, unlessSystemError } from "#system";
import { MAX_BEAN_BYTES } from "../file/document.ts";
import { computeEtag } from "../file/etag.ts";
import { readPlainBean } from "../file/plain.ts";
import { listFiles } from "../folder.ts";
import { readBean, readBeans, type Store, type StoreContents, storeStatePath } from "../store.ts";
import { CachedBean, type CacheRow, toCacheRow } from "./cached-bean.ts";

/** The cache is rewritten only when more files than this have changed. Parsing fewer is quicker than writing it. */
const REWRITE_THRESHOLD = { files: 100, share: 0.02 };

/** What to have ready for every bean. Anything else is read from a bean's file on demand. */
export interface StoreListingOptions {
  bodies?: boolean;
  etags?: boolean;
}

/** Like `readAllBeans`, but cached and unordered, for commands that only read. */
export function readListing(store: Store, { bodies = false, etags = false }: StoreListingOptions = {}): StoreContents {
  const cache = cacheAt<CacheRow[]>(
    storeStatePath(store, bodies ? "bodies" : "beans"),
    store.context.settings.executable,
  );
  const { data: rows = [], bytes: stored = Buffer.alloc(0) } = cache.read() ?? {};
  const starts = bodyStarts(rows);
  const findRow = rowFinder(rows);
  // A relative path is shorter, and the kernel resolves every part of it for each `stat`.
  const folder = relative("", store.root) || ".";
  const startedAt = Date.now();
  const cacheable: CachedBean[] = [];
  let added = 0;
  const contents = readBeans(store, listFiles(store.root), (file) => {
    const path = `${folder}/${file.path}`;
    const status = file.isSymlink ? undefined : unlessSystemError(() => statSync(path));
    if (status === undefined) return readBean(store, file);
    const rowIndex = findRow(file.path);
    const row = rows[rowIndex];
    if (row !== undefined && row[1] === hashStats(status) && (!etags || row[2] !== "")) {
      const bean = new CachedBean(store, file, row, bodies ? stored : undefined, starts[rowIndex] ?? 0);
      cacheable.push(bean);
      return bean;
    }
    const bytes =
      status.isFile() && status.size <= MAX_BEAN_BYTES ? unlessSystemError(() => readFileSync(path)) : undefined;
    if (bytes === undefined) return readBean(store, file);
    let parsed = readPlainBean(bytes);
    if (parsed === undefined) {
      const bean = readBean(store, file);
      // Whether conflict markers count can depend on git's index, so such a file is never cached.
      if (bean.document.body.includes("<<<<<<<") || bean.document.conflictLine !== undefined) return bean;
      parsed = { fields: bean.document.fields, body: Buffer.from(bean.document.body) };
    }
    const etag = etags ? computeEtag(bytes) : "";
    const fileInfo = { stamp: hashStats(status), etag, size: bodies ? parsed.body.length : 0 };
    const newRow = toCacheRow(file.path, fileInfo, parsed.fields);
    const bean = new CachedBean(store, file, newRow, bodies ? parsed.body : undefined, 0);
    if (!isSafeToCache(status, startedAt)) return bean;
    cacheable.push(bean);
    added++;
    return bean;
  });
  const stale = rows.length - (cacheable.length - added);
  if (Math.max(added, stale) > Math.max(REWRITE_THRESHOLD.files, REWRITE_THRESHOLD.share * cacheable.length))
    cache.write(
      cacheable.map(({ row }) => row),
      bodies ? cacheable.flatMap((bean) => bean.storedBody() ?? []) : [],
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

/**
 * A file that has just changed may change again within one tick of the file system's clock, and keep the same times.
 */
function isSafeToCache({ ctimeMs }: Stats, now: number): boolean {
  return now - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : 50);
}

/** Where each row's body begins among the stored bytes. */
function bodyStarts(rows: readonly CacheRow[]): number[] {
  const starts = [0];
  for (let index = 0; index < rows.length; index++) starts.push((starts[index] ?? 0) + (rows[index]?.[3] ?? 0));
  return starts;
}

/**
 * Returns a lookup from a path to its row's index, or -1. It tries the next row first, since a folder's order rarely
 * changes.
 */
function rowFinder(rows: readonly CacheRow[]): (path: string) => number {
  const indexes = new Map<string, number>();
  let next = 0;
  return (path) => {
    if (rows[next]?.[0] === path) return next++;
    if (indexes.size === 0)
      for (let index = 0; index < rows.length; index++) indexes.set(rows[index]?.[0] ?? "", index);
    const rowIndex = indexes.get(path);
    if (rowIndex !== undefined) next = rowIndex + 1;
    return rowIndex ?? -1;
  };
}
