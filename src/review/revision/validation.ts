// Rebuilding a revision's files, and running a check on exactly those.
import { statSync } from "node:fs";
import { join } from "node:path";
import { type CheckResult, checkOut, runCheck, writeFiles } from "#checks";
import { changesBetween, commitTree, takeSnapshot, workOutsideSnapshot } from "#git";
import type { Ledger } from "#ledger";
import { BatonError, namesIn, silent, stop, unlessMissing, withScratch } from "#system";
import { fetchRevisionTrees, type Revision } from "../catalogue.ts";
import type { ReviewEventOf } from "../events.ts";
import { briefId } from "../ids.ts";

export interface ValidationOptions {
  name: string;
  command: string;
  timeout: number | undefined;
  resultsFile?: string | undefined;
}

export interface ValidationResult extends CheckResult {
  /** The revision's files that changed in the working tree while the check ran. */
  edited?: string[];
}

/** What a shell exits with when it cannot start the command at all. */
const NOT_STARTED = [126, 127];

export async function rebuild(ledger: Ledger, revision: Revision, folder: string): Promise<void> {
  const { rerun, progress } = ledger.context;
  const isHalfBuilt = rerun.recall(folder).includes(revision.id);
  if ((namesIn(folder).length > 0 && !isHalfBuilt) || unlessMissing(() => statSync(folder))?.isDirectory() === false)
    throw new BatonError("EXISTS", `${folder} is not an empty folder`, { hint: "name a new folder, or an empty one" });
  const { to } = await fetchRevisionTrees(ledger, revision);
  rerun.note(folder, revision.id);
  for (const path of await writeFiles(ledger.repository, to, folder))
    progress.warn(`the submodule ${path} is left empty; \`git submodule update --init\` here fetches it`);
}

/** Runs a check in the working tree, which must be the revision. */
export async function checkRevision(
  ledger: Ledger,
  revision: Revision,
  { name, command, timeout, resultsFile }: ValidationOptions,
): Promise<ValidationResult> {
  const { repository, context } = ledger;
  const { to } = await fetchRevisionTrees(ledger, revision);
  const changed = await differencesFrom(ledger, revision);
  if (changed.length === 0) {
    const result = await runCheck(context, command, { name, directory: context.directory, timeout, resultsFile });
    if (!result.passed) return result;
    const { tree } = await takeSnapshot({ ...repository, context: silent(context) });
    const changes = tree === to ? [] : await changesBetween(repository, to, tree);
    return { ...result, edited: changes.flatMap(({ path, before }) => (before === undefined ? [] : path)) };
  }
  const id = briefId("rev", revision.id);
  throw stop("DRIFT", `the working tree no longer matches ${id}, so a check here would measure other code`, {
    details: changed.slice(0, 10),
    hint: "add --fresh to run it on the revision as it was captured, or capture the tree as it is now",
    facts: { changed: changed.slice(0, 100) },
  });
}

/** Where the working tree is not the revision. */
export async function differencesFrom(ledger: Ledger, revision: Revision): Promise<string[]> {
  const { repository } = ledger;
  const { to } = await fetchRevisionTrees(ledger, revision);
  const changes = await changesBetween(repository, to, (await takeSnapshot(repository)).tree);
  return [...changes.map(({ path }) => path), ...(await workOutsideSnapshot(repository)).edits];
}

export async function inFreshCheckout<T>(
  ledger: Ledger,
  revision: Revision,
  work: (top: string) => Promise<T>,
): Promise<T> {
  const { repository, context } = ledger;
  const { to } = await fetchRevisionTrees(ledger, revision);
  const parents = [revision.capture.payload.base.commit ?? []].flat();
  const commit = await commitTree(repository, to, { parents, message: "A revision under review" });
  return withScratch(context, async (scratch) =>
    work((await checkOut(repository, { commit, folder: join(scratch, "revision") })).top),
  );
}

/** A review tells a check that reached no verdict on the revision (`errored`) from one that failed. */
export function validationStatus(result: ValidationResult): ReviewEventOf<"validation">["payload"]["status"] {
  if (result.passed) return result.edited?.length ? "errored" : "passed";
  return result.timedOut || NOT_STARTED.includes(result.exitCode) ? "errored" : "failed";
}
