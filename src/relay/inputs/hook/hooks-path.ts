// Points git at Baton's hooks folder, without changing the user's `core.hooksPath`.
//
// Baton's value is in a file that the config includes only while the clone is where that value says. So if the clone
// is moved, or the folder is deleted, git goes back to the user's hooks. The include comes last, so it also outlasts a
// tool that sets `core.hooksPath` again, as husky does at every `npm install`.
import { basename, join, resolve } from "node:path";
import { type GitLocation, type GitPlace, git, gitOrUndefined, inPairs, statePath } from "#git";
import { realPath, sha256, slashPath, writeAtomically } from "#system";

export type HookedTree = GitPlace & GitLocation;

export interface HookFolders {
  /** Where git looks for hooks now. */
  active: string;
  /** Where git would look without Baton. */
  user: string;
  /** The values of `core.hooksPath`. The last one wins. */
  settings: { scope: string; value: string }[];
}

/** Also true of the place where Baton's folder was before the clone moved. */
export function isBatonFolder(path: string): boolean {
  return /[\\/]baton[\\/]hooks$/.test(path);
}

export async function readHookFolders(tree: HookedTree): Promise<HookFolders> {
  const args = ["config", "--type=path", "--show-scope", "-z", "--get-all", "core.hooksPath"];
  const records = (await gitOrUndefined(tree, args))?.split("\0").slice(0, -1) ?? [];
  const settings = inPairs(records).map(([scope, value]) => ({ scope, value }));
  const folderOf = (setting: { value: string } | undefined): string =>
    setting ? resolve(tree.top, setting.value || "/") : join(tree.commonDirectory, "hooks");
  const user = folderOf(settings.findLast(({ value }) => !isBatonFolder(value)));
  return { active: folderOf(settings.at(-1)), user, settings };
}

/** Release 0.1 overwrote `core.hooksPath` with an absolute path, and saved the user's value in `baton.hooksPath`. */
export async function restoreUserSetting(tree: HookedTree): Promise<void> {
  const written = await gitOrUndefined(tree, ["config", "--local", "--no-includes", "core.hooksPath"]);
  if (written === undefined || !isBatonFolder(written)) return;
  const saved = await gitOrUndefined(tree, ["config", "baton.hooksPath"]);
  const inherited = (await readHookFolders(tree)).settings.findLast(({ scope }) => /^(global|system)$/.test(scope));
  const wasLocal = saved !== undefined && !isBatonFolder(saved) && saved !== inherited?.value;
  const change = wasLocal ? ["--replace-all", "core.hooksPath", saved] : ["--unset-all", "core.hooksPath"];
  await git(tree, ["config", "--local", ...change]);
}

/** With `followsMoves`, the main working tree goes on using the folder wherever the clone is moved. */
export async function useBatonFolder(
  tree: HookedTree,
  { settings }: HookFolders,
  { followsMoves }: { followsMoves: boolean },
): Promise<void> {
  const folder = realPath(statePath(tree, "hooks"));
  const common = realPath(tree.commonDirectory);
  const isPerTree = settings.some(({ scope }) => scope === "worktree");
  const config = ["config", isPerTree ? "--worktree" : "--local"];

  async function include(name: string, value: string, gitDirectories: readonly string[]): Promise<void> {
    const file = join(folder, `${name}.gitconfig`);
    writeAtomically(file, `[core]\n\thooksPath = "${value.replace(/["\\]/g, "\\$&")}"\n`);
    const path = slashPath(isPerTree ? realPath(tree.gitDirectory) : common, file);
    for (const key of gitDirectories.map((pattern) => `includeIf.gitdir:${pattern}.path`)) {
      // Adding it anew moves it to the end of the config.
      await gitOrUndefined(tree, [...config, "--fixed-value", "--unset-all", key, path]);
      await git(tree, [...config, "--add", key, path]);
    }
  }

  // Release 0.1 reads this, if it installs its hooks again.
  const userValue = settings.findLast(({ value }) => !isBatonFolder(value))?.value;
  if (userValue === undefined) await gitOrUndefined(tree, ["config", "--local", "--unset-all", "baton.hooksPath"]);
  else await git(tree, ["config", "--local", "baton.hooksPath", userValue]);
  // A relative path works only in a main working tree, because a linked one's `.git` is a file.
  const isLinked = tree.gitDirectory !== tree.commonDirectory;
  const isUsualLayout = isLinked ? basename(common) === ".git" : common === join(tree.top, ".git");
  if (followsMoves && isUsualLayout) await include("moved", ".git/baton/hooks", ["**/.git"]);
  const here = (process.platform === "win32" ? common.replaceAll("\\", "/") : common).replace(/[*?[\\]/g, "\\$&");
  // Each place where the clone is mounted has a file of its own.
  await include(`at-${sha256(common).slice(0, 8)}`, folder, [here, `${here}/`]);
}
