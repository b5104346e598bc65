// A command that is cut short after its work, but before it could say so, will be run again. To do that work only once,
// it notes what it is about to do, and the next run of the same command line inherits the notes. They are removed when a
// command has given its answer, so the same words, typed again after that, are a new request.
import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "./disk/files.ts";
import { systemCode, unlessSystemError } from "./error.ts";
import { sha256 } from "./token.ts";

export interface Rerun {
  /** What the runs that were cut short noted under this name, oldest first. Their next step may or may not have been taken. */
  recall(name: string): readonly string[];
  /** `value` is one line. */
  note(name: string, value: string): void;
}

/** After this long, the same words are taken for a new request. */
const PATIENCE = 3_600_000;

/** `where` gives the folder of the notes and what tells this command line from others. It is asked only if they are used. */
export function openRerun(where: () => { folder: string; command: string }): Rerun & { finish(): void } {
  let own: { path: string; folder: string; inherited: string[] } | undefined;
  function notes(): NonNullable<typeof own> {
    if (own !== undefined) return own;
    const { folder, command } = where();
    const key = sha256(command).slice(0, 24);
    const path = join(folder, `${key}.${process.pid}.${startOf(process.pid)}`);
    own = { path, folder, inherited: inherit(folder, key, path) };
    return own;
  }
  const label = (name: string): string => `${sha256(name).slice(0, 16)} `;
  return {
    recall: (name) =>
      notes().inherited.flatMap((line) => (line.startsWith(label(name)) ? line.slice(label(name).length) : [])),
    note(name, value) {
      mkdirSync(notes().folder, { recursive: true });
      // A full disk may have cut the last line short, so each begins on a new one.
      appendFileSync(notes().path, `\n${label(name)}${value}`);
    },
    finish: () => own && rmSync(own.path, { force: true }),
  };
}

/** Takes over the notes of a run that has ended. One that is still going is another request with the same words. */
function inherit(folder: string, key: string, path: string): string[] {
  for (const name of namesIn(folder)) {
    const [its, pid, start] = name.split(".");
    const age = Date.now() - (statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if ((its !== key && age < PATIENCE) || isRunning(Number(pid), start)) continue;
    if (age >= PATIENCE) rmSync(join(folder, name), { force: true });
    else if (isMoved(join(folder, name), path)) return readFileSync(path, "utf8").split("\n");
  }
  return [];
}

/** Of two runs that want the same notes, one gets them. */
function isMoved(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (systemCode(error) === "ENOENT") return false;
    throw error;
  }
}

function isRunning(pid: number, start: string | undefined): boolean {
  try {
    return pid > 0 && pid !== process.pid && start === startOf(pid) && process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}

/** When a process began, which tells it from a later one with its pid, as in a restarted container. Empty outside Linux. */
function startOf(pid: number): string {
  const status = unlessSystemError(() => readFileSync(`/proc/${pid}/stat`, "latin1")) ?? "";
  return status.slice(status.lastIndexOf(")")).split(" ")[20] ?? "";
}
