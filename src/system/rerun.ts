// A command that is killed after doing its work, but before printing its result, will be run again. To do the work only
// once, it notes each step before taking it, and the next run of the same command line inherits the notes. The notes
// are deleted once a result is printed, so typing the command again after that is a new request.
import { appendFileSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { removePath, renamePath } from "./disk/busy.ts";
import { namesIn, unlessMissing } from "./disk/files.ts";
import { systemCode, unlessSystemError } from "./error.ts";
import { sha256 } from "./token.ts";

export interface Rerun {
  /**
   * What interrupted runs noted under this name, oldest first. The step that a note announces may not have happened.
   */
  recall(name: string): readonly string[];
  /** `value` is one line. */
  note(name: string, value: string): void;
}

/** Notes older than this are dropped, so that the same command line counts as a new request. */
const NOTE_LIFETIME = 3_600_000;

/** `where` returns the notes' folder and a key for this command line. It is called only if notes are used. */
export function openRerun(where: () => { folder: string; command: string }): Rerun & { finish(): void } {
  let opened: { path: string; folder: string; inherited: string[] } | undefined;
  function notes(): NonNullable<typeof opened> {
    if (opened !== undefined) return opened;
    const { folder, command } = where();
    const key = sha256(command).slice(0, 24);
    const path = join(folder, `${key}.${process.pid}.${processStartTime(process.pid)}`);
    opened = { path, folder, inherited: inheritNotes(folder, key, path) };
    return opened;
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
    finish: () => opened && removePath(opened.path, { force: true }),
  };
}

/** Takes over the notes of a dead process. A live one with the same command line is a separate request. */
function inheritNotes(folder: string, key: string, path: string): string[] {
  for (const name of namesIn(folder)) {
    const [noteKey, pid, start] = name.split(".");
    const file = join(folder, name);
    const age = Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if ((noteKey !== key && age < NOTE_LIFETIME) || isRunning(Number(pid), start)) continue;
    if (age >= NOTE_LIFETIME) removePath(file, { force: true });
    // The file is missing if another process has taken it over first.
    else if (unlessMissing(() => renamePath(file, path) ?? true)) return readFileSync(path, "utf8").split("\n");
  }
  return [];
}

function isRunning(pid: number, start: string | undefined): boolean {
  try {
    return pid > 0 && pid !== process.pid && start === processStartTime(pid) && process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}

/** A process's start time, to tell it from a later process with the same pid. Empty outside Linux. */
function processStartTime(pid: number): string {
  const status = unlessSystemError(() => readFileSync(`/proc/${pid}/stat`, "latin1")) ?? "";
  return status.slice(status.lastIndexOf(")")).split(" ")[20] ?? "";
}
