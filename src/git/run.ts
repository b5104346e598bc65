import {
  BatonError,
  type Context,
  type Environment,
  PROCESS_MARK,
  type ProgramResult,
  redact,
  runProgram,
} from "#system";
import { type DownloadWatch, withDownloadWatch } from "./download-watch.ts";
import { fixedSettings, UNSET_VARIABLES } from "./fixed-settings.ts";
import { forgetPartialAnswers, withKnownAnswer } from "./known-answers.ts";
import type { GitLocation } from "./locate.ts";

/** A directory to run git in. */
export interface GitPlace {
  context: Context;
  top: string;
  /** Git's configuration from every scope, in the order in which git reads it, where that has been read. */
  gitConfig?: readonly { scope: string; key: string; value: string }[] | undefined;
}

export interface GitOptions {
  input?: string | Uint8Array;
  timeout?: number;
  environment?: Environment;
  /** `-c` options, which go before the arguments. */
  config?: readonly string[];
}

/** The scope of the settings in `gitConfig` that Baton has added, and so has to pass to git. */
export const ADDED_SCOPE = "baton";

export const NO_HOOKS = ["-c", "core.hooksPath=/dev/null"];

/** `git log` that skips unknown revisions. */
export const LOG = ["log", "--ignore-missing"];

const TRANSFERS = new Map([
  ["fetch", "Fetching"],
  ["push", "Pushing"],
  ["clone", "Cloning"],
  ["ls-remote", "Asking the remote"],
]);

/** These only read objects, so in a partial clone they fail for want of one. */
const READERS = ["log", "diff-tree", "ls-tree"];

/** How `git config` exits when it cannot take its lock. */
const CONFIG_LOCKED = 255;
const MAX_CONFIG_DELAY = 1500;

export async function tryGit(
  place: GitPlace | (GitPlace & GitLocation),
  args: readonly string[],
  options: GitOptions = {},
): Promise<ProgramResult> {
  const command = commandIn(args);
  const transfer = TRANSFERS.get(command);
  const added =
    place.gitConfig?.flatMap(({ scope, key, value }) => (scope === ADDED_SCOPE ? ["-c", `${key}=${value}`] : [])) ?? [];
  function run(watch?: DownloadWatch): Promise<ProgramResult> {
    return runProgram(["git", ...fixedSettings(command), ...added, ...(options.config ?? []), ...args], {
      directory: place.top,
      environment: { ...gitEnvironment(place, command), ...watch?.environment, ...options.environment },
      input: options.input,
      timeout: options.timeout,
      isProgressing: watch?.isProgressing,
    });
  }
  if (transfer !== undefined) place.context.progress.doing(transfer);
  const isDownload = options.timeout !== undefined && (command === "fetch" || command === "clone");
  const isPlain = options.input === undefined && options.environment === undefined && options.config === undefined;
  let result: ProgramResult;
  if (command === "config") result = await whileConfigIsLocked(run);
  else if (!("commonDirectory" in place)) result = await run();
  else if (isDownload) result = await withDownloadWatch(place, run);
  else result = await (isPlain ? withKnownAnswer(place, args, run) : run());
  if (["fetch", "bundle", "index-pack"].includes(command)) forgetPartialAnswers();
  if (transfer !== undefined) place.context.progress.doing();
  return result;
}

/** Git waits for the lock of a ref, but not for that of its configuration, which all working trees share. */
async function whileConfigIsLocked(run: () => Promise<ProgramResult>): Promise<ProgramResult> {
  for (let delay = 10; ; delay *= 2) {
    const result = await run();
    if (result.exitCode !== CONFIG_LOCKED || delay > MAX_CONFIG_DELAY) return result;
    await Bun.sleep(delay);
  }
}

/** The git command among its arguments, such as `fetch`. */
function commandIn(args: readonly string[]): string {
  return args.find((arg) => /^[a-z][a-z-]*$/.test(arg)) ?? "";
}

export function gitEnvironment(place: GitPlace, command: string): Environment {
  const { childEnvironment, settings } = place.context;
  // Almost any command may fetch a missing file by itself. With no protocol allowed, that fails before it connects.
  const mayNotFetch = settings.offline && !TRANSFERS.has(command) && isPartialClone(place);
  return {
    // Baton's shared reader, and the daemons that git starts, outlive the job whose processes carry a mark.
    ...Object.fromEntries(Object.entries(childEnvironment).filter(([name]) => !name.startsWith(PROCESS_MARK))),
    ...UNSET_VARIABLES,
    ...(mayNotFetch && { GIT_ALLOW_PROTOCOL: "none" }),
    GIT_TERMINAL_PROMPT: "0",
    GCM_INTERACTIVE: "never",
    GIT_OPTIONAL_LOCKS: "0",
  };
}

/** Whether this is a clone that was made with `--filter`, and so lacks some of its objects. */
export function isPartialClone({ gitConfig = [] }: GitPlace): boolean {
  return gitConfig.some(({ key }) => key === "extensions.partialclone" || /^remote\..+\.promisor$/.test(key));
}

/** For an object that a partial clone lacks, and could not fetch. */
export function notFetchedError({ context }: GitPlace, details: readonly string[] = []): BatonError {
  const cause = context.settings.offline ? "Baton was told to stay offline" : "its remote did not send it";
  return new BatonError("NOT_FETCHED", `this partial clone lacks a file that the command needs, and ${cause}`, {
    kind: "unreachable",
    details,
    hint: "run the command again where the remote answers; `baton fetch ID` collects a bean's files for working offline",
  });
}

export async function runGit(place: GitPlace, args: readonly string[], options?: GitOptions): Promise<ProgramResult> {
  const result = await tryGit(place, args, options);
  if (result.exitCode === 0) return result;
  if (isPartialClone(place) && READERS.includes(commandIn(args))) throw notFetchedError(place, gitErrorLines(result));
  throw gitError(`git ${commandIn(args)} failed in ${place.top}`, gitErrorLines(result));
}

export function gitError(message: string, details: readonly string[]): BatonError {
  return new BatonError("GIT_ERROR", message, {
    details,
    hint: "put right what git reports, and run the command again",
  });
}

export async function git(place: GitPlace, args: readonly string[], options?: GitOptions): Promise<string> {
  return (await runGit(place, args, options)).stdout.toString().replace(/\n$/, "");
}

/** The output's records: lines, or with `-z` among the arguments, what NULs separate. */
export async function gitList(place: GitPlace, args: readonly string[], options?: GitOptions): Promise<string[]> {
  return (await git(place, args, options)).split(args.includes("-z") ? "\0" : "\n").filter(Boolean);
}

/** Groups records that alternate, such as a status and its path. */
export function inPairs(records: readonly string[]): [string, string][] {
  return records.flatMap((record, index) => (index % 2 === 0 ? [[record, records[index + 1] ?? ""]] : []));
}

/** Git's output, or undefined if it exits with an error. For commands whose exit code is the answer. */
export async function gitOrUndefined(
  place: GitPlace,
  args: readonly string[],
  options?: GitOptions,
): Promise<string | undefined> {
  const { exitCode, stdout } = await tryGit(place, args, options);
  return exitCode === 0 ? stdout.toString().replace(/\n$/, "") : undefined;
}

/** A pathspec that matches this path and no other, whatever characters it has. */
export function literal(path: string): string {
  return `:(top,literal)${path}`;
}

/** Git's error output, to show to people. Never decide anything by it: its wording changes with version and locale. */
export function gitErrorLines(result: Pick<ProgramResult, "timedOut" | "stderr">): string[] {
  if (result.timedOut) return ["no answer within the time limit"];
  return redact(result.stderr)
    .text.split("\n")
    .map((line) => line.trimEnd())
    .filter((line) => line !== "" && !line.startsWith("hint:"))
    .slice(0, 12);
}
