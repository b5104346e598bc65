import { BatonError, type Context, type Environment, type ProgramResult, redact, runProgram } from "#system";

/** A directory to run git in. */
export interface GitPlace {
  context: Context;
  top: string;
}

export interface GitOptions {
  input?: string | Uint8Array;
  timeout?: number;
  environment?: Environment;
  /** `-c` options, which go before the arguments. */
  config?: readonly string[];
}

export const NO_HOOKS = ["-c", "core.hooksPath=/dev/null"];

/** `git log` that skips unknown revisions, and prints no signatures whatever the user has configured. */
export const LOG = ["log", "--ignore-missing", "--no-show-signature"];

const TRANSFERS = new Map([
  ["fetch", "Fetching"],
  ["push", "Pushing"],
  ["clone", "Cloning"],
  ["ls-remote", "Asking the remote"],
]);

export async function tryGit(
  place: GitPlace,
  args: readonly string[],
  options: GitOptions = {},
): Promise<ProgramResult> {
  const transfer = TRANSFERS.get(args[0] ?? "");
  if (transfer !== undefined) place.context.progress.doing(transfer);
  const result = await runProgram(["git", ...(options.config ?? []), ...args], {
    directory: place.top,
    environment: { ...gitEnvironment(place), ...options.environment },
    input: options.input,
    timeout: options.timeout,
  });
  if (transfer !== undefined) place.context.progress.doing();
  return result;
}

export function gitEnvironment({ context }: GitPlace): Environment {
  return { ...context.childEnvironment, GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never", GIT_OPTIONAL_LOCKS: "0" };
}

export async function runGit(place: GitPlace, args: readonly string[], options?: GitOptions): Promise<ProgramResult> {
  const result = await tryGit(place, args, options);
  if (result.exitCode === 0) return result;
  const command = args.find((arg) => /^[a-z][a-z-]*$/.test(arg));
  throw gitError(`git ${command} failed in ${place.top}`, gitErrorLines(result));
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
