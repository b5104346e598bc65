import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isFile, namesIn, readIfPresent, realPath } from "#system";

export interface GitLocation {
  /** The top of the working tree. */
  top: string;
  /** This working tree's own git directory. */
  gitDirectory: string;
  /** The git directory that all of the repository's working trees share. */
  commonDirectory: string;
}

/** Reads `.git` directly, because starting git would cost a store command more than all its other work. */
export function locateGit(directory: string): GitLocation | undefined {
  for (let top = realPath(directory); ; top = dirname(top)) {
    const gitDirectory = gitDirectoryOf(top);
    if (gitDirectory !== undefined && existsSync(join(gitDirectory, "HEAD"))) {
      const common = readIfPresent(join(gitDirectory, "commondir"))?.toString().trim() ?? ".";
      return { top, gitDirectory, commonDirectory: resolve(gitDirectory, common) };
    }
    if (dirname(top) === top) return undefined;
  }
}

function gitDirectoryOf(top: string): string | undefined {
  const path = join(top, ".git");
  if (!isFile(path)) return path;
  const pointer = /^gitdir: (.+)/.exec(readIfPresent(path)?.toString() ?? "")?.[1];
  return pointer === undefined ? undefined : resolve(top, pointer.trim());
}

/** The top of the working tree, or outside git, the directory itself. `.baton/` is looked for there. */
export function topOrHere(directory: string): string {
  return locateGit(directory)?.top ?? directory;
}

/** Every working tree of this clone that is still on disk. */
export function workingTrees({ commonDirectory }: GitLocation): GitLocation[] {
  const linked = join(commonDirectory, "worktrees");
  const pointers = namesIn(linked).flatMap((name) => {
    const pointer = readIfPresent(join(linked, name, "gitdir"))
      ?.toString()
      .trim();
    return pointer ? resolve(linked, name, pointer) : [];
  });
  return [commonDirectory, ...pointers].flatMap((dotGit) => {
    const tree = existsSync(dotGit) ? locateGit(dirname(dotGit)) : undefined;
    return tree?.commonDirectory === commonDirectory ? tree : [];
  });
}
