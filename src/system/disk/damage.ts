import { lstatSync } from "node:fs";
import { dirname } from "node:path";
import { BatonError, systemCode, unlessSystemError } from "../error.ts";
import { isDirectory, isInside } from "./files.ts";

const WRONG_KIND = /^(?:EISDIR|ENOTDIR|EEXIST|ENOTEMPTY|ERR_FS_EISDIR)$/;

/**
 * Explains an error that came from a folder in the place of one of Baton's own files, or a file in the place of one of
 * its folders. Undefined for any other error, and for a path outside `ownFolders`.
 */
export function misplacedPathError(error: unknown, ownFolders: () => string[]): BatonError | undefined {
  if (!(error instanceof Error) || !WRONG_KIND.test(systemCode(error) ?? "")) return undefined;
  const given = "dest" in error && error.dest ? error.dest : "path" in error && error.path;
  if (typeof given !== "string") return undefined;
  const path = nearestExisting(given);
  const own = ownFolders().find((folder) => isInside(folder, path));
  if (own === undefined || (isDirectory(path) && path !== given)) return undefined;
  const [found, needed] = isDirectory(path) ? ["folder", "file"] : ["file", "folder"];
  return new BatonError("FILE_ERROR", `${path} is a ${found}, and Baton keeps a ${needed} there`, {
    hint: `delete it or move it out of ${path === own ? "the way" : own}, and run the command again`,
  });
}

function nearestExisting(path: string): string {
  return unlessSystemError(() => lstatSync(path)) || dirname(path) === path ? path : nearestExisting(dirname(path));
}
