import type { Environment } from "../context.ts";
import { unlessSystemError } from "../error.ts";

const PS_TIMEOUT = 3000;

/** The command lines of a process group's members that have no child in it. Empty on Windows, and without `ps`. */
export function innermostCommands(group: number, environment: Environment): string[] {
  if (process.platform === "win32") return [];
  const argv = ["ps", "-A", "-ww", "-o", "pgid=", "-o", "pid=", "-o", "ppid=", "-o", "args="];
  const list = () => Bun.spawnSync(argv, { env: environment, timeout: PS_TIMEOUT, stderr: "ignore" }).stdout.toString();
  const rows = (unlessSystemError(list, "ENOENT", "EACCES", "EPERM", "EAGAIN") ?? "").matchAll(
    /^ *(\d+) +(\d+) +(\d+) +(.+)$/gm,
  );
  const members = [...rows].filter(([, id]) => Number(id) === group);
  const parents = new Set(members.map(([, , , parent]) => parent));
  return members.flatMap(([, , pid, , command = ""]) => (parents.has(pid) ? [] : command));
}
