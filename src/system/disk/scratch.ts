// Temporary folders. Each has a lock beside its contents, which tells a live one from one that a killed command left.
import { chmodSync, existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../context.ts";
import { messageOf, systemCode, unlessSystemError } from "../error.ts";
import { removePath } from "./busy.ts";
import { namesIn, realPath } from "./files.ts";
import { isLockHeld, withLock } from "./lock.ts";
import { vacateFolder } from "./occupants.ts";

const PREFIX = "baton-tmp-";
const [LOCK, CONTENTS] = ["lock", "work"];
/** Milliseconds. A folder without contents that is newer than this may be about to get its lock. */
const SET_UP_TIME = 60_000;

const inUse = new Set<string>();

/** Runs `work` with an empty folder of its own, which is removed afterwards. */
export async function withScratch<T>(context: Context, work: (folder: string) => Promise<T>): Promise<T> {
  const root = realPath(mkdtempSync(join(context.settings.tempFolder, PREFIX)));
  inUse.add(root);
  try {
    return await withLock(join(root, LOCK), () => {
      mkdirSync(join(root, CONTENTS));
      return work(join(root, CONTENTS));
    });
  } finally {
    inUse.delete(root);
    try {
      await vacateFolder(root);
      removeFolder(root);
    } catch (error) {
      // A check may leave another user's files behind, as a container does, and that must not undo its result.
      context.progress.warn(`could not remove ${root}: ${messageOf(error)}`);
    }
  }
}

/** For a signal handler, which exits without running `finally` blocks. */
export function removeOwnScratch(): void {
  for (const root of inUse) unlessSystemError(() => removeFolder(root));
}

/** This user's temporary folders whose command is no longer running. */
export function abandonedScratch({ settings }: Context): string[] {
  const names = unlessSystemError(() => namesIn(settings.tempFolder)) ?? [];
  return names
    .filter((name) => name.startsWith(PREFIX) && name.length === PREFIX.length + 6)
    .map((name) => join(settings.tempFolder, name))
    .filter((root) => unlessSystemError(() => isAbandoned(root)));
}

function isAbandoned(root: string): boolean {
  const status = lstatSync(root);
  if (!status.isDirectory() || status.uid !== (process.getuid?.() ?? status.uid)) return false;
  const names = namesIn(root);
  if (names.some((name) => name !== LOCK && name !== CONTENTS)) return false;
  if (!names.includes(CONTENTS) && Date.now() - status.mtimeMs < SET_UP_TIME) return false;
  return !names.includes(LOCK) || (!isLockHeld(join(root, LOCK)) && existsSync(root));
}

/** Also removes read-only folders, which tools such as Go's leave behind. */
export function removeFolder(folder: string): void {
  const remove = (): void => removePath(folder, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch (error) {
    if (systemCode(error) === undefined) throw error;
    makeWritable(folder);
    remove();
  }
}

function makeWritable(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) makeWritable(join(folder, entry.name));
}
