// Windows refuses to rename or remove a file that a program has open, or a folder that one is working in. An editor, a
// virus scanner or another Baton mostly lets go within moments. The linter sends every rename and removal here.
import { type RmOptions, renameSync, rmdirSync, rmSync } from "node:fs";
import { systemCode } from "../error.ts";

/** Milliseconds. */
const PATIENCE = 5000;
const BUSY_CODES = ["EPERM", "EACCES", "EBUSY"];

export interface RetryOptions {
  /** Milliseconds. */
  patience?: number;
  codes?: readonly string[];
  platform?: NodeJS.Platform;
}

export function retryWhileBusy(work: () => void, options: RetryOptions = {}): void {
  const { patience = PATIENCE, codes = BUSY_CODES, platform = process.platform } = options;
  const deadline = performance.now() + patience;
  for (let delay = 1; ; delay = Math.min(delay * 2, 100)) {
    try {
      work();
      return;
    } catch (error) {
      if (platform !== "win32" || !(error instanceof Error) || !codes.includes(systemCode(error) ?? "")) throw error;
      if (performance.now() >= deadline)
        throw Object.assign(error, { message: `${error.message}; it is read-only, or another program has it open` });
      Bun.sleepSync(delay);
    }
  }
}

export function renamePath(from: string, to: string, options?: Pick<RetryOptions, "patience">): void {
  retryWhileBusy(() => renameSync(from, to), options);
}

export function removePath(path: string, options: Pick<RmOptions, "force" | "recursive" | "maxRetries"> = {}): void {
  // A file that was removed while it was open stays in its folder until it is closed.
  retryWhileBusy(() => rmSync(path, options), { codes: [...BUSY_CODES, "ENOTEMPTY"] });
}

export function removeEmptyFolder(path: string): void {
  retryWhileBusy(() => rmdirSync(path));
}
