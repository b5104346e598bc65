// The one runner of checks. The relay, reviews and runs all take their verdict from here.

import { type Context, excerpt, oneLine, parseDuration, realPath, runShell, truncate, withoutSecrets } from "#system";
import type { FailedCheck, FailureMessage } from "./results/failure-messages.ts";
import type { TestResults } from "./results/read.ts";
import { readResultsFiles, stampResultsFiles } from "./results-files.ts";
import { readTestStatement } from "./test-source.ts";
import { DEFAULT_CHECK_TIMEOUT } from "./timeout.ts";

export type { NamedTest, TestTotals } from "./results/tests.ts";

export interface CheckOptions {
  name: string;
  directory: string;
  /** Milliseconds. */
  timeout: number | undefined;
  /** The JUnit XML or TAP file that the check writes, or a glob for several, relative to `directory`. */
  resultsFile?: string | undefined;
  /** The `resultsStamp` of each earlier run of this check. */
  earlierStamps?: readonly (string | undefined)[];
}

/** Every text in it is redacted and short enough to store. */
export interface CheckResult extends TestResults {
  /** It exited 0 in time, and neither its closing totals nor its results file report a failure. */
  passed: boolean;
  exitCode: number;
  timedOut: boolean;
  /** Milliseconds. */
  duration: number;
  /** The end of stdout and stderr. */
  output: string;
  /** Its first few distinct failures. Left out if it passed. */
  failures?: FailureMessage[] | undefined;
  /** For a failure that names and counts no test: equal for two outputs that differ only in times and paths. */
  outputDigest?: string;
  /** The results file's modification time and size, which tell it from a later one. A glob has none. */
  resultsStamp: string | undefined;
}

const MAX_BYTES_READ = 32 * 1024 * 1024;

export async function runCheck(context: Context, command: string, options: CheckOptions): Promise<CheckResult> {
  const {
    name,
    directory,
    timeout = parseDuration(DEFAULT_CHECK_TIMEOUT) ?? 0,
    resultsFile,
    earlierStamps = [],
  } = options;
  const stampsBefore = stampResultsFiles(directory, resultsFile);
  const started = performance.now();
  const ended = await runShell(context, command, { directory, timeout, label: `Check ${name}`, keep: MAX_BYTES_READ });
  const duration = Math.round(performance.now() - started);
  const { exitCode, timedOut } = ended;

  const stamps = stampResultsFiles(directory, resultsFile);
  const resultsStamp = stamps.get(resultsFile ?? "");
  // A check that does not build leaves the previous run's files in place.
  const written = [...stamps].flatMap(([path, stamp]) => (stamp === stampsBefore.get(path) ? [] : path));
  // After a failure, one file that no earlier run has read may still be the only report of it.
  if (written.length === 0 && resultsFile && resultsStamp && exitCode !== 0 && !earlierStamps.includes(resultsStamp))
    written.push(resultsFile);
  const { texts: results, problem } = readResultsFiles(directory, written);
  if (resultsFile && problem)
    context.progress.warn(`the check wrote ${problem} to ${resultsFile}, so its output is read`);

  const { readResults } = await import("./results/read.ts");
  const directories = [directory, realPath(directory)];
  const { outcome, formats, failing, cause, tests, ...counted } = readResults({ ...ended, results, directories });
  const isOpaque = outcome !== "passed" && outcome !== "failed" && failing.length === 0;
  const outputDigest = isOpaque && (await import("./results/digest.ts")).digestOutput(ended.output);
  const failed = { outcome, failing, cause, output: ended.output, running: ended.running };
  const failures = outcome === "passed" ? undefined : await readFailures(failed, { results, directories });
  return {
    passed: outcome === "passed",
    outcome,
    formats,
    exitCode,
    timedOut,
    duration,
    resultsStamp,
    failing: failing.map((test) => withoutSecrets(test, context.progress)),
    ...counted,
    tests: tests.map(({ name, status }) => ({ name: withoutSecrets(name, context.progress), status })),
    ...(cause && { cause: truncate(oneLine(withoutSecrets(cause, context.progress)), 300) }),
    output: excerpt(context, ended.output),
    ...(failures && { failures }),
    ...(outputDigest && { outputDigest }),
  };
}

async function readFailures(
  check: FailedCheck,
  { results, directories }: { results: readonly string[]; directories: readonly string[] },
): Promise<FailureMessage[]> {
  const [{ readFailureMessages }, { failureBlocksInFile }] = await Promise.all([
    import("./results/failure-messages.ts"),
    import("./results/junit.ts"),
  ]);
  return readFailureMessages(check, {
    directories,
    blocks: [...results, ...(check.output.trimStart().startsWith("<") ? [check.output] : [])].flatMap(
      failureBlocksInFile,
    ),
    readSource: (path, line) => readTestStatement(directories[0] ?? "", path, line),
  });
}

/** Why a command failed, to follow its name in a sentence. */
export function describeFailure({ exitCode, timedOut }: Pick<CheckResult, "exitCode" | "timedOut">): string {
  if (timedOut) return "ran out of time";
  return exitCode === 0 ? "exited 0 but reported failing tests" : `exited ${exitCode}`;
}
