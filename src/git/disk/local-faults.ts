// Local causes of git failures, which would otherwise be blamed on the remote or on the user's changes.
import { existsSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { BatonError, shellWord } from "#system";
import type { GitLocation } from "../locate.ts";

/** A failed fetch deletes its temporary files, so a full disk has a little free space again by now. */
const MIN_FREE_BYTES = 1024 * 1024;
/** Milliseconds. A running git holds most of its locks for less time than this. */
const USUAL_LOCK_TIME = 300;

/** An error naming git's stale lock files, if there are any. A git that is killed leaves them behind. */
export async function staleLockError({ gitDirectory, commonDirectory }: GitLocation): Promise<BatonError | undefined> {
  const scan = (folder: string, pattern: string): string[] =>
    [...new Bun.Glob(pattern).scanSync(folder)].map((name) => join(folder, name));
  const candidates = new Set([
    ...scan(gitDirectory, "*.lock"),
    ...scan(commonDirectory, "{packed-refs,shallow,config}.lock"),
    ...scan(commonDirectory, "refs/**/*.lock"),
  ]);
  if (candidates.size > 0) await Bun.sleep(USUAL_LOCK_TIME);
  const locks = [...candidates].filter((path) => existsSync(path));
  if (locks.length === 0) return undefined;
  return new BatonError("GIT_LOCKED", `git has left a lock: ${locks.join(", ")}`, {
    hint: `if no git is running there, \`rm ${locks.map(shellWord).join(" ")}\`, and run the command again`,
  });
}

export function fullDiskError({ commonDirectory }: GitLocation): BatonError | undefined {
  const { bavail, bsize } = statfsSync(commonDirectory);
  if (bavail * bsize >= MIN_FREE_BYTES) return undefined;
  return new BatonError("FILE_ERROR", `the disk of ${commonDirectory} is full`, {
    hint: "make room, and run the command again",
  });
}
