// A temporary folder to measure in, and the timing of commands against one another.
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { compile } from "../build.ts";

export const BINARY = resolve(import.meta.dir, "../..", process.env.BATON_BINARY ?? "dist/baton");
/** What is generated in a folder that this names is kept, for profiling and for the next run. */
const KEPT = process.env.BATON_BENCH_DIR;
export const ROOT = KEPT ? resolve(KEPT) : mkdtempSync(join(tmpdir(), "baton-bench-"));
if (!KEPT) process.on("exit", () => rmSync(ROOT, { recursive: true, force: true }));
export const ENVIRONMENT = { PATH: process.env.PATH, HOME: ROOT, GIT_CONFIG_NOSYSTEM: "1" };
write(
  join(ROOT, ".gitconfig"),
  "[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n",
);

export interface Trial {
  name: string;
  directory: string;
  argv: readonly string[] | (() => readonly string[]);
  /** Runs before each run, and is not timed. */
  prepare?: () => void;
  /** The most that it may take, in multiples of another trial's time. */
  target?: { times: number; of: string };
  most?: { mebibytes?: number; milliseconds?: number };
}

export interface Timing extends Pick<Trial, "name" | "target" | "most"> {
  milliseconds: number;
  /** The peak resident memory, or 0 where it has no limit and was not measured. */
  mebibytes: number;
  /** A measurement that is neither a time nor a peak, with whether it meets its target. */
  finding?: { text: string; isMet: boolean };
}

export function write(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

export const EMPTY = "an empty compiled Bun program";

export function emptyProgram(): Trial {
  write(join(ROOT, "empty.ts"), "");
  compile(join(ROOT, "empty.ts"), join(ROOT, "empty"));
  return { name: EMPTY, directory: ROOT, argv: [join(ROOT, "empty")] };
}

function spawn(directory: string, argv: readonly string[]): Bun.SyncSubprocess<"pipe", "pipe"> {
  const child = Bun.spawnSync([...argv], { cwd: directory, env: ENVIRONMENT });
  if (!child.success) throw new Error(`${argv.join(" ")} exited ${child.exitCode}\n${child.stderr}`);
  return child;
}

export function run(directory: string, ...argv: string[]): string {
  return spawn(directory, argv).stdout.toString().trim();
}

export function sh(directory: string, script: string): string {
  return run(directory, "sh", "-ec", script);
}

/** A folder that `fill` makes once. */
export async function generated(name: string, fill: (directory: string) => void | Promise<void>): Promise<string> {
  const [directory, done] = [join(ROOT, name), join(ROOT, `${name}.done`)];
  if (!existsSync(done)) await fill(newRepository(name));
  write(done, "");
  return directory;
}

export function newRepository(name: string): string {
  rmSync(join(ROOT, name), { recursive: true, force: true });
  run(ROOT, "git", "init", "-q", name);
  return join(ROOT, name);
}

/** Medians. Each round runs every trial once, so that other work on the machine slows them all alike. */
export function time(trials: readonly Trial[], rounds: number): Timing[] {
  const runs = trials.map((trial) => ({ trial, times: new Float64Array(rounds) }));
  for (let round = -Math.ceil(rounds / 10); round < rounds; round++) {
    for (const { trial, times } of runs) {
      const words = prepared(trial);
      const start = performance.now();
      spawn(trial.directory, words);
      if (round >= 0) times[round] = performance.now() - start;
    }
  }
  return runs.map(({ trial, times }) => ({
    ...trial,
    milliseconds: times.sort()[rounds >> 1] ?? Number.NaN,
    mebibytes: trial.most?.mebibytes ? peakOf(trial) : 0,
  }));
}

function prepared({ prepare, argv }: Trial): readonly string[] {
  prepare?.();
  return typeof argv === "function" ? argv() : argv;
}

/** Through GNU time, because a process that is started from this one inherits its peak. */
function peakOf(trial: Trial): number {
  return (
    Number(
      spawn(trial.directory, ["time", "--format=%M", ...prepared(trial)])
        .stderr.toString()
        .trim()
        .split("\n")
        .at(-1),
    ) / 1024
  );
}
