// A process group does not hold all that an agent starts, and is forgotten when Baton is killed. A variable in the
// environment is inherited across groups and sessions, and can be found again by a later Baton. On Windows none of
// that is needed: a job object does hold everything, and ends with Baton.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { type Context, killChildrenWith, PROCESS_MARK, unlessSystemError } from "#system";

/** Milliseconds that processes get to end, first when asked and then when killed. */
const GRACE = 500;

/** A copy of the context whose child processes carry the mark of `key`, beside any marks that they had. */
export function markProcesses<C extends Context>(context: C, key: string): C {
  return { ...context, childEnvironment: { ...context.childEnvironment, [markName(key)]: "1" } };
}

/** Synchronous, so that a signal handler can call it. It waits only if there is something to end. */
export function endMarkedProcesses(key: string): void {
  if (process.platform === "win32") killChildrenWith(markName(key));
  else endProcesses(() => markedProcesses(key));
}

/** Also ends the descendants of marked processes, which may have been started with an empty environment. */
export function endMarkedFamilies(key: string): void {
  if (process.platform === "win32") {
    killChildrenWith(markName(key));
    return;
  }
  let family = new Set<number>();
  endProcesses(() => {
    family = new Set([...family, ...markedProcesses(key)]);
    if (family.size === 0) return [];
    const parents = parentsOfLiveProcesses();
    // A set's iterator also visits what is added on the way.
    for (const member of family) for (const [pid, parent] of parents) if (parent === member) family.add(pid);
    family = new Set([...family].filter((pid) => parents.has(pid)));
    return [...family];
  });
}

/** Agents drop variables whose names hold KEY, TOKEN, SECRET or AUTH, which hexadecimal digits cannot spell. */
function markName(key: string): string {
  return `${PROCESS_MARK}${createHash("sha256").update(key).digest("hex").slice(0, 24).toUpperCase()}`;
}

/** It looks again after each signal, because a process can start another as it ends. */
function endProcesses(find: () => number[]): void {
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    const deadline = performance.now() + GRACE;
    const signalled = new Set<number>();
    do {
      const found = find();
      if (found.length === 0) return;
      for (const pid of found.filter((each) => !signalled.has(each))) {
        signalled.add(pid);
        unlessSystemError(() => process.kill(pid, signal), "ESRCH", "EPERM");
      }
      Bun.sleepSync(10);
    } while (performance.now() < deadline);
  }
}

function markedProcesses(key: string): number[] {
  const mark = `${markName(key)}=1`;
  const [environments, gap] = process.platform === "linux" ? [fromProc("environ"), "\0"] : [fromPs("command"), " "];
  return environments.flatMap(([pid, text]) =>
    pid !== process.pid && `${gap}${text}${gap}`.includes(`${gap}${mark}${gap}`) ? pid : [],
  );
}

function parentsOfLiveProcesses(): Map<number, number> {
  const isLinux = process.platform === "linux";
  return new Map(
    (isLinux ? fromProc("stat") : fromPs("state", "ppid")).flatMap(([pid, text]) => {
      // In /proc, the state and the parent follow the program's name, which is in brackets.
      const [state = "", parent] = text
        .slice(text.lastIndexOf(")") + 1)
        .trim()
        .split(/\s+/);
      return parent === undefined || state.startsWith("Z") ? [] : [[pid, Number(parent)]];
    }),
  );
}

/** The file is empty for a process that has gone, or that is another user's. */
function fromProc(file: string): [pid: number, text: string][] {
  return (unlessSystemError(() => readdirSync("/proc")) ?? [])
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => [Number(pid), unlessSystemError(() => readFileSync(`/proc/${pid}/${file}`, "latin1")) ?? ""]);
}

function fromPs(...columns: string[]): [pid: number, text: string][] {
  const withEnvironment = process.platform === "darwin" ? "-E" : "-e";
  const argv = ["/bin/ps", "-axww", withEnvironment, ...["pid", ...columns].flatMap((name) => ["-o", `${name}=`])];
  const listing = unlessSystemError(() => Bun.spawnSync(argv, { env: {} }).stdout.toString()) ?? "";
  return [...listing.matchAll(/^ *(\d+) (.*)$/gm)].map(([, pid, text = ""]) => [Number(pid), text]);
}
