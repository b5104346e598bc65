import type { Environment } from "./context.ts";
import { BatonError, systemCode } from "./error.ts";
import { cannotStartError } from "./programs/find.ts";
import { openGroup, type ProcessGroup } from "./programs/group.ts";
import { windowsCall } from "./programs/windows-command.ts";

export interface ProgramOptions {
  directory: string;
  environment: Environment;
  input?: string | Uint8Array | undefined;
  /** Milliseconds. The program then runs in a process group of its own, with no terminal, and all of it is ended. */
  timeout?: number | undefined;
  /** Asked each time that `timeout` has passed. If it returns true, the program gets as long again. */
  isProgressing?: (() => boolean) | undefined;
  /** Keep only this many bytes, the last ones, of each stream. */
  keep?: number;
  /** Kills the program early. It works only together with `timeout`. */
  signal?: AbortSignal;
  /** These two are called with each chunk as it arrives. */
  onStdout?(chunk: Uint8Array): void;
  onStderr?(chunk: Uint8Array): void;
  /** Called with the id of the process group just before the program is ended early. */
  onEnding?(group: number): void;
  /** Ends what has left the process group. Called before the program is ended early, and once it has exited. */
  endStrays?(): void;
  /** Runs once the program has succeeded, while what it started in the background still lives. It needs `timeout`. */
  onSuccess?: (() => Promise<void>) | undefined;
}

export interface ProgramResult {
  /** 128 plus the signal's number where a signal ended it. */
  exitCode: number;
  timedOut: boolean;
  stdout: Buffer;
  stderr: string;
}

/** Begins the name of each variable by which `work` finds the processes that it started. */
export const PROCESS_MARK = "BATON_MARK_";

const MAX_TIMER_DELAY = 2 ** 31 - 1;
/** Milliseconds that a background service gets to shut down, before it is killed. */
const SHUTDOWN_TIME = 1000;
/** Each with the environment that its program was started with. */
const childGroups = new Map<ProcessGroup, Environment>();

export async function runProgram(argv: readonly string[], options: ProgramOptions): Promise<ProgramResult> {
  if (options.timeout === undefined) return runInGroup(argv, options, undefined);
  const group = openGroup();
  childGroups.set(group, options.environment);
  try {
    return await runInGroup(argv, options, group);
  } finally {
    childGroups.delete(group);
    group.close();
  }
}

async function runInGroup(
  argv: readonly string[],
  options: ProgramOptions,
  group: ProcessGroup | undefined,
): Promise<ProgramResult> {
  const child = startProgram(argv, options, options.input === undefined ? "ignore" : Buffer.from(options.input));
  group?.adopt(child.pid);
  const stdout = collectOutput(child.stdout, options.keep, options.onStdout);
  const stderr = collectOutput(child.stderr, options.keep, options.onStderr);
  let timedOut = false;
  let timer: Timer | undefined;
  function end(): void {
    timedOut = true;
    clearTimeout(timer);
    options.onEnding?.(child.pid);
    options.endStrays?.();
    // Git removes its lock files when asked to end, and cannot when killed.
    group?.signal("SIGTERM");
    timer = setTimeout(() => child.kill("SIGKILL"), 1000);
  }
  if (options.timeout !== undefined) {
    timer = setInterval(() => options.isProgressing?.() || end(), Math.min(options.timeout, MAX_TIMER_DELAY));
    options.signal?.addEventListener("abort", end);
  }
  const exitCode = await child.exited;
  options.signal?.removeEventListener("abort", end);
  clearTimeout(timer);
  try {
    if (group && options.onSuccess && exitCode === 0 && !timedOut) await whileGroupLives(group, options.onSuccess);
  } finally {
    options.endStrays?.();
    group?.signal("SIGKILL");
    group?.close();
  }
  // A daemon that left the group can hold the pipes open for ever.
  const grace = setTimeout(() => Promise.all([stdout.abandon(), stderr.abandon()]), 2000);
  const outcome = { exitCode, timedOut, stdout: await stdout.bytes, stderr: (await stderr.bytes).toString() };
  clearTimeout(grace);
  return outcome;
}

/** Runs `work`, and then asks what is left of the process group to end. */
async function whileGroupLives(group: ProcessGroup, work: () => Promise<void>): Promise<void> {
  // The id of an empty group can be given to another process while `work` runs.
  if (!group.signal(0)) group.close();
  try {
    await work();
  } finally {
    const deadline = performance.now() + SHUTDOWN_TIME;
    if (group.signal("SIGTERM")) while (group.signal(0) && performance.now() < deadline) await Bun.sleep(10);
  }
}

/** For a signal handler. Children in their own process groups do not get the terminal's Ctrl-C, so this kills them. */
export function endChildren(grace = 200): void {
  if (childGroups.size === 0) return;
  for (const group of childGroups.keys()) group.signal("SIGTERM");
  Bun.sleepSync(grace);
  for (const group of childGroups.keys()) group.signal("SIGKILL");
}

/** Kills the running programs that have a time limit and were given this variable, with all that they started. */
export function killChildrenWith(variable: string): void {
  for (const [group, environment] of childGroups) if (environment[variable] !== undefined) group.signal("SIGKILL");
}

export function startProgram<In extends "ignore" | "pipe" | Buffer>(
  argv: readonly string[],
  options: Pick<ProgramOptions, "directory" | "environment" | "timeout">,
  stdin: In,
): Bun.Subprocess<In, "pipe", "pipe"> {
  const asked = { argv, directory: options.directory, environment: options.environment };
  const call = process.platform === "win32" ? windowsCall(asked) : asked;
  const hasGroup = options.timeout !== undefined;
  try {
    return Bun.spawn([...call.argv], {
      cwd: call.directory,
      env: call.environment,
      stdin,
      stdout: "pipe",
      stderr: "pipe",
      // On Windows, each program that a detached one starts would open a console window.
      ...(process.platform === "win32" ? { windowsHide: hasGroup } : { detached: hasGroup }),
    });
  } catch (error) {
    if (systemCode(error) === (process.platform === "win32" ? "ENAMETOOLONG" : "E2BIG")) {
      throw new BatonError("TOO_LONG", `the arguments for ${argv[0]} are too long for this system`, {
        hint: "give long text through stdin or a file",
      });
    }
    if (systemCode(error) !== "ENOENT") throw error;
    throw cannotStartError(argv[0] ?? "", options.directory);
  }
}

function collectOutput(
  stream: ReadableStream<Uint8Array>,
  keep = Number.POSITIVE_INFINITY,
  onChunk?: (chunk: Uint8Array) => void,
): { bytes: Promise<Buffer>; abandon(): Promise<void> } {
  const reader = stream.getReader();
  async function drain(): Promise<Buffer> {
    const chunks: Uint8Array[] = [];
    let size = 0;
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      onChunk?.(next.value);
      chunks.push(next.value);
      size += next.value.length;
      while (size - (chunks[0]?.length ?? 0) >= keep) size -= chunks.shift()?.length ?? 0;
    }
    return Buffer.concat(chunks).subarray(Math.max(0, size - keep));
  }
  return { bytes: drain(), abandon: () => reader.cancel() };
}
