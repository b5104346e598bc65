// Packing loose objects. Each event leaves about ten, and one is its subject's whole tree, so they fill megabytes long
// before there are the 6,700 at which git packs by itself.

import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { namesIn, removePath } from "#system";
import { gitSetting, type Repository } from "../repository.ts";
import { LOG, tryGit } from "../run.ts";
import { statePath } from "../state-files.ts";

const WRITES_BETWEEN_PACKS = 32;
/** These keep the pause short where the user's own objects are loose. Those are left to git. */
const MOST = { objects: 2000, bytesEach: 512 * 1024 };

export function countWrite(repository: Repository): void {
  appendFileSync(statePath(repository, "unpacked-writes"), ".");
}

/** `ownRef` is the ref that was written to. A failure is ignored, since nothing depends on this. */
export async function packIfDue(repository: Repository, ownRef: string): Promise<void> {
  const counter = statePath(repository, "unpacked-writes");
  if ((statSync(counter, { throwIfNoEntry: false })?.size ?? 0) < WRITES_BETWEEN_PACKS) return;
  removePath(counter, { force: true });
  if (gitSetting(repository, "gc.auto") === "0") return;
  const objects = join(repository.commonDirectory, "objects");
  // They are listed by name, because `git repack` would walk the whole history to find them.
  const input = newestLooseObjects(objects, await latestTrees(repository, ownRef)).join("\n");
  if (input === "") return;
  await tryGit(repository, ["pack-objects", "--quiet", "--delta-base-offset", join(objects, "pack/pack")], {
    input: `${input}\n`,
  });
  await tryGit(repository, ["prune-packed", "--quiet"]);
  await tryGit(repository, ["pack-refs", "--all"]);
  // Git joins the packs once there are 50 of them.
  await tryGit(repository, ["maintenance", "run", "--auto", "--quiet"]);
}

/** The trees that the latest commits wrote. That of a long history is larger than the limit. */
async function latestTrees(repository: Repository, ref: string): Promise<Set<string>> {
  const range = [`--max-count=${2 * WRITES_BETWEEN_PACKS}`, "--no-merges", ref, "--"];
  const { stdout } = await tryGit(repository, [
    ...LOG,
    "--format=",
    "--raw",
    "-t",
    "--no-abbrev",
    "--no-renames",
    ...range,
  ]);
  return new Set(stdout.toString().match(/(?<=^:\d+ 040000 \w+ )\w+/gm));
}

function newestLooseObjects(objects: string, ownTrees: ReadonlySet<string>): string[] {
  const folders = namesIn(objects).filter((name) => /^[0-9a-f]{2}$/.test(name));
  const loose = folders.flatMap((folder) =>
    namesIn(join(objects, folder)).flatMap((name) => {
      const id = folder + name;
      const stats = /^[0-9a-f]+$/.test(name) && statSync(join(objects, folder, name), { throwIfNoEntry: false });
      return stats && (stats.size <= MOST.bytesEach || ownTrees.has(id)) ? { id, time: stats.mtimeMs } : [];
    }),
  );
  return loose
    .sort((a, b) => b.time - a.time)
    .slice(0, MOST.objects)
    .map(({ id }) => id);
}
