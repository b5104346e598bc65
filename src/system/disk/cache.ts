// Cache files. A missing or damaged one, or one from another build of Baton, is a miss. A failed write is ignored.

import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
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
 * The first line has a checksum of the rest, seeded with the identity of the executable's file. So what is read was
 * written by this very program, and needs no schema.
 */
export function cacheAt<T>(path: string, executable: string): Cache<T> {
  function checksum(content: Uint8Array): string {
    const { ino, size, mtimeMs } = statSync(executable);
    return Bun.hash(content, Bun.hash(`${ino} ${size} ${mtimeMs}`))
      .toString(16)
      .padStart(16, "0");
  }
  return {
    read: () =>
      unlessSystemError(() => {
        const file = readFileSync(path);
        if (file.toString("latin1", 0, 17) !== `${checksum(file.subarray(17))}\n`) return undefined;
        const end = file.indexOf(0x0a, 17);
        return { data: JSON.parse(file.toString("utf8", 17, end)), bytes: file.subarray(end + 1) };
      }),
    write(data, bytes = []) {
      const temporary = `${path}.${randomToken(4)}.tmp`;
      const file = Buffer.concat([Buffer.alloc(17), Buffer.from(`${JSON.stringify(data)}\n`), ...bytes]);
      unlessSystemError(() => {
        try {
          file.write(`${checksum(file.subarray(17))}\n`);
          mkdirSync(dirname(path), { recursive: true });
          writeFileSync(temporary, file);
          renamePath(temporary, path, { patience: 50 });
        } finally {
          removePath(temporary, { force: true });
        }
      });
    },
  };
}
