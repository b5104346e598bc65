// LFS objects in a git bundle: one commit, with a file for each object that is named by its SHA-256.
import { createHash } from "node:crypto";
import { closeSync, openSync, writeFileSync } from "node:fs";
import { BatonError, startProgram } from "#system";
import { writeCommit } from "../commit.ts";
import type { Repository } from "../repository.ts";
import { type GitPlace, gitEnvironment, gitList } from "../run.ts";
import { addLfsObject, hasLfsObject, lfsObjectPath, lfsStoreOf } from "./store.ts";

export const BUNDLED_LFS_REF = "refs/baton-bundle/lfs";

/** Writes the commit in `bare`. `stores` has the store of each object, by the object's id. */
export async function commitLfsObjects(
  repository: Repository,
  bare: GitPlace,
  stores: ReadonlyMap<string, string>,
): Promise<string> {
  const input = [...stores].map(([oid, store]) => `${lfsObjectPath(store, oid)}\n`).join("");
  const ids = await gitList(bare, ["hash-object", "-w", "--no-filters", "--stdin-paths"], { input });
  const files = [...stores.keys()].map((path, index) => ({ path, id: ids[index] ?? "" }));
  return writeCommit({ ...repository, ...bare }, { parents: [], files, message: "The LFS objects of this bundle" });
}

/** Puts the objects of such a commit in this clone's store. */
export async function unpackLfsObjects(repository: Repository, commit: string): Promise<void> {
  const store = await lfsStoreOf(repository);
  for (const record of await gitList(repository, ["ls-tree", "--full-tree", "--long", "-z", commit])) {
    const [, id = "", size, oid] = /^\d+ blob (\w+) +(\d+)\t([0-9a-f]{64})$/.exec(record) ?? [];
    if (oid === undefined || hasLfsObject(store, { oid, size: Number(size), path: oid })) continue;
    await addLfsObject(store, oid, async (file) => {
      if ((await saveBlob(repository, id, file)) === oid) return;
      throw new BatonError("INVALID_BUNDLE", `the bundle's LFS object ${oid.slice(0, 10)} does not match its name`, {
        hint: "have `git lfs fsck` run where the bundle was made, and the bundle made again",
      });
    });
  }
}

/** Streams a blob to a file, since it may be too large for memory. Returns the SHA-256 of what was written. */
async function saveBlob(place: GitPlace, id: string, file: string): Promise<string> {
  const options = { directory: place.top, environment: gitEnvironment(place, "cat-file") };
  const hash = createHash("sha256");
  const descriptor = openSync(file, "wx");
  try {
    for await (const chunk of startProgram(["git", "cat-file", "blob", id], options, "ignore").stdout) {
      hash.update(chunk);
      writeFileSync(descriptor, chunk);
    }
  } finally {
    closeSync(descriptor);
  }
  return hash.digest("hex");
}
