// Beans are read and edited as text with LF line ends. This file alone knows how that text lies on disk.
import { isUtf8 } from "node:buffer";
import { decodeText } from "../../system/text.ts";

const CARRIAGE_RETURN = 0x0d;

export function decodeWithLf(bytes: Uint8Array): string {
  return decodeText(bytes).replaceAll("\r\n", "\n");
}

/** `text` in the encoding of `original`. Each line that `original` has too keeps its bytes and its line end. */
export function encodeLike(original: Uint8Array, text: string): Uint8Array {
  const encoding = encodingOf(original);
  // Most files are exactly their text, and need no comparing of lines.
  if (encoding === UTF8 && !original.includes(CARRIAGE_RETURN) && isUtf8(original)) return Buffer.from(text);
  const stored = encoding.toUnits(Buffer.from(original.subarray(encoding.mark.length))).split("\n");
  const ends = stored.slice(0, -1).map((line) => (line.endsWith("\r") ? "\r\n" : "\n"));
  const lines = text.split("\n");
  const origins = traceLines(decodeWithLf(original).split("\n"), lines);
  const kept = new Set(origins);
  let end = ends[0] ?? "\n";
  let next = 0;
  const written = lines.map((line, index) => {
    const origin = origins[index];
    // A new line ends as the line that it replaces did, or else as the line above it does.
    const model = origin ?? (kept.has(next) ? undefined : next);
    if (model !== undefined) {
      end = ends[model] ?? end;
      next = model + 1;
    }
    const old = origin === undefined ? undefined : stored[origin];
    const content = old === undefined ? encoding.encode(line) : ends[next - 1] === "\r\n" ? old.slice(0, -1) : old;
    return index < lines.length - 1 ? content + end : content;
  });
  return Buffer.concat([Buffer.from(encoding.mark), encoding.fromUnits(written.join(""))]);
}

/** Units are a string with one character for each code unit of the file, so bytes that decode to nothing survive. */
interface Encoding {
  mark: readonly number[];
  toUnits(bytes: Buffer): string;
  fromUnits(units: string): Buffer;
  encode(text: string): string;
}

const UTF8: Encoding = {
  mark: [],
  toUnits: (bytes) => bytes.toString("latin1"),
  fromUnits: (units) => Buffer.from(units, "latin1"),
  encode: (text) => Buffer.from(text).toString("latin1"),
};

const MARKED: readonly Encoding[] = [
  { ...UTF8, mark: [0xef, 0xbb, 0xbf] },
  {
    mark: [0xff, 0xfe],
    toUnits: (bytes) => bytes.toString("utf16le"),
    fromUnits: (units) => Buffer.from(units, "utf16le"),
    encode: (text) => text.toWellFormed(),
  },
  {
    mark: [0xfe, 0xff],
    toUnits: (bytes) =>
      bytes
        .subarray(0, bytes.length & ~1)
        .swap16()
        .toString("utf16le"),
    fromUnits: (units) => Buffer.from(units, "utf16le").swap16(),
    encode: (text) => text.toWellFormed(),
  },
];

function encodingOf(bytes: Uint8Array): Encoding {
  return MARKED.find(({ mark }) => mark.every((byte, index) => bytes[index] === byte)) ?? UTF8;
}

/**
 * For each line of `after`, the line of `before` that it is, if any. This is Heckel's diff, which takes linear time:
 * lines that occur once on each side match, and each match spreads to equal neighbours.
 */
function traceLines(before: readonly string[], after: readonly string[]): (number | undefined)[] {
  const origins = new Array<number | undefined>(after.length).fill(undefined);
  const taken = new Set<number>();
  function match(index: number, origin: number | undefined): void {
    if (origin === undefined || origins[index] !== undefined || taken.has(origin)) return;
    if (before[origin] !== after[index]) return;
    origins[index] = origin;
    taken.add(origin);
  }
  const placesBefore = Map.groupBy(before.keys(), (index) => before[index]);
  for (const [line, [index, again]] of Map.groupBy(after.keys(), (index) => after[index])) {
    const places = placesBefore.get(line);
    if (index !== undefined && again === undefined && places?.length === 1) match(index, places[0]);
  }
  for (let index = 0; index < after.length; index++) {
    const above = index === 0 ? -1 : origins[index - 1];
    if (above !== undefined) match(index, above + 1);
  }
  for (let index = after.length - 1; index >= 0; index--) {
    const below = index === after.length - 1 ? before.length : origins[index + 1];
    if (below !== undefined) match(index, below - 1);
  }
  // What is left is repeated lines between changed ones, which pair off in order.
  const spare = Map.groupBy(
    [...before.keys()].filter((origin) => !taken.has(origin)).reverse(),
    (origin) => before[origin],
  );
  return origins.map((origin, index) => origin ?? spare.get(after[index])?.pop());
}
