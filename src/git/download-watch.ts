// Telling a slow download from a remote that has stopped answering.

import { statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { type Context, type Environment, withScratch } from "#system";

export interface DownloadWatch {
  environment: Environment;
  /** Call it each time that the time limit has passed. */
  isProgressing(): boolean;
}

const MAX_SILENT_PERIODS = 10;

/** Git prints no progress for a small pack, but it can copy the bytes that it receives to a file, which is watched. */
export function withDownloadWatch<T>(context: Context, download: (watch: DownloadWatch) => Promise<T>): Promise<T> {
  return withScratch(context, (folder) => {
    const copy = join(folder, "pack");
    let allowedSilence = 0;
    function isProgressing(): boolean {
      if (!statSync(copy, { throwIfNoEntry: false })?.size) return allowedSilence-- > 0;
      truncateSync(copy);
      // Git is silent while it indexes what has arrived, and a longer download takes longer to index.
      allowedSilence = Math.min(allowedSilence + 0.5, MAX_SILENT_PERIODS);
      return true;
    }
    return download({ environment: { GIT_TRACE_PACKFILE: copy }, isProgressing });
  });
}
