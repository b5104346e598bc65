import { resolve, win32 } from "node:path";
import type { Environment } from "../context.ts";
import { isFile } from "../disk/files.ts";
import { BatonError } from "../error.ts";

/** Where Git for Windows keeps `git.exe`, and what `git --exec-path` prints, under the top of its installation. */
const IN_GIT = /\\(?:cmd|(?:(?:mingw|ucrt|clang|clangarm)(?:32|64)\\|usr\\)?(?:bin|libexec\\git-core))$/i;

export function isProgramPath(name: string): boolean {
  return name.includes("/") || (process.platform === "win32" && name.includes("\\"));
}

/** On Windows this also finds `sh`, `ssh-keygen` and the other programs that git brings and does not put on PATH. */
export function findProgram(name: string, environment: Environment, directory?: string): string | undefined {
  const found = Bun.which(name, { PATH: environment.PATH ?? "", ...(directory && { cwd: directory }) }) ?? undefined;
  if (found !== undefined || process.platform !== "win32") return found;
  if (!isProgramPath(name)) return Bun.which(name, { PATH: gitTools(environment).join(";") }) ?? undefined;
  // A script has no extension that Windows knows.
  return [resolve(directory ?? "", name)].find(isFile);
}

/** The folders that may hold `sh`, given the folder of one of git's programs. The first one's also sets up PATH. */
export function toolFoldersBeside(gitFolder: string): string[] {
  const folder = win32.normalize(gitFolder);
  return IN_GIT.test(folder) ? ["\\bin", "\\usr\\bin"].map((tools) => folder.replace(IN_GIT, tools)) : [];
}

/** The folders of the `sh` that came with git on Windows. */
export function gitTools(environment: Environment): string[] {
  const git = Bun.which("git", { PATH: environment.PATH ?? "" });
  if (git === null) return [];
  const withShell = (folder: string): string[] =>
    toolFoldersBeside(folder).filter((each) => isFile(win32.join(each, "sh.exe")));
  const beside = withShell(win32.dirname(git));
  if (beside.length > 0) return beside;
  // A package manager, such as Scoop, puts only a shim on PATH.
  return withShell(Bun.spawnSync([git, "--exec-path"], { env: environment }).stdout.toString().trim());
}

export function cannotStartError(program: string, directory: string): BatonError {
  const comesWithGit = process.platform === "win32" && ["git", "sh"].includes(program);
  return new BatonError("PROGRAM_MISSING", `cannot start ${program} in ${directory}`, {
    hint: comesWithGit
      ? "install Git for Windows, and check that git is on PATH"
      : `install ${program}, and check that it is on PATH`,
  });
}
