// Cache files. A missing or damaged one, or one from another build of Baton, is a miss. A failed write is ignored.

import { closeSync, mkdirSync, openSync, readFileSync, statSync, writevSync } from "node:fs";
import { dirname } from "node:path";
import { unlessSystemError } from "../error.ts";
import { randomToken } from "../token.ts";
import { removePath, renamePath } from "./busy.ts";

export interface Cache<T> {
  read(): { data: T; bytes: Buffer } | undefined;
  /** `data` is stored as JSON, and `bytes` as they are. */
  write(data: T, bytes?: readonly Uint8Array[]): void;
}

/**
 * The first line has the identity of the executable's file, and a checksum of the rest. So what is read was
 * written by this very program, and needs no schema.
 */
export function cacheAt<T>(path: string, executable: string): Cache<T> {
  function firstLine(content: readonly Uint8Array[]): Buffer {
    const { ino, size, mtimeMs } = statSync(executable);
    const checksum = content.reduce((sum, part) => Bun.hash.crc32(part, sum), 0);
    return Buffer.from(`${ino} ${size} ${mtimeMs} ${checksum}\n`);
  }
  return {
    read: () =>
      unlessSystemError(() => {
        const file = readFileSync(path);
        const start = file.indexOf(0x0a) + 1;
        if (!firstLine([file.subarray(start)]).equals(file.subarray(0, start))) return undefined;
        const end = file.indexOf(0x0a, start);
        return { data: JSON.parse(file.toString("utf8", start, end)), bytes: file.subarray(end + 1) };
      }),
    write(data, bytes = []) {
      const temporary = `${path}.${randomToken(4)}.tmp`;
      const content = [Buffer.from(`${JSON.stringify(data)}\n`), ...bytes];
      unlessSystemError(() => {
        try {
          mkdirSync(dirname(path), { recursive: true });
          writeParts(temporary, [firstLine(content), ...content]);
          renamePath(temporary, path, { patience: 50 });
        } finally {
          removePath(temporary, { force: true });
        }
      });
    },
  };
}

/** Joining the parts first would copy megabytes. A short write fails the checksum. */
function writeParts(path: string, parts: readonly Uint8Array[]): void {
  const descriptor = openSync(path, "w");
  try {
    writevSync(descriptor, parts);
  } finally {
    closeSync(descriptor);
  }
}
