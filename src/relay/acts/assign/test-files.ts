// Telling the coordinator which files a proof will take for tests.

import { isBeanFile } from "#beans";
import { listTestFiles, matchesGlob } from "#checks";
import { type Repository, resolve } from "#git";
import { type Contract, IN_PLACE } from "#relay/contract";
import type { SyncedRelay } from "#relay/store";
import { oneLine, plural } from "#system";
import { changeRules } from "../checks/base.ts";
import { checksOf } from "../checks/commands.ts";

interface TestFileOptions {
  contract: Contract;
  store: Parameters<typeof isBeanFile>[0];
  branch: string;
  commit: string;
}

const MAX_PLACES = 6;

export async function describeTestFiles(repository: Repository, options: TestFileOptions): Promise<void> {
  const { contract, store, branch, commit } = options;
  const { progress } = repository.context;
  const { proof, test_files: testGlobs = [], may_change = [] } = contract;
  const checks = checksOf(contract);
  if (proof && checks.length === 0) progress.warn("only a check can prove the work, and Done when has none");
  if ((!proof && testGlobs.length === 0) || ![branch, IN_PLACE].includes(contract.check_on)) return;
  const rules = { checks, testGlobs, isBookkeeping: (path: string) => isBeanFile(store, path) };
  const { testFiles } = await listTestFiles(repository, commit, rules);
  const places = [...Map.groupBy(testFiles, (path) => path.replace(/\/.*/s, "/"))].map(([folder, paths]) =>
    paths.length === 1 ? paths.join("") : `${paths.length} under ${folder}`,
  );
  const listed = `${places.slice(0, MAX_PLACES).join(", ")}${places.length > MAX_PLACES ? " and others" : ""}`;
  progress.say(
    testFiles.length > 0
      ? oneLine(
          `Counting ${plural(testFiles.length, "file")} as part of the tests: ${listed}. --tests GLOB adds to them, and --tests '!GLOB' takes away.`,
        )
      : "Found no test file. If there are some, name them with --tests GLOB.",
  );
  warnOfUnmatched(repository, [...testGlobs, ...may_change], testFiles);
}

/** For a note that lets test files change. */
export async function checkMayChange({ ledger, relay, tip }: SyncedRelay, globs: readonly string[]): Promise<void> {
  if (tip === undefined || globs.length === 0) return;
  const { repository } = ledger;
  const start = (await resolve(repository, relay.firstClaim?.payload.tip ?? tip)) ?? tip;
  warnOfUnmatched(repository, globs, (await listTestFiles(repository, start, changeRules(relay))).testFiles);
}

function warnOfUnmatched({ context }: Repository, globs: readonly string[], testFiles: readonly string[]): void {
  // A Rust source is no test file, but may hold tests.
  for (const glob of globs.filter((each) => !/^!|\.rs$/.test(each)))
    if (!testFiles.some((path) => matchesGlob(path, glob))) context.progress.warn(`${glob} matches no test file`);
}
