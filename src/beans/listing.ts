// Reading a large store again without parsing it again. Every file is still looked at, so an edit by any means shows.

import { readFileSync, type Stats, statSync } from "node:fs";
import { relative } from "node:path";
import { cacheAt } from "../system/cache.ts";
import { unlessSystemError } from "../system/error.ts";
import { BEAN_BYTES, type BeanDocument, type BeanFields } from "./document.ts";
import { etagOf } from "./etag.ts";
import { listFiles, type StoreFile } from "./folder.ts";
import { readPlainBean } from "./plain.ts";
import { type Bean, besideStore, readBean, readBeans, type Store, type StoreContents, shownPath } from "./store.ts";

/** What is known of one file. It is a list, since names would be stored and parsed again for each bean. */
type Row = [
  path: string,
  /** Its inode, size and times in one number. */
  stamp: number,
  etag: string,
  bodySize: number,
  title: string,
  status: string,
  type: string,
  priority: string,
  created: string,
  updated: string,
  order: string,
  parent: string,
  /** Most beans have none of these. */
  lists?: [tags: string[], blocking: string[], blockedBy: string[]],
];

/** Parsing this many files takes less time than writing the cache again. */
const TOLERATED = { files: 100, share: 0.02 };
const NONE: string[] = [];

/** As `readAllBeans` but in no order, for a command that only reads. Without `bodies`, one is read when it is asked for. */
export function readListing(store: Store, { bodies = false } = {}): StoreContents {
  const name = `cache/${bodies ? "bodies" : "beans"}-#`;
  const cache = cacheAt<Row[]>(besideStore(store, name), store.context.settings.executable);
  const { data: rows = [], bytes: stored = Buffer.alloc(0) } = cache.read() ?? {};
  const starts = [0];
  const places = new Map<string, number>();
  for (let index = 0; index < rows.length; index++) starts.push((starts[index] ?? 0) + (rows[index]?.[3] ?? 0));
  let next = 0;
  /** A folder usually lists its files in the order in which it did before. */
  function placeOf(path: string): number {
    if (rows[next]?.[0] === path) return next++;
    if (places.size === 0) for (let index = 0; index < rows.length; index++) places.set(rows[index]?.[0] ?? "", index);
    const place = places.get(path);
    if (place !== undefined) next = place + 1;
    return place ?? -1;
  }
  // The kernel walks each part of a path, once for every file.
  const folder = relative("", store.root) || ".";
  const began = Date.now();
  const kept: Recalled[] = [];
  let fresh = 0;
  const contents = readBeans(store, listFiles(store.root), (file) => {
    const path = `${folder}/${file.path}`;
    const status = file.linked ? undefined : unlessSystemError(() => statSync(path));
    if (status === undefined) return readBean(store, file);
    const place = placeOf(file.path);
    const row = rows[place];
    if (row !== undefined && row[1] === stampOf(status)) {
      const bean = new Recalled(store, file, row, bodies ? stored : undefined, starts[place] ?? 0);
      kept.push(bean);
      return bean;
    }
    const bytes =
      status.isFile() && status.size <= BEAN_BYTES ? unlessSystemError(() => readFileSync(path)) : undefined;
    if (bytes === undefined) return readBean(store, file);
    let parsed = readPlainBean(bytes);
    if (parsed === undefined) {
      const bean = readBean(store, file);
      // Whether markers are a conflict can depend on git's index, so such a file is judged each time.
      if (bean.document.body.includes("<<<<<<<") || bean.document.conflictLine !== undefined) return bean;
      parsed = { fields: bean.document.fields, body: Buffer.from(bean.document.body) };
    }
    const made = rowOf(
      file.path,
      { stamp: stampOf(status), etag: etagOf(bytes), size: bodies ? parsed.body.length : 0 },
      parsed.fields,
    );
    const bean = new Recalled(store, file, made, bodies ? parsed.body : undefined, 0);
    if (!hasSettled(status, began)) return bean;
    kept.push(bean);
    fresh++;
    return bean;
  });
  const gone = rows.length - (kept.length - fresh);
  if (Math.max(fresh, gone) > Math.max(TOLERATED.files, TOLERATED.share * kept.length))
    cache.write(
      kept.map(({ row }) => row),
      bodies ? kept.flatMap((bean) => bean.storedBody() ?? []) : [],
    );
  return contents;
}

const STAMP = new Float64Array(4);

function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): number {
  STAMP[0] = ino;
  STAMP[1] = size;
  STAMP[2] = mtimeMs;
  STAMP[3] = ctimeMs;
  return Bun.hash.xxHash32(STAMP);
}

/** A file that has only just changed may change again within one tick of its file system's clock, and look the same. */
function hasSettled({ ctimeMs }: Stats, now: number): boolean {
  return now - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : 50);
}

function rowOf(
  path: string,
  { stamp, etag, size }: { stamp: number; etag: string; size: number },
  fields: BeanFields,
): Row {
  const { title, status, type, priority, created_at, updated_at, order, parent, tags, blocking, blocked_by } = fields;
  const row: Row = [path, stamp, etag, size, title, status, type, priority, created_at, updated_at, order, parent];
  if (tags.length + blocking.length + blocked_by.length > 0) row[12] = [tags, blocking, blocked_by];
  return row;
}

/** A bean and its document in one. What the row lacks is read from the file, if anything asks for it. */
class Recalled implements Bean, BeanDocument {
  readonly id: string;
  readonly path: string;
  readonly etag: string;
  readonly fields: BeanFields;
  readonly document: BeanDocument = this;
  readonly conflictLine = undefined;

  constructor(
    private readonly store: Store,
    private readonly file: StoreFile,
    readonly row: Row,
    private readonly bodies: Buffer | undefined,
    private readonly start: number,
  ) {
    this.id = file.id;
    this.path = file.path;
    this.etag = row[2];
    this.fields = {
      title: row[4],
      status: row[5],
      type: row[6],
      priority: row[7],
      tags: row[12]?.[0] ?? NONE,
      created_at: row[8],
      updated_at: row[9],
      order: row[10],
      parent: row[11],
      blocking: row[12]?.[1] ?? NONE,
      blocked_by: row[12]?.[2] ?? NONE,
    };
  }

  storedBody(): Buffer | undefined {
    return this.bodies?.subarray(this.start, this.start + this.row[3]);
  }

  get name(): string {
    return shownPath(this.store, this.path);
  }

  get modified(): Date | undefined {
    return unlessSystemError(() => statSync(`${this.store.root}/${this.path}`).mtime);
  }

  get body(): string {
    return (
      this.bodies?.toString("utf8", this.start, this.start + this.row[3]) ??
      readBean(this.store, this.file).document.body
    );
  }

  get bytes(): Uint8Array {
    return readBean(this.store, this.file).bytes;
  }

  get header(): Record<string, unknown> {
    return readBean(this.store, this.file).document.header;
  }
}
