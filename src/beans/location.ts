import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { locateGit } from "../git/locate.ts";
import type { Context } from "../system/context.ts";
import { BatonError } from "../system/error.ts";
import { realPath, unlessMissing } from "../system/files.ts";
import { CONFIG_NAME } from "./config.ts";

export function findConfigFile(context: Context): string | undefined {
  const chosen = context.settings.beansConfig;
  if (chosen === undefined) return searchUpwards(context.directory, CONFIG_NAME, existsSync);
  const path = resolve(context.directory, chosen);
  if (unlessMissing(() => statSync(path))?.isFile()) return path;
  throw new BatonError("NOT_FOUND", `there is no config file ${path}`, { hint: "check the value of --config" });
}

/** The store's directory, given where a config file puts it. Only that one may be missing: git keeps no empty folder. */
export function findRoot(context: Context, configured: string | undefined): string | undefined {
  const chosen = context.settings.beansPath;
  const root =
    chosen === undefined
      ? (configured ?? searchUpwards(context.directory, ".beans", isDirectory))
      : resolve(context.directory, chosen);
  if (root === undefined) return undefined;
  if (isDirectory(root) || (root === configured && !existsSync(root))) return resolveLinks(root);
  throw new BatonError("NO_BEANS_DIR", `the store ${root} is not a directory`, {
    hint:
      chosen === undefined
        ? `correct beans.path in ${CONFIG_NAME}`
        : "check --beans-path or BEANS_PATH; `baton init` with the same value makes the directory",
  });
}

/** Stops at the top of the working tree, or a worktree inside another would write to the outer one's store. */
function searchUpwards(directory: string, name: string, exists: (path: string) => boolean): string | undefined {
  const top = locateGit(directory)?.top;
  for (let folder = realPath(directory); ; folder = dirname(folder)) {
    if (exists(join(folder, name))) return join(folder, name);
    if (folder === top || folder === dirname(folder)) return undefined;
  }
}

function isDirectory(path: string): boolean {
  return unlessMissing(() => statSync(path))?.isDirectory() ?? false;
}

/** The same before the directory is made as after, because the store's lock is named for it. */
function resolveLinks(path: string): string {
  if (path === dirname(path)) return path;
  return unlessMissing(() => realpathSync(path)) ?? join(resolveLinks(dirname(path)), basename(path));
}
