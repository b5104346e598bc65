import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { locateGit } from "#git";
import { BatonError, type Context, isDirectory, isFile, realPath, requireInTree } from "#system";
import { CONFIG_NAME } from "./config.ts";

export function findConfigFile(context: Context): string | undefined {
  const chosen = context.settings.beansConfig;
  if (chosen === undefined) {
    const found = searchUpwards(context.directory, CONFIG_NAME, existsSync);
    if (found !== undefined) requireInRepository(context, found, "if you trust that file, name it with --config");
    return found;
  }
  const path = resolve(context.directory, chosen);
  if (isFile(path)) return path;
  throw new BatonError("NOT_FOUND", `there is no config file ${path}`, { hint: "check the value of --config" });
}

/** The store's directory. Only the `configured` one may be missing, since git does not track an empty folder. */
export function findRoot(context: Context, configured: string | undefined): string | undefined {
  const chosen = context.settings.beansPath;
  const root =
    chosen === undefined
      ? (configured ?? searchUpwards(context.directory, ".beans", isDirectory))
      : resolve(context.directory, chosen);
  if (root === undefined) return undefined;
  if (chosen === undefined && (configured === undefined || context.settings.beansConfig === undefined))
    requireInRepository(context, root, "if that is the store you mean, name it with --beans-path or BEANS_PATH");
  // The path must be the same before the directory is made as after, because the store's lock is named for it.
  if (isDirectory(root) || (root === configured && !existsSync(root))) return realPath(root);
  throw new BatonError("NO_BEANS_DIR", `the store ${root} is not a directory`, {
    hint:
      chosen === undefined
        ? `correct beans.path in ${CONFIG_NAME}`
        : "check --beans-path or BEANS_PATH; `baton init` with the same value makes the directory",
  });
}

/** A repository's own files may only point inside it. A path outside must come from a flag or a variable. */
function requireInRepository(context: Context, path: string, hint: string): void {
  const top = locateGit(context.directory)?.top;
  if (top !== undefined) requireInTree(top, path, hint);
}

/** Stops at the top of the working tree, or a worktree inside another would write to the outer one's store. */
function searchUpwards(directory: string, name: string, exists: (path: string) => boolean): string | undefined {
  const top = locateGit(directory)?.top;
  for (let folder = realPath(directory); ; folder = dirname(folder)) {
    if (exists(join(folder, name))) return join(folder, name);
    if (folder === top || folder === dirname(folder)) return undefined;
  }
}
