// Telling a slow download from a remote that has stopped answering. Git prints no progress for a small pack, but it can
// copy the bytes that it receives to a file, and that file is watched.

import { mkdirSync, statSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { type Environment, randomToken, removePath, unlessSystemError } from "#system";
import type { GitLocation } from "./locate.ts";
import { statePath } from "./state-files.ts";

export interface DownloadWatch {
  environment: Environment;
  /** Call it each time that the time limit has passed. */
  isProgressing(): boolean;
}

/** Milliseconds between emptyings of the copy, which keep it small. */
const CHECK_INTERVAL = 500;
const MAX_SILENT_PERIODS = 10;

export async function withDownloadWatch<T>(
  location: GitLocation,
  download: (watch?: DownloadWatch) => Promise<T>,
): Promise<T> {
  const copy = statePath(location, "cache", `download-${randomToken(6)}`);
  // A clone for the checks needs no write access to this repository.
  if (!unlessSystemError(() => mkdirSync(dirname(copy), { recursive: true }) ?? true)) return download();
  let hasGrown = false;
  let allowedSilence = 0;
  function look(): void {
    if (!statSync(copy, { throwIfNoEntry: false })?.size) return;
    hasGrown = true;
    unlessSystemError(() => truncateSync(copy));
  }
  function isProgressing(): boolean {
    look();
    if (!hasGrown) return allowedSilence-- >= 1;
    hasGrown = false;
    // Git is silent while it indexes what has arrived, and a longer download takes longer to index.
    allowedSilence = Math.min(allowedSilence + 0.5, MAX_SILENT_PERIODS);
    return true;
  }
  const timer = setInterval(look, CHECK_INTERVAL);
  try {
    return await download({ environment: { GIT_TRACE_PACKFILE: copy }, isProgressing });
  } finally {
    clearInterval(timer);
    removePath(copy, { force: true });
  }
}
