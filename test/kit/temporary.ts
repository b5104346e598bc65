import { existsSync, mkdtempSync, readFileSync, realpathSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const MEMORY_DISK = "/dev/shm";
const BYTES_NEEDED = 2 ** 31;

/** Containers often mount it small, or with `noexec`, which would stop git's hooks. */
function isMemoryDiskUsable(): boolean {
  if (process.platform !== "linux" || !existsSync(MEMORY_DISK)) return false;
  const mount = readFileSync("/proc/mounts", "utf8")
    .split("\n")
    .findLast((line) => line.split(" ")[1] === MEMORY_DISK);
  const { bavail, bsize } = statfsSync(MEMORY_DISK);
  return / rw\b(?!.*noexec)/.test(mount ?? "") && bavail * bsize >= BYTES_NEEDED;
}

const PARENT = realpathSync(!process.env.TMPDIR && isMemoryDiskUsable() ? MEMORY_DISK : tmpdir());

/** A new, empty folder. It is in memory where that is possible, unless `TMPDIR` chooses a place. */
export function temporaryFolder(prefix: string): string {
  return mkdtempSync(join(PARENT, prefix));
}
