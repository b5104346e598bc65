import { statSync } from "node:fs";
import { unlessSystemError } from "#system";
import type { BeanDocument } from "../file/document.ts";
import type { BeanFields } from "../file/fields.ts";
import type { StoreFile } from "../folder.ts";
import { type Bean, displayPath, readBean, type Store } from "../store.ts";

/**
 * One file's entry in the listing cache. It is a tuple, because an object's keys would be stored and parsed for every
 * bean.
 */
export type CacheRow = [
  path: string,
  /** A hash of the file's inode, size and times. */
  stamp: number,
  /** Empty until a listing has needed it. */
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

const NONE: string[] = [];

export function toCacheRow(
  path: string,
  { stamp, etag, size }: { stamp: number; etag: string; size: number },
  fields: BeanFields,
): CacheRow {
  const { title, status, type, priority, created_at, updated_at, order, parent, tags, blocking, blocked_by } = fields;
  const row: CacheRow = [path, stamp, etag, size, title, status, type, priority, created_at, updated_at, order, parent];
  if (tags.length + blocking.length + blocked_by.length > 0) row[12] = [tags, blocking, blocked_by];
  return row;
}

/**
 * A bean backed by a cache row, which is its own `document`. Anything that the row lacks is read from the file on
 * demand.
 */
export class CachedBean implements Bean, BeanDocument {
  readonly id: string;
  readonly path: string;
  readonly etag: string | undefined;
  readonly fields: BeanFields;
  readonly document: BeanDocument = this;
  readonly conflictLine = undefined;

  constructor(
    private readonly store: Store,
    private readonly file: StoreFile,
    readonly row: CacheRow,
    private readonly bodies: Buffer | undefined,
    private readonly start: number,
  ) {
    this.id = file.id;
    this.path = file.path;
    this.etag = row[2] || undefined;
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
    return displayPath(this.store, this.path);
  }

  get modified(): Date | undefined {
    return unlessSystemError(() => statSync(`${this.store.root}/${this.path}`).mtime);
  }

  get body(): string {
    const end = this.start + this.row[3];
    return this.bodies?.toString("utf8", this.start, end) ?? readBean(this.store, this.file).document.body;
  }

  get bytes(): Uint8Array {
    return readBean(this.store, this.file).bytes;
  }

  get header(): Record<string, unknown> {
    return readBean(this.store, this.file).document.header;
  }
}
