import { fstatSync, writeSync } from "node:fs";
import { systemCode } from "#system";

export const STDIN = 0;
export const STDOUT = 1;
export const STDERR = 2;

/** Blocks until every byte is written or the reader has closed the pipe. A buffered write would be cut off at exit. */
export function writeAll(descriptor: number, content: string | Uint8Array): void {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if (systemCode(error) === "EPIPE") return;
      if (systemCode(error) !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
}

export function describeStream(descriptor: number): { interactive: boolean; width: number } {
  // Node's stream objects take milliseconds to load, and only a character device can be a terminal.
  if (!fstatSync(descriptor).isCharacterDevice()) return { interactive: false, width: 80 };
  const tty: typeof import("node:tty") = require("node:tty");
  if (!tty.isatty(descriptor)) return { interactive: false, width: 80 };
  return { interactive: true, width: (descriptor === STDOUT ? process.stdout : process.stderr).columns || 80 };
}

export function isAttended(): boolean {
  return describeStream(STDIN).interactive && describeStream(STDERR).interactive;
}
