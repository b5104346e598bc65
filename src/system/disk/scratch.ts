import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../context.ts";
import { messageOf } from "../error.ts";
import { realPath } from "./files.ts";

/** Runs `work` with an empty folder of its own, which is removed afterwards. */
export async function withScratch<T>(context: Context, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = realPath(mkdtempSync(join(context.settings.tempFolder, "baton-")));
  try {
    return await work(folder);
  } finally {
    try {
      rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      // A check may leave read-only folders behind, and that must not undo its result.
      context.progress.warn(`could not remove ${folder}: ${messageOf(error)}`);
    }
  }
}
