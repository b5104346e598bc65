import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Repository, statePath } from "#git";
import { findProgram, isDirectory } from "#system";
import { type HookedTree, isBatonFolder, readHookFolders } from "./hooks-path.ts";
import { hooksIn } from "./install.ts";
import { DISPLACED, executableOfHook, isBatonHook, isExecutable, survivesRenaming } from "./script.ts";

/** It starts no process, so that a clone without the hook pays nothing for being asked. */
export function wasHookInstalled(tree: HookedTree & Partial<Pick<Repository, "gitConfig">>): boolean {
  const inPlace = join(tree.commonDirectory, "hooks/pre-push");
  return (
    existsSync(statePath(tree, "hooks")) ||
    isBatonHook(inPlace) ||
    existsSync(inPlace + DISPLACED) ||
    (tree.gitConfig ?? []).some(({ key, value }) => key === "core.hookspath" && isBatonFolder(value))
  );
}

/** What is wrong with a hook that was installed, if anything. `installHook` mends each of these. */
export async function findHookFault(tree: HookedTree): Promise<string | undefined> {
  const { active, user } = await readHookFolders(tree);
  const path = join(active, "pre-push");
  if (isBatonFolder(active) && !isDirectory(active))
    return `every git hook is off, Baton's and yours, because core.hooksPath names ${active}, which is gone`;
  if (!isBatonHook(path) || !isExecutable(path))
    return `Baton's push hook is off, so \`git push\` ignores the limits: git looks for it at ${path}`;
  const executable = executableOfHook(path);
  if (!isExecutable(executable) && !findProgram("baton", tree.context.childEnvironment))
    return `Baton's push hook cannot run, because ${executable} is gone and baton is not on PATH`;
  if (!isBatonFolder(active)) {
    const isBroken = existsSync(path + DISPLACED) && !survivesRenaming(path + DISPLACED);
    return isBroken ? `your hook ${path}${DISPLACED} may not work under that name` : undefined;
  }
  const skipped = hooksIn(user).filter((name) => !isBatonHook(join(active, name)));
  return skipped.length > 0 ? `git does not run these hooks of ${user}: ${skipped.join(", ")}` : undefined;
}
