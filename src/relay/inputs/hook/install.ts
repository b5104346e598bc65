import { lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { type GitPlace, locateGit, statePath } from "#git";
import { BatonError, namesIn, realPath, removePath, renamePath, unlessMissing, writeAtomically } from "#system";
import {
  type HookedTree,
  type HookFolders,
  readHookFolders,
  restoreUserSetting,
  useBatonFolder,
} from "./hooks-path.ts";
import { DISPLACED, hookScript, isBatonHook, isExecutable, readHook, survivesRenaming } from "./script.ts";

export interface InstalledHook {
  path: string;
  /** The pre-push hook that was there before, which now runs after Baton's. */
  kept: string | null;
}

/** Git runs these from inside `.git`, when the clone receives a push. */
const RECEIVING_HOOKS = ["pre-receive", "update", "proc-receive", "post-receive", "post-update"];

/** Every hook of githooks(5) that git finds by name, except `push-to-checkout`, whose mere presence changes a push. */
const GIT_HOOKS = [
  ...["applypatch-msg", "pre-applypatch", "post-applypatch", "sendemail-validate"],
  ...["pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-commit"],
  ...["pre-rebase", "post-rewrite", "post-checkout", "post-merge", "pre-push"],
  ...["reference-transaction", "post-index-change", "pre-auto-gc"],
  ...["p4-changelist", "p4-prepare-changelist", "p4-post-changelist", "p4-pre-submit"],
  ...RECEIVING_HOOKS,
];

export async function installHook(place: GitPlace): Promise<InstalledHook> {
  const location = locateGit(place.top);
  if (location === undefined) throw new Error(`${place.top} is not a working tree`);
  const tree = { ...location, context: place.context };
  // This folder also records that the hook is wanted, for when another tool has overwritten the hook.
  mkdirSync(statePath(tree, "hooks"), { recursive: true });
  await restoreUserSetting(tree);
  const folders = await readHookFolders(tree);
  // The folder that `core.hooksPath` names may be tracked, or shared by every repository, so it is never written to.
  return (folders.settings.length === 0 && installInPlace(tree, folders.user)) || installForwarders(tree, folders);
}

/** The names of the hooks in a folder that git would run. */
export function hooksIn(folder: string): string[] {
  return namesIn(folder).filter((name) => /^[a-z0-9-]+$/.test(name) && isExecutable(join(folder, name)));
}

/** Undefined if the user's pre-push hook has to stay where it is. */
function installInPlace(tree: HookedTree, folder: string): InstalledHook | undefined {
  const path = join(folder, "pre-push");
  const displaced = path + DISPLACED;
  if (exists(path) && !isBatonHook(path)) {
    const isTaken = exists(displaced) && readHook(displaced) !== readHook(path);
    if (isTaken || !survivesRenaming(path)) return undefined;
    renamePath(path, displaced);
  } else if (exists(displaced) && !survivesRenaming(displaced)) {
    // Release 0.1 renamed every hook.
    renamePath(displaced, path);
    return undefined;
  }
  writeHook(tree, path, { name: "pre-push", forwards: false });
  return { path, kept: exists(displaced) ? displaced : null };
}

async function installForwarders(tree: HookedTree, folders: HookFolders): Promise<InstalledHook> {
  const folder = statePath(tree, "hooks");
  const userHooks = hooksIn(folders.user);
  const names = new Set([...GIT_HOOKS, ...userHooks]);
  for (const name of hooksIn(folder))
    if (!names.has(name) && isBatonHook(join(folder, name))) removePath(join(folder, name));
  for (const name of names) {
    const path = join(folder, name);
    // A tool such as `git lfs update --force` writes its scripts to whichever folder git is using.
    if (!isBatonHook(path) && readHook(path).startsWith("#!")) renamePath(path, path + DISPLACED);
    writeHook(tree, path, { name, forwards: true });
  }
  // The path that follows a move is relative to the top of the working tree, where receiving hooks do not run.
  const receives = userHooks.some((name) => name === "push-to-checkout" || RECEIVING_HOOKS.includes(name));
  await useBatonFolder(tree, folders, { followsMoves: !receives });
  const { active, settings } = await readHookFolders(tree);
  if (realPath(active) !== realPath(folder)) {
    throw new BatonError("HOOK_OVERRIDDEN", `git still takes its hooks from ${active}, so Baton's would not run`, {
      hint: `\`git config --show-origin core.hooksPath\` says where that ${settings.at(-1)?.scope} setting is; move it to the top of .git/config, and run the command again`,
    });
  }
  const kept = [join(folders.user, "pre-push"), join(folder, `pre-push${DISPLACED}`)].find(
    (path) => exists(path) && !isBatonHook(path),
  );
  return { path: join(folder, "pre-push"), kept: kept ?? null };
}

function writeHook({ context }: HookedTree, path: string, script: { name: string; forwards: boolean }): void {
  const text = hookScript({ ...script, executable: context.settings.executable });
  if (readHook(path) !== text || !isExecutable(path)) writeAtomically(path, text, { mode: 0o755 });
}

function exists(path: string): boolean {
  return unlessMissing(() => lstatSync(path)) !== undefined;
}
