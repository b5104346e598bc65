import { isUtf8 } from "node:buffer";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the sequences to remove
const ESCAPES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to remove
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Removes terminal escapes, control characters and right-to-left overrides. Line ends and tabs stay. */
export function stripControls(text: string): string {
  return text.replace(ESCAPES, "").replace(/\r\n?/g, "\n").replace(CONTROLS, "").toWellFormed();
}

export function oneLine(text: string): string {
  if (!/[^ -~]| {2}|^ | $/.test(text)) return text;
  return stripControls(text).replace(/\s+/g, " ").trim();
}

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Quotes `text` as one word for a POSIX shell. A leading `~/` is left for the shell to expand. */
export function shellWord(text: string): string {
  if (text === "~" || /^(~\/)?[\w@%+=:,./-]+$/.test(text)) return text;
  if (text.startsWith("~/")) return `~/${shellWord(text.slice(2))}`;
  return /^[^"$`\\!]*$/.test(text) ? `"${text}"` : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The text of a file as editors save it: UTF-8 with or without a byte-order mark, or UTF-16 with one. */
export function decodeText(bytes: Uint8Array): string {
  // Valid UTF-8 needs no library, which saves nearly every command a millisecond.
  return isUtf8(bytes) ? new TextDecoder().decode(bytes) : loadEncodings().legacyHookDecode(bytes);
}

/** The WHATWG Encoding standard, whose "decode" hook picks the encoding by the byte-order mark. */
export function loadEncodings(): typeof import("@exodus/bytes/encoding-lite.js") {
  return require("@exodus/bytes/encoding-lite.js");
}

/** Rows as left-aligned columns, two spaces apart. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, Bun.stringWidth(cell));
  }
  const padded = rows.map((row) => row.map((cell, index) => padWidth(cell, widths[index] ?? 0)));
  return padded.map((row) => row.join("  ").trimEnd());
}

export function padWidth(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - Bun.stringWidth(text)));
}

/** Truncates to a number of terminal columns, without splitting a character. */
export function fitWidth(text: string, width: number): string {
  if (Bun.stringWidth(text) <= width) return text;
  let kept = "";
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    if (Bun.stringWidth(kept + segment) >= width) break;
    kept += segment;
  }
  return width > 0 ? `${kept}…` : "";
}

export function withLineFeeds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

export function withFinalNewline(text: string): string {
  return text.endsWith("\n") ? text : `${text}\n`;
}

/** `text` with a paragraph at its end, after one blank line. */
export function withParagraph(text: string, paragraph: string): string {
  if (text === "" || text.endsWith("\n\n")) return `${text}${paragraph}\n`;
  return `${withFinalNewline(text)}\n${paragraph}\n`;
}
