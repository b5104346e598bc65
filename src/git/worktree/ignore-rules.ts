// Asking git which paths the `.gitignore` files of an earlier commit would ignore.
import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256, unlessSystemError, withScratch } from "#system";
import { isTreePath } from "../names.ts";
import { readBlobs } from "../objects.ts";
import type { Repository } from "../repository.ts";
import { gitError, gitErrorLines, tryGit } from "../run.ts";
import { ISOLATED } from "./snapshot.ts";

/** The content of each `.gitignore`, by its path. */
type RuleFiles = [path: string, content: Buffer][];

/** `a/` and `a/b/`, for `a/b/c`. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
}

/**
 * The paths that the rules of any of `commits`, or today's, ignore. `visible` are paths that today's rules are known to
 * let through, which saves asking git where the rules have not changed.
 */
export async function ignoredByRules(
  repository: Repository,
  paths: readonly string[],
  { commits, visible }: { commits: readonly string[]; visible: ReadonlySet<string> },
): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const names = ["", ...new Set(paths.flatMap(foldersOf))].map((folder) => `${folder}.gitignore`).filter(isTreePath);
  const present = (contents: readonly (Buffer | undefined)[]): RuleFiles =>
    names.flatMap((name, index) => (contents[index] ? [[name, contents[index]]] : []));
  const today = present(names.map((name) => readRuleFile(join(repository.top, name))));
  const asked = new Set([digestOf(today)]);
  const notVisible = paths.filter((path) => !visible.has(path));
  const ignored = new Set(await checkIgnore(repository, today, notVisible));
  for (const commit of new Set(commits)) {
    const blobs = names.map((name) => `${commit}:${name}`);
    const files = present(await readBlobs(repository, blobs));
    if (asked.has(digestOf(files))) continue;
    asked.add(digestOf(files));
    for (const path of await checkIgnore(repository, files, paths)) ignored.add(path);
  }
  return ignored;
}

/** Git does not follow a `.gitignore` that is a link. */
function readRuleFile(path: string): Buffer | undefined {
  return unlessSystemError(() => (lstatSync(path).isFile() ? readFileSync(path) : undefined));
}

function digestOf(files: RuleFiles): string {
  return sha256(JSON.stringify(files.map(([path, content]) => [path, content.toString("latin1")])));
}

/** Git is given a working tree that has only the rule files. It adds `info/exclude` and `core.excludesFile` itself. */
async function checkIgnore(repository: Repository, files: RuleFiles, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  return withScratch(repository.context, async (top) => {
    for (const [path, content] of files) {
      mkdirSync(dirname(join(top, path)), { recursive: true });
      writeFileSync(join(top, path), content);
    }
    const result = await tryGit(
      { context: repository.context, top },
      ["check-ignore", "--no-index", "-z", "--stdin"],
      // With `./` in front, a name that begins with a colon is not read as a pathspec's magic.
      {
        ...ISOLATED,
        input: paths.map((path) => `./${path}\0`).join(""),
        environment: { GIT_DIR: repository.gitDirectory, GIT_WORK_TREE: top },
      },
    );
    if (result.exitCode > 1) throw gitError(`git check-ignore failed in ${repository.top}`, gitErrorLines(result));
    return result.stdout
      .toString()
      .split("\0")
      .flatMap((path) => path.slice("./".length) || []);
  });
}
