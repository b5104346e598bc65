// Reading a large store again without parsing it again. Every file is still looked at, so an edit by any means shows.
import { type Stats, statSync } from "node:fs";
import { cacheAt } from "../system/cache.ts";
import { systemCode } from "../system/error.ts";
import type { BeanDocument, BeanFields } from "./document.ts";
import { etagOf } from "./etag.ts";
import type { StoreFile } from "./folder.ts";
import { type Bean, besideStore, readAllBeans, readBean, type Store, type StoreContents, shownPath } from "./store.ts";

/** A list and not an object, since it is stored and parsed once for each bean. */
type Row = [
  path: string,
  inode: number,
  size: number,
  modified: number,
  changed: number,
  etag: string,
  bodyStart: number,
  bodyEnd: number,
  fields: BeanFields,
];

/** Parsing this many files takes less time than writing the cache again. */
const TOLERATED = { files: 100, share: 0.02 };

/** As `readAllBeans`, for a command that only reads. Without `bodies`, a bean's body is read when it is asked for. */
export function readListing(store: Store, { bodies = false } = {}): StoreContents {
  const cache = cacheAt<Row[]>(
    besideStore(store, `cache/${bodies ? "bodies" : "beans"}-#`),
    store.context.settings.executable,
  );
  const { data = [], bytes: stored = Buffer.alloc(0) } = cache.read() ?? {};
  const began = Date.now();
  const kept: Recalled[] = [];
  let [next, fresh] = [0, 0];
  const contents = readAllBeans(store, (file) => {
    const status = file.linked ? undefined : statusOf(`${store.root}/${file.path}`);
    // Both the files and the rows are in the order of their paths.
    while (next < data.length && (data[next]?.[0] ?? "") < file.path) next++;
    let row = data[next];
    let source = stored;
    if (status === undefined || row?.[0] !== file.path || !isCurrent(row, status)) {
      const bean = readBean(store, file, status);
      // Whether markers are a conflict can depend on git's index, so such a file is judged each time.
      if (
        status === undefined ||
        !hasSettled(status, began) ||
        bean.document.body.includes("<<<<<<<") ||
        bean.document.conflictLine
      )
        return bean;
      if (bodies) source = Buffer.from(bean.document.body);
      row = [
        file.path,
        status.ino,
        status.size,
        status.mtimeMs,
        status.ctimeMs,
        etagOf(bean.bytes),
        0,
        source.length,
        bean.document.fields,
      ];
      fresh++;
    }
    const recalled = new Recalled(store, file, row, bodies ? source : undefined);
    kept.push(recalled);
    return recalled;
  });
  const gone = data.length - (kept.length - fresh);
  if (Math.max(fresh, gone) > Math.max(TOLERATED.files, TOLERATED.share * kept.length)) {
    let end = 0;
    const rows = kept.map(({ row: [path, inode, size, modified, changed, etag, from, to, fields] }): Row => {
      end += to - from;
      return [path, inode, size, modified, changed, etag, end - (to - from), end, fields];
    });
    cache.write(
      rows,
      kept.flatMap(({ row, source }) => source?.subarray(row[6], row[7]) ?? []),
    );
  }
  return contents;
}

/** Undefined where reading the file will have an error to report. */
function statusOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch (error) {
    if (systemCode(error) === undefined) throw error;
    return undefined;
  }
}

function isCurrent(row: Row, { ino, size, mtimeMs, ctimeMs }: Stats): boolean {
  return row[1] === ino && row[2] === size && row[3] === mtimeMs && row[4] === ctimeMs;
}

/** A file that has only just changed may change again within one tick of its file system's clock, and look the same. */
function hasSettled({ ctimeMs }: Stats, now: number): boolean {
  return now - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : 50);
}

/** A bean and its document in one. What the row lacks is read from the file, if anything asks for it. */
class Recalled implements Bean, BeanDocument {
  readonly id: string;
  readonly path: string;
  readonly etag: string;
  readonly fields: BeanFields;
  readonly conflictLine = undefined;

  constructor(
    private readonly store: Store,
    private readonly file: StoreFile,
    readonly row: Row,
    readonly source: Buffer | undefined,
  ) {
    this.id = file.id;
    this.path = file.path;
    this.etag = row[5];
    this.fields = row[8];
  }

  get document(): BeanDocument {
    return this;
  }

  get name(): string {
    return shownPath(this.store, this.path);
  }

  get modified(): Date {
    return new Date(this.row[3]);
  }

  get body(): string {
    return this.source?.toString("utf8", this.row[6], this.row[7]) ?? readBean(this.store, this.file).document.body;
  }

  get bytes(): Uint8Array {
    return readBean(this.store, this.file).bytes;
  }

  get header(): Record<string, unknown> {
    return readBean(this.store, this.file).document.header;
  }
}
