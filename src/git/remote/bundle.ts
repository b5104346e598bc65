// Git's bundle files.

import { copyFileSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { BatonError, randomToken, removePath, renamePath, withScratch } from "#system";
import { BUNDLED_LFS_REF, commitLfsObjects } from "../lfs/bundle.ts";
import { bareAt, borrowObjects } from "../place.ts";
import { initBare, objectFormat, type Repository } from "../repository.ts";
import { git, gitErrorLines, tryGit } from "../run.ts";
import { FETCH_OPTIONS } from "./remote.ts";

export interface BundleContents {
  /** The commit of each ref, by its name in the bundle. */
  refs: ReadonlyMap<string, string>;
  /** The branch that a clone of the bundle checks out. */
  head: string | undefined;
  /** Commits whose history the reader has. */
  since: readonly string[];
  /** Other bare repositories that some of the commits are in. */
  stores: readonly string[];
  /** The LFS store of each LFS object to carry, by the object's id. */
  lfs: ReadonlyMap<string, string>;
}

/** The refs are made in a repository that borrows the objects, since a bundle can name only refs that exist. */
export function writeBundle(
  repository: Repository,
  path: string,
  { refs, head, since, stores, lfs }: BundleContents,
): Promise<void> {
  return withScratch(repository.context, async (top) => {
    const place = bareAt(repository.context, top);
    const inBare = (args: string[], input = ""): Promise<string> => git(place, args, { input });
    await initBare(place, await objectFormat(repository));
    borrowObjects(join(top, "objects"), [repository.commonDirectory, ...stores]);
    const shallow = join(repository.commonDirectory, "shallow");
    if (existsSync(shallow)) copyFileSync(shallow, join(top, "shallow"));
    await inBare(["update-ref", "--stdin"], [...refs].map(([ref, commit]) => `update ${ref} ${commit}\n`).join(""));
    if (lfs.size > 0) await inBare(["update-ref", BUNDLED_LFS_REF, await commitLfsObjects(repository, place, lfs)]);
    await inBare(["symbolic-ref", "HEAD", `refs/heads/${head ?? randomToken(8)}`]);
    const temporary = join(dirname(path), `.baton-${randomToken(6)}.tmp`);
    try {
      await inBare(["bundle", "create", "--quiet", temporary, "--all", ...since.map((commit) => `^${commit}`)]);
      renamePath(temporary, path);
    } finally {
      removePath(temporary, { force: true });
    }
  });
}

/** Takes in a bundle's objects and moves no ref. Returns the commit of each ref that it names. */
export async function readBundle(repository: Repository, path: string): Promise<Map<string, string>> {
  const listing = await tryGit(repository, ["bundle", "list-heads", path]);
  const heads = listing.stdout.toString().matchAll(/^([0-9a-f]+) (refs\/\S+)$/gm);
  const refs = new Map(heads.map(([, commit = "", ref = ""]) => [ref, commit]));
  const format = [...refs.values()].some((commit) => commit.length === 64) ? "sha256" : "sha1";
  if (refs.size > 0 && format !== (await objectFormat(repository))) {
    throw new BatonError("INVALID_BUNDLE", `${path} is of a repository that uses ${format}, and this one does not`, {
      hint: `apply it in a clone of that repository, or in a new one after \`git init --object-format=${format}\``,
    });
  }

  const args = ["fetch", ...FETCH_OPTIONS, "--stdin", "--", path];
  const fetched =
    refs.size === 0 ? listing : await tryGit(repository, args, { input: `${[...refs.keys()].join("\n")}\n` });
  if (fetched.exitCode === 0 && refs.size > 0) return refs;
  throw new BatonError("INVALID_BUNDLE", `git cannot read ${path} into this repository`, {
    details: gitErrorLines(fetched),
    hint: "copy the file again if it was cut short; if it builds on commits that are not here, fetch those, or have it made without --since",
  });
}
