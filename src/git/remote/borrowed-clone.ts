// A clone of the remote that is made without a connection, from this clone's objects and the remote's list of refs.

import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { resolveAll } from "../objects.ts";
import { borrowObjects } from "../place.ts";
import type { Repository } from "../repository.ts";
import { type GitPlace, git, tryGit } from "../run.ts";
import type { RemoteListing } from "./listing.ts";
import { FETCH_OPTIONS, transferTimeout } from "./remote.ts";
import { isShallow } from "./shallow.ts";

/** It has those of the remote's branches and tags whose commits are here, and no ref or setting of this clone. */
export async function cloneFromListing(
  repository: Repository,
  { url, commit, listing }: { url: string; commit: string; listing: RemoteListing },
  folder: string,
): Promise<GitPlace> {
  const clone = { context: repository.context, top: folder };
  const format = `--object-format=${commit.length === 64 ? "sha256" : "sha1"}`;
  await git(repository, ["init", "--quiet", format, "--", folder], {
    environment: { GIT_DEFAULT_REF_FORMAT: "files" },
  });
  await git(clone, ["remote", "add", "--", "origin", url]);
  const directory = join(folder, ".git");
  borrowObjects(join(directory, "objects"), [repository.commonDirectory]);
  if (isShallow(repository)) copyFileSync(join(repository.commonDirectory, "shallow"), join(directory, "shallow"));
  const refs = await refsWithObjects(repository, url, listing);
  const head = refs.get(`refs/remotes/origin/${listing.defaultBranch}`);
  if (head) {
    refs.set(`refs/heads/${listing.defaultBranch}`, head);
    mkdirSync(join(directory, "refs/remotes/origin"), { recursive: true });
    writeFileSync(join(directory, "refs/remotes/origin/HEAD"), `ref: refs/remotes/origin/${listing.defaultBranch}\n`);
  }
  // One file, where `git update-ref` would write one for each of perhaps thousands of refs.
  writeFileSync(join(directory, "packed-refs"), [...refs].map(([ref, id]) => `${id} ${ref}\n`).join(""));
  return clone;
}

/** By the names that a clone gives them. The annotated tags of commits that are here are fetched, for `git describe`. */
async function refsWithObjects(
  repository: Repository,
  url: string,
  { refs }: RemoteListing,
): Promise<Map<string, string>> {
  async function findObjects(): Promise<Set<string | undefined>> {
    const ids = [...new Set(refs.values())];
    return new Set(await resolveAll(repository, ids));
  }
  let here = await findObjects();
  const listed = [...refs].filter(([ref]) => /^refs\/(?:heads|tags)\/[^^]+$/.test(ref));
  const tags = listed.filter(([ref, id]) => !here.has(id) && here.has(refs.get(`${ref}^{}`) ?? ""));
  if (tags.length > 0) {
    await tryGit(repository, ["fetch", ...FETCH_OPTIONS, "--refmap=", "--stdin", "--", url], {
      input: tags.map(([ref]) => `${ref}\n`).join(""),
      timeout: transferTimeout(repository),
    });
    here = await findObjects();
  }
  const present = listed.filter(([, id]) => here.has(id));
  return new Map(present.map(([ref, id]) => [ref.replace(/^refs\/heads\//, "refs/remotes/origin/"), id]));
}
