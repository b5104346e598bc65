// The git-lfs program, and the filter through which git has it turn pointers into content.
import { join } from "node:path";
import { oneLine, plural, readIfPresent, stop } from "#system";
import { gitSetting, isSwitchedOn, type Repository } from "../repository.ts";
import { type GitOptions, type GitPlace, git, gitOrUndefined } from "../run.ts";
import type { LfsPointer } from "./pointers.ts";

const FILTER = {
  "filter.lfs.process": "git-lfs filter-process",
  "filter.lfs.clean": "git-lfs clean -- %f",
  "filter.lfs.smudge": "git-lfs smudge -- %f",
  "filter.lfs.required": "true",
};

/** The same options, for a checkout that writes content whatever the user has set up or turned off. */
export function withLfsContent(options: GitOptions = {}): GitOptions {
  const settings = Object.entries({ ...FILTER, "lfs.fetchinclude": "", "lfs.fetchexclude": "" });
  return {
    ...options,
    config: [...(options.config ?? []), ...settings.flatMap(([key, value]) => ["-c", `${key}=${value}`])],
    environment: { ...options.environment, GIT_LFS_SKIP_SMUDGE: "0" },
  };
}

/** `--skip-repo` leaves the hooks alone. Without it, the command fails where there is a pre-push hook already. */
export const SET_UP_LFS = "git lfs install --local --skip-repo";

/** Also turns the pointers that are checked out into content. */
export function setUpLfsCommand({ context }: GitPlace): string {
  return `${SET_UP_LFS} && git lfs ${context.settings.offline ? "checkout" : "pull"}`;
}

/** Undefined if git-lfs is not installed. */
export async function lfsVersion(place: GitPlace): Promise<string | undefined> {
  return (await gitOrUndefined(place, ["lfs", "version"]))?.split(" ", 1)[0];
}

export function hasLfsFilter(repository: Repository): boolean {
  return ["process", "smudge"].some((step) => gitSetting(repository, `filter.lfs.${step}`) !== undefined);
}

/** Whether git's own checkouts here leave some LFS files as pointers, or leave them out. */
export function leavesLfsPointers(repository: Repository): boolean {
  const { GIT_LFS_SKIP_SMUDGE = "" } = repository.context.childEnvironment;
  return (
    !hasLfsFilter(repository) ||
    /^(?:true|yes|on|t|1)$/i.test(GIT_LFS_SKIP_SMUDGE) ||
    ["process", "smudge"].some((step) => gitSetting(repository, `filter.lfs.${step}`)?.includes("--skip")) ||
    ["lfs.fetchinclude", "lfs.fetchexclude"].some((key) => gitSetting(repository, key) !== undefined) ||
    ["lfs.skipdownloaderrors", "core.sparsecheckout"].some((key) => isSwitchedOn(repository, key)) ||
    /^\s*(?:fetch(?:in|ex)clude|skipdownloaderrors)\b/im.test(
      readIfPresent(join(repository.top, ".lfsconfig"))?.toString() ?? "",
    )
  );
}

/** Sets the filter up in one repository's own config. */
export async function addLfsFilter(place: GitPlace): Promise<void> {
  for (const setting of Object.entries(FILTER)) await git(place, ["config", "--local", ...setting]);
}

export async function requireLfsProgram(place: GitPlace, pointers: readonly LfsPointer[]): Promise<void> {
  if (await lfsVersion(place)) return;
  throw stop("LFS_NOT_SET_UP", `git-lfs is not installed, and is needed for ${nameLfsFiles(pointers)}`, {
    hint: `install git-lfs, run \`${setUpLfsCommand(place)}\`, and run the command again`,
  });
}

/** Without the filter, git would take a file's content for a change to its pointer. */
export async function requireLfsFilter(repository: Repository, pointers: readonly LfsPointer[]): Promise<void> {
  await requireLfsProgram(repository, pointers);
  if (hasLfsFilter(repository)) return;
  throw stop("LFS_NOT_SET_UP", `git-lfs is not set up in this clone, and is needed for ${nameLfsFiles(pointers)}`, {
    hint: `run \`${setUpLfsCommand(repository)}\`, and run the command again`,
  });
}

export function nameLfsFiles(pointers: readonly LfsPointer[]): string {
  const others = pointers.length > 1 ? ` and ${plural(pointers.length - 1, "other file")}` : "";
  return `${oneLine(pointers[0]?.path ?? "")}${others}`;
}
