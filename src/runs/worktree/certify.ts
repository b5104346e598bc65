// A check's pass counts only if the files that it ran on are those of the commit.

import { addedPaths, changesBetween, readIgnoreRecord, type Snapshot, workOutsideSnapshot } from "#git";
import { oneLine } from "#system";
import type { AttemptResult } from "../events.ts";
import type { RunLog } from "../log.ts";
import { isOnBranch } from "./branch.ts";
import { type RunTree, resultsFiles, snapshotRunTree } from "./tree.ts";

const MAX_NAMED = 10;
const MAX_CREATED = 200;

/** What a check would see and a commit would lack, in sentences. */
export async function describeUncommittable({ ledger: { repository }, run }: RunLog, tree: RunTree): Promise<string[]> {
  const record = readIgnoreRecord(repository).run;
  const nested = tree.nested.filter((path) => !(record?.id === run.id && record.nested.includes(path)));
  return [
    ...(await workOutsideSnapshot(repository)).edits,
    ...nested.map((path) => `${path} is a repository of its own, and is left out`),
  ];
}

/** Compares the files after a check with those `before` it. What a check of this run made, a check may make again. */
export async function effectsOfCheck(
  log: RunLog,
  before: Snapshot,
): Promise<Pick<AttemptResult, "created"> & { edited: string[] }> {
  const { ledger, run } = log;
  if (!(await isOnBranch(log))) return { edited: ["another branch was checked out while the check ran"] };
  const after = await snapshotRunTree(log, { quiet: true });
  const changes = after.tree === before.tree ? [] : await changesBetween(ledger.repository, before.tree, after.tree);
  const outputs = new Set([...resultsFiles(run), ...run.attempts.flatMap(({ result }) => result?.created ?? [])]);
  const unexpected = changes.filter(({ path }) => !outputs.has(path));
  const created = addedPaths(unexpected);
  return {
    created: created.length > 0 ? created.slice(0, MAX_CREATED) : undefined,
    edited: unexpected
      .flatMap(({ path, before }) => (before === undefined ? [] : `${oneLine(path)} changed while the check ran`))
      .slice(0, MAX_NAMED),
  };
}
