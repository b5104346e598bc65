// What on this machine makes git fail, and would otherwise be blamed on the remote or on the user's work.
import { existsSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { BatonError } from "../system/error.ts";
import { shellWord } from "../system/text.ts";
import type { GitLocation } from "./locate.ts";

/** A fetch that failed has given its room back, so the disk is no longer quite full. */
const LEAST_ROOM = 1024 * 1024;
/** A running git holds most of its locks for less than this. */
const MOMENT = 300;

/** The error that names git's lock files, where some stay. A git that is killed leaves them behind. */
export async function staleLockError({ gitDirectory, commonDirectory }: GitLocation): Promise<BatonError | undefined> {
  const found = (folder: string, pattern: string): string[] =>
    [...new Bun.Glob(pattern).scanSync(folder)].map((name) => join(folder, name));
  const seen = new Set([
    ...found(gitDirectory, "*.lock"),
    ...found(commonDirectory, "{packed-refs,shallow,config}.lock"),
    ...found(commonDirectory, "refs/**/*.lock"),
  ]);
  if (seen.size > 0) await Bun.sleep(MOMENT);
  const locks = [...seen].filter((path) => existsSync(path));
  if (locks.length === 0) return undefined;
  return new BatonError("GIT_LOCKED", `git has left a lock: ${locks.join(", ")}`, {
    hint: `if no git is running there, \`rm ${locks.map(shellWord).join(" ")}\`, and run the command again`,
  });
}

export function fullDiskError({ commonDirectory }: GitLocation): BatonError | undefined {
  const { bavail, bsize } = statfsSync(commonDirectory);
  if (bavail * bsize >= LEAST_ROOM) return undefined;
  return new BatonError("FILE_ERROR", `the disk of ${commonDirectory} is full`, {
    hint: "make room, and run the command again",
  });
}
