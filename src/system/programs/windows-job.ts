// Windows has no process groups. A job object holds a process and its descendants, and ends them when its handle is
// closed, so also when Baton is killed. `taskkill /T` was rejected: it misses a process whose parent has exited.
import { dlopen } from "bun:ffi";
import { BatonError } from "../error.ts";

export interface WindowsJob {
  add(pid: number): void;
  isRunning(): boolean;
  kill(): void;
  /** Ends what is left. The job is empty from then on. */
  close(): void;
}

/** JOBOBJECT_EXTENDED_LIMIT_INFORMATION and JOBOBJECT_BASIC_ACCOUNTING_INFORMATION. Sizes and places are in 32-bit words. */
const LIMITS = { kind: 9, size: 36, flags: 4 };
const ACCOUNTING = { kind: 1, size: 12, activeProcesses: 10 };
const KILL_ON_JOB_CLOSE = 0x2000;
/** PROCESS_SET_QUOTA and PROCESS_TERMINATE. */
const MEMBER_RIGHTS = 0x0101;
/** As after SIGKILL elsewhere. */
const KILLED = 137;

function loadKernel() {
  return dlopen("kernel32.dll", {
    CreateJobObjectW: { args: ["ptr", "ptr"], returns: "u64" },
    SetInformationJobObject: { args: ["u64", "i32", "ptr", "u32"], returns: "i32" },
    QueryInformationJobObject: { args: ["u64", "i32", "ptr", "u32", "ptr"], returns: "i32" },
    AssignProcessToJobObject: { args: ["u64", "u64"], returns: "i32" },
    TerminateJobObject: { args: ["u64", "u32"], returns: "i32" },
    OpenProcess: { args: ["u32", "i32", "u32"], returns: "u64" },
    CloseHandle: { args: ["u64"], returns: "i32" },
  }).symbols;
}

let loaded: ReturnType<typeof loadKernel> | undefined;

export function openJob(): WindowsJob {
  loaded ??= loadKernel();
  const kernel = loaded;
  let job = kernel.CreateJobObjectW(null, null);
  const limits = new Uint32Array(LIMITS.size).with(LIMITS.flags, KILL_ON_JOB_CLOSE);
  if (!job || !kernel.SetInformationJobObject(job, LIMITS.kind, limits, limits.byteLength)) {
    throw new BatonError("NO_JOB_OBJECT", "Windows refused a job object, without which no time limit would hold", {
      hint: "run the command outside the sandbox or container that forbids it",
    });
  }
  return {
    add(pid) {
      // These fail if the process has exited already.
      const member = kernel.OpenProcess(MEMBER_RIGHTS, 0, pid);
      if (!member) return;
      kernel.AssignProcessToJobObject(job, member);
      kernel.CloseHandle(member);
    },
    isRunning() {
      const counts = new Uint32Array(ACCOUNTING.size);
      // With no handle, Windows would answer for the job that Baton itself is in.
      if (job) kernel.QueryInformationJobObject(job, ACCOUNTING.kind, counts, counts.byteLength, null);
      return counts[ACCOUNTING.activeProcesses] !== 0;
    },
    kill() {
      if (job) kernel.TerminateJobObject(job, KILLED);
    },
    close() {
      if (job) kernel.CloseHandle(job);
      job = 0n;
    },
  };
}
