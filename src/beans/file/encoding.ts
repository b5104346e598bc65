// Beans are read and edited as text with LF line ends. This converts between that text and the bytes on disk.
import { isUtf8 } from "node:buffer";
import { decodeText, loadEncodings } from "#system";

const CARRIAGE_RETURN = 0x0d;
/** The diff's time grows with the square of the number of changed lines, so it gives up beyond this many. */
const MAX_DIFF_LINES = 1000;

export function decodeWithLf(bytes: Uint8Array): string {
  return decodeText(bytes).replaceAll("\r\n", "\n");
}

/** `text` in the encoding of `original`. Each line that `original` has too keeps its bytes and its line end. */
export function encodeLike(original: Uint8Array, text: string): Uint8Array {
  // UTF-8 with LF line ends and no byte-order mark, as nearly every file is, needs no comparing of lines.
  if (isUtf8(original) && !original.includes(CARRIAGE_RETURN) && original[0] !== 0xef) return Buffer.from(text);
  const marked = loadEncodings().getBOMEncoding(original);
  const isUtf16 = marked === "utf-16le" || marked === "utf-16be";
  // Lines are held with one character for each code unit of the file, so that invalid bytes survive.
  const units = isUtf16 ? "utf16le" : "latin1";
  const encode = (line: string) => (isUtf16 ? line.toWellFormed() : Buffer.from(line).toString(units));
  const swapIfBigEndian = (bytes: Buffer) =>
    marked === "utf-16be" ? bytes.subarray(0, bytes.length & ~1).swap16() : bytes;
  const bom = marked === null ? "" : encode("\ufeff");
  const oldLines = swapIfBigEndian(Buffer.from(original)).toString(units).slice(bom.length).split("\n");
  const oldEnds = oldLines.slice(0, -1).map((line) => (line.endsWith("\r") ? "\r\n" : "\n"));
  const lines = text.split("\n");
  const origins = matchLines(decodeWithLf(original).split("\n"), lines);
  const kept = new Set(origins);
  let end = oldEnds[0] ?? "\n";
  let next = 0;
  const written = lines.map((line, index) => {
    const origin = origins[index];
    // A new line ends as the line that it replaces did, or else as the line above it does.
    const replaced = origin ?? (kept.has(next) ? undefined : next);
    if (replaced !== undefined) {
      end = oldEnds[replaced] ?? end;
      next = replaced + 1;
    }
    const old = origin === undefined ? undefined : oldLines[origin];
    const content = old === undefined ? encode(line) : oldEnds[next - 1] === "\r\n" ? old.slice(0, -1) : old;
    if (index === lines.length - 1) return content;
    // A stray CR at the end of a line would merge with a bare LF, and be lost when the file is read.
    return content + (content.endsWith("\r") ? "\r\n" : end);
  });
  return swapIfBigEndian(Buffer.from(bom + written.join(""), units));
}

/** For each line of `after`, the index of the same line in `before`, if it has one. */
function matchLines(before: readonly string[], after: readonly string[]): (number | undefined)[] {
  const { diffArrays }: typeof import("diff") = require("diff");
  // Compared from the end, a blank line stays with the paragraph below it when text is inserted above.
  const changes = diffArrays(before.toReversed(), after.toReversed(), { maxEditLength: MAX_DIFF_LINES }) ?? [];
  const unmatched = new Set(before.keys());
  const origins: (number | undefined)[] = [];
  let next = 0;
  for (const { added, removed, value } of changes.toReversed()) {
    for (const _ of value) {
      if (!removed) origins.push(added ? undefined : next);
      if (!added && !removed) unmatched.delete(next);
      if (!added) next++;
    }
  }
  // Lines that moved, or all lines if the diff gave up, pair off in order with equal ones.
  const spare = Map.groupBy([...unmatched].reverse(), (index) => before[index]);
  return after.map((line, index) => origins[index] ?? spare.get(line)?.pop());
}
