import type { Database } from "bun:sqlite";
import { mkdirSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { BatonError, messageOf, systemCode, unlessSystemError } from "../error.ts";
import { removeEmptyFolder } from "./busy.ts";
import { isDirectory } from "./files.ts";

/**
 * Runs `work` while holding the lock at `path`. Not re-entrant.
 *
 * The lock is an open write transaction on an empty SQLite file, which is the portable way to an operating-system lock
 * from Bun. The kernel drops it when its holder dies. A lock file with a pid or a heartbeat was rejected: it has to
 * guess when its holder is gone, and two waiters can both guess at once.
 */
export async function withLock<T>(path: string, work: () => T | Promise<T>, patience = 300_000): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  const database = openLock(path);
  try {
    const deadline = performance.now() + patience;
    for (let delay = 1; !tryLock(database); delay = Math.min(delay * 2, 25)) {
      if (performance.now() > deadline) {
        throw new BatonError("LOCKED", `another Baton command has held ${path} for ${patience / 1000}s`, {
          hint: "let that command finish, or end it, and run this one again",
        });
      }
      await Bun.sleep(delay);
    }
    return await work();
  } finally {
    database.close();
  }
}

/** Whether a live process holds the lock at `path`. */
export function isLockHeld(path: string): boolean {
  const database = openLock(path);
  try {
    return !tryLock(database);
  } finally {
    database.close();
  }
}

function openLock(path: string): Database {
  // Loaded here, because the commands that only read take no lock.
  const sqlite: typeof import("bun:sqlite") = require("bun:sqlite");
  try {
    return new sqlite.Database(path, { create: true });
  } catch (error) {
    if (!isDirectory(path) || !unlessSystemError(() => removeEmptyFolder(path) ?? true)) throw lockError(path, error);
    return openLock(path);
  }
}

function tryLock(database: Database, { mayRepair } = { mayRepair: true }): boolean {
  try {
    database.run("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return true;
  } catch (error) {
    const code = systemCode(error) ?? "";
    if (code.startsWith("SQLITE_BUSY")) return false;
    if (!mayRepair || !/^SQLITE_(NOTADB|CORRUPT)/.test(code)) throw lockError(database.filename, error);
    // The file is emptied and not replaced, so that every process goes on locking the same file.
    truncateSync(database.filename);
    return tryLock(database, { mayRepair: false });
  }
}

/** SQLite's own errors name no path. */
function lockError(path: string, error: unknown): BatonError {
  const reason = isDirectory(path) ? "it is a folder" : messageOf(error);
  return new BatonError("FILE_ERROR", `cannot use the lock ${path}: ${reason}`, {
    hint: "check its folder's permissions and free space; if no Baton command is running, the lock can be deleted",
  });
}
