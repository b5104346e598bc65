import { existsSync, lstatSync, renameSync } from "node:fs";
import { join, resolve } from "node:path";
import { type GitPlace, git, gitOrUndefined, locateGit, statePath } from "#git";
import { BatonError, namesIn, readIfPresent, shellWord, unlessMissing, writeAtomically } from "#system";
import hookText from "../../../templates/pre-push.sh" with { type: "text" };

export interface InstalledHook {
  path: string;
  /** The pre-push hook that was there before, which now runs after Baton's. */
  kept: string | null;
}

const BATON_MARK = "# Installed by Baton.";
const RENAMED_USER_HOOK = "pre-push.before-baton";
const USUAL_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "post-checkout", "post-merge"];

export async function installHook(place: GitPlace): Promise<InstalledHook> {
  const location = locateGit(place.top);
  if (location === undefined) throw new Error(`${place.top} is not a working tree`);
  const common = location.commonDirectory;
  const batonFolder = statePath(location, "hooks");
  const configured = await gitOrUndefined(place, ["config", "--type=path", "core.hooksPath"]);
  if (configured === undefined) return installInFolder(place, join(common, "hooks"));
  // The user's hooks folder may be tracked, or shared by every repository, so Baton's own folder forwards to it.
  const userFolder =
    configured === batonFolder ? await gitOrUndefined(place, ["config", "baton.hooksPath"]) : configured;
  const folder = resolve(place.top, userFolder ?? join(common, "hooks"));
  const call = (name: string): string => shellWord(join(userFolder ?? folder, name));
  for (const name of new Set([...USUAL_HOOKS, ...namesIn(folder).filter((each) => /^[a-z0-9-]+$/.test(each))])) {
    const forward = `[ ! -x ${call(name)} ] || exec ${call(name)} "$@"`;
    writeExecutable(join(batonFolder, name), `#!/bin/sh\n${BATON_MARK}\n${forward}\n`);
  }
  writeExecutable(join(batonFolder, "pre-push"), prePushScript(place, call("pre-push")));
  if (userFolder !== undefined) await git(place, ["config", "--local", "baton.hooksPath", userFolder]);
  await git(place, ["config", "--local", "core.hooksPath", batonFolder]);
  const userHook = join(folder, "pre-push");
  return { path: join(batonFolder, "pre-push"), kept: existsSync(userHook) ? userHook : null };
}

function installInFolder(place: GitPlace, folder: string): InstalledHook {
  const path = join(folder, "pre-push");
  const earlier = join(folder, RENAMED_USER_HOOK);
  const exists = (file: string): boolean => unlessMissing(() => lstatSync(file)) !== undefined;
  if (exists(path) && !readIfPresent(path)?.includes(BATON_MARK)) {
    if (exists(earlier)) {
      throw new BatonError("EXISTS", `both ${path} and ${earlier} are hooks of your own, and Baton can keep only one`, {
        hint: "join the two in the second, remove the first, and run the command again",
      });
    }
    renameSync(path, earlier);
  }
  writeExecutable(path, prePushScript(place, `"$(dirname "$0")/${RENAMED_USER_HOOK}"`));
  return { path, kept: exists(earlier) ? earlier : null };
}

/** Unlike the other templates, a repository cannot override this one, because it is a program. */
function prePushScript({ context }: GitPlace, earlier: string): string {
  return hookText
    .replace("{{executable}}", () => shellWord(context.settings.executable))
    .replace("{{earlier}}", () => earlier);
}

function writeExecutable(path: string, text: string): void {
  writeAtomically(path, text, { mode: 0o755 });
}
