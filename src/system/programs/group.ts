import { unlessSystemError } from "../error.ts";
import { openJob } from "./windows-job.ts";

/** A program with all that it starts. */
export interface ProcessGroup {
  /** Called as soon as the program has started. */
  adopt(pid: number): void;
  /** Returns whether any of it was running. The signal 0 only asks that. Windows cannot ask a program to end, and kills. */
  signal(signal: "SIGTERM" | "SIGKILL" | 0): boolean;
  close(): void;
}

export function openGroup(): ProcessGroup {
  if (process.platform === "win32") {
    const job = openJob();
    function signal(name: "SIGTERM" | "SIGKILL" | 0): boolean {
      const wasRunning = job.isRunning();
      if (name !== 0) job.kill();
      return wasRunning;
    }
    return { adopt: job.add, signal, close: job.close };
  }
  let leader: number | undefined;
  return {
    adopt(pid) {
      leader = pid;
    },
    signal(signal) {
      const id = leader;
      // These mean that the group has already gone.
      return (
        (id !== undefined && unlessSystemError(() => process.kill(-id, signal), "ESRCH", "EPERM", "EINVAL")) ?? false
      );
    },
    close() {
      leader = undefined;
    },
  };
}
