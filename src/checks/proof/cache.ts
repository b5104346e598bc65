// The runs that this clone has itself made of a tree, so that a second proof need not repeat them.
import { statSync } from "node:fs";
import { join } from "node:path";
import { cacheIn, type Repository, statePath } from "#git";
import { namesIn, removePath, sha256, unlessSystemError } from "#system";
import type { RepeatedRun } from "./compare.ts";
import type { Variant } from "./variants.ts";

export interface VariantCache {
  read(variant: Variant): RepeatedRun[] | undefined;
  write(variant: Variant, runs: RepeatedRun[]): void;
}

const FOLDER = "proof";
const MAX_ENTRIES = 60;

/** `conditions` is everything besides the variant that a result depends on: the base's files, and the commands. */
export function variantCache(repository: Repository, conditions: object): VariantCache {
  const cacheOf = ({ differences }: Variant) =>
    cacheIn<RepeatedRun[]>(repository, `${FOLDER}/${sha256(JSON.stringify([conditions, differences]))}`);
  return {
    read: (variant) => cacheOf(variant).read()?.data,
    write(variant, runs) {
      // A time-out may have been the machine's fault, and a flaky run is worth another try.
      const isSettled = runs.every(({ first, second }) => first.outcome !== "timeout" && !second?.passed);
      if (!isSettled) return;
      cacheOf(variant).write(runs);
      unlessSystemError(() => removeOldest(statePath(repository, "cache", FOLDER)));
    },
  };
}

function removeOldest(folder: string): void {
  const entries = namesIn(folder).map((name) => ({ name, written: statSync(join(folder, name)).mtimeMs }));
  for (const { name } of entries.sort((a, b) => b.written - a.written).slice(MAX_ENTRIES))
    removePath(join(folder, name));
}
