import { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { BatonError, systemCode } from "../error.ts";

/**
 * Runs `work` while holding the lock at `path`. Not re-entrant.
 *
 * The lock is an open write transaction on an empty SQLite file, which is the portable way to an operating-system lock
 * from Bun. The kernel drops it when its holder dies. A lock file with a pid or a heartbeat was rejected: it has to
 * guess when its holder is gone, and two waiters can both guess at once.
 */
export async function withLock<T>(path: string, work: () => T | Promise<T>, patience = 300_000): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  const database = new Database(path, { create: true });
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

function tryLock(database: Database): boolean {
  try {
    database.run("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return true;
  } catch (error) {
    if (systemCode(error)?.startsWith("SQLITE_BUSY")) return false;
    throw error;
  }
}
