import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { BatonError, systemCode, unlessSystemError } from "../error.ts";
import { randomToken } from "../token.ts";
import { removePath, renamePath } from "./busy.ts";

/** The result of `read`, or undefined where the path that it reads does not exist. */
export function unlessMissing<T>(read: () => T): T | undefined {
  return unlessSystemError(read, "ENOENT", "ENOTDIR");
}

export function readIfPresent(path: string): Buffer | undefined {
  try {
    return unlessMissing(() => readFileSync(path));
  } catch (error) {
    if (!(error instanceof Error) || systemCode(error) !== "EISDIR") throw error;
    // A folder can be opened, and the error from reading it has no path.
    throw Object.assign(error, { path, message: `${path} is a folder, not a file` });
  }
}

export function isFile(path: string): boolean {
  return unlessMissing(() => statSync(path))?.isFile() ?? false;
}

export function isDirectory(path: string): boolean {
  return unlessMissing(() => statSync(path))?.isDirectory() ?? false;
}

export function missingFile(path: string, hint: string): BatonError {
  return new BatonError("FILE_ERROR", `there is no file ${path}`, { hint });
}

/** For an output path that the user typed. A missing folder is more likely a typo than a request to create it. */
export function requireFolderOf(path: string, hint: string): void {
  if (!existsSync(dirname(path))) throw new BatonError("FILE_ERROR", `there is no folder ${dirname(path)}`, { hint });
}

export function namesIn(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder))?.sort() ?? [];
}

export interface WriteOptions {
  mode?: number;
  /** Set if the caller has locked the folder. The temporary file then has a fixed name, so crashes leave only one. */
  locked?: boolean;
}

/** Readers see the old file or the new one, even after a crash. An existing file keeps its mode. */
export function writeAtomically(path: string, content: string | Uint8Array, options: WriteOptions = {}): void {
  mkdirSync(dirname(path), { recursive: true });
  const mode = options.mode ?? unlessMissing(() => statSync(path).mode & 0o777);
  const temporary = join(dirname(path), `.baton-${options.locked ? "write" : randomToken(6)}.tmp`);
  if (options.locked) removePath(temporary, { force: true });
  try {
    writeFileSync(temporary, content, { flag: "wx", mode, flush: true });
    // The umask may have narrowed the mode.
    if (mode !== undefined) chmodSync(temporary, mode);
    renamePath(temporary, path);
  } catch (error) {
    removePath(temporary, { force: true });
    throw error;
  }
}

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** The path with links resolved, as far as it exists. */
export function realPath(path: string): string {
  const full = resolve(path);
  // Only the native call expands a short name, such as RUNNER~1, as git does.
  const follow = process.platform === "win32" ? realpathSync.native : realpathSync;
  return (
    unlessMissing(() => follow(full)) ?? (dirname(full) === full ? full : join(realPath(dirname(full)), basename(full)))
  );
}

/** The relative path from `folder` to `path`, with forward slashes, as git and beans write it. */
export function slashPath(folder: string, path: string): string {
  return relative(folder, path).split(sep).join("/");
}

export function expandHome(path: string, home: string): string {
  return path === "~" || path.startsWith("~/") || path.startsWith(`~${sep}`) ? join(home, path.slice(1)) : path;
}

export function abbreviateHome(path: string, home: string): string {
  return isInside(home, path) && dirname(home) !== home ? `~/${slashPath(home, path)}`.replace(/\/$/, "") : path;
}

/** Escapes any text so that it can be a file's name, on disk or in a git tree. */
export function encodeName(text: string): string {
  return encodeURIComponent(text.toWellFormed()).replace(
    /[.!~*'()]/g,
    (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** Unlike decodeURIComponent, this does not throw on a name that `encodeName` did not make. */
export function decodeName(name: string): string {
  return new URLSearchParams(`name=${name}`).get("name") ?? "";
}
