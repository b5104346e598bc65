// A record of any number of refs in 4 KB, from which the few that have changed since can be worked out.
//
// It is an invertible Bloom lookup table. An entry is a hash of a ref's name and its tip, and is XORed into four cells.
// XORing two tables cancels the entries that they share. A cell that is left with one entry gives it away, and taking
// that entry out of its other cells frees more. This is a stored format, which is why no library defines it.

import { hash } from "node:crypto";

const TABLE_BYTES = 4200;
const NAME_BYTES = 6;
const CHECKSUM_BYTES = 4;
const CELLS_PER_ENTRY = 4;

type Refs = Readonly<Record<string, string>>;

interface Table {
  bytes: Buffer;
  /** The size of a cell, and of an entry: name, tip and checksum. */
  width: number;
  /** The refs, by the hashes of their names. */
  names: Map<string, string>;
}

/** The audits of many relays compare their sketches with the same listing. */
const tables = new WeakMap<Refs, Table>();

export function sketchRefs(refs: Refs): string {
  return tableOf(refs).bytes.toString("base64");
}

/**
 * The refs as they were when `sketch` was made. Those that were deleted since can only be counted, since their names
 * are lost. Undefined if too many have changed: it takes about 80 differences, of which a moved ref makes two.
 */
export function restoreRefs(sketch: string, now: Refs): { refs: Record<string, string>; deleted: number } | undefined {
  const { bytes, width, names } = tableOf(now);
  const table = Buffer.from(sketch, "base64");
  if (table.length !== bytes.length) return undefined;
  xorInto(table, 0, bytes);
  const refs = { ...now };
  let deleted = 0;
  // A real table gives at most one entry for each cell. A damaged one could go round for ever.
  for (let left = table.length / width; left > 0; left--) {
    const entry = findLoneEntry(table, width);
    if (entry === undefined) break;
    toggle(table, entry);
    const ref = names.get(entry.toString("hex", 0, NAME_BYTES));
    const tip = entry.toString("hex", NAME_BYTES, width - CHECKSUM_BYTES);
    if (ref === undefined) deleted++;
    else if (tip !== now[ref]) refs[ref] = tip;
    else if (refs[ref] === tip) delete refs[ref];
  }
  return table.some(Boolean) ? undefined : { refs, deleted };
}

function tableOf(refs: Refs): Table {
  const known = tables.get(refs);
  if (known) return known;
  const width = NAME_BYTES + (Object.values(refs)[0]?.length ?? 0) / 2 + CHECKSUM_BYTES;
  const row = width * CELLS_PER_ENTRY;
  const table = { bytes: Buffer.alloc(Math.floor(TABLE_BYTES / row) * row), width, names: new Map<string, string>() };
  for (const [ref, tip] of Object.entries(refs)) {
    const name = hash("sha256", ref, "hex").slice(0, NAME_BYTES * 2);
    table.names.set(name, ref);
    const entry = Buffer.from(name + tip + "00".repeat(CHECKSUM_BYTES), "hex");
    digestOf(entry).copy(entry, width - CHECKSUM_BYTES);
    toggle(table.bytes, entry);
  }
  tables.set(refs, table);
  return table;
}

/** Its first bytes are the entry's checksum, and the next ones choose its cells. */
function digestOf(entry: Buffer): Buffer {
  return hash("sha256", entry.subarray(0, -CHECKSUM_BYTES), "buffer");
}

/** Adds an entry, or takes it out. It has one cell in each quarter of the table. */
function toggle(table: Buffer, entry: Buffer): void {
  const digest = digestOf(entry);
  const cells = table.length / entry.length / CELLS_PER_ENTRY;
  for (let quarter = 0; quarter < CELLS_PER_ENTRY; quarter++) {
    const cell = quarter * cells + (digest.readUInt32BE(CHECKSUM_BYTES + 4 * quarter) % cells);
    xorInto(table, cell * entry.length, entry);
  }
}

function findLoneEntry(table: Buffer, width: number): Buffer | undefined {
  for (let at = 0; at < table.length; at += width) {
    const cell = table.subarray(at, at + width);
    if (cell.some(Boolean) && digestOf(cell).subarray(0, CHECKSUM_BYTES).equals(cell.subarray(-CHECKSUM_BYTES)))
      return Buffer.from(cell);
  }
  return undefined;
}

function xorInto(target: Buffer, start: number, source: Buffer): void {
  for (let at = 0; at < source.length; at++) target[start + at] = (target[start + at] ?? 0) ^ (source[at] ?? 0);
}
