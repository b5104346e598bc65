// Recovering from an interrupted checkout. Without this, git takes the files that it half wrote for the user's changes.

import { lstatSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { type BatonError, type ProgramResult, removePath, unlessMissing } from "#system";
import { staleLockError } from "../disk/local-faults.ts";
import { beginsLfsContent } from "../lfs/store.ts";
import { locateGit } from "../locate.ts";
import { changesBetween, type PathChange, readBlob, resolve, resolveAll } from "../objects.ts";
import { type GitPlace, gitError, gitErrorLines, tryGit } from "../run.ts";
import { indexEntries } from "./index-flags.ts";

/** A file's time may lag the clock by one tick of the kernel. */
const CLOCK_TICK = 10;

/**
 * Runs a git command that checks out `target`. If git refuses, its result is returned. If git stops halfway, this
 * throws.
 */
export async function moveCheckout(place: GitPlace, target: string, args: readonly string[]): Promise<ProgramResult> {
  const location = locateGit(place.top);
  const [head, commit] = await resolveAll(place, ["HEAD", target]);
  if (location === undefined || head === undefined || commit === undefined) return tryGit(place, args);

  for (const { commit, time } of interruptedCheckouts(place, head)) {
    const locks = await staleLockError(location);
    if (locks) throw locks;
    await revertFiles(place, await filesWrittenSince(place, commit, time));
  }
  // Files that an earlier git command wrote just now are no newer than the index, so they are not mistaken for ours.
  const index = statSync(join(location.gitDirectory, "index"), { throwIfNoEntry: false });
  const began = Math.max(Date.now() - CLOCK_TICK, index?.ctimeMs ?? 0);
  place.context.rerun.note(noteName(place, head), `${commit} ${began}`);
  const result = await tryGit(place, args);
  const halfWritten = result.exitCode === 0 ? [] : await filesWrittenSince(place, commit, began);
  if (halfWritten.length === 0) return result;
  await revertFiles(place, halfWritten);
  throw interruptedCheckoutError(place, result);
}

export function interruptedCheckoutError({ top }: GitPlace, result: ProgramResult): BatonError {
  return gitError(`git stopped halfway through updating the files in ${top}`, gitErrorLines(result));
}

/** The paths that an interrupted run of this command was checking out. `moveCheckout` cleans them up. */
export async function interruptedCheckoutPaths(place: GitPlace): Promise<Set<string>> {
  const head = await resolve(place, "HEAD");
  const earlier = head === undefined ? [] : interruptedCheckouts(place, head);
  const changes = await Promise.all(earlier.map(({ commit }) => changesBetween(place, "HEAD", commit)));
  return new Set(changes.flat().map(({ path }) => path));
}

function noteName({ top }: GitPlace, head: string): string {
  return `checkout of ${top} from ${head}`;
}

function interruptedCheckouts(place: GitPlace, head: string): { commit: string; time: number }[] {
  return place.context.rerun.recall(noteName(place, head)).flatMap((note) => {
    // If the note itself is incomplete, git was never started.
    const [, commit, time] = /^(\w+) (\d{13}[\d.]*)$/.exec(note) ?? [];
    return commit === undefined ? [] : { commit, time: Number(time) };
  });
}

/**
 * Restores half-written files from the index. If the disk is full they stay deleted, which does not block a checkout.
 */
async function revertFiles(place: GitPlace, written: readonly PathChange[]): Promise<void> {
  if (written.length === 0) return;
  const indexed = new Map((await indexEntries(place)).map(({ path, id }) => [path, id]));
  // Keep the files that are already in the index: git has finished them, and would not write them again.
  const paths = written.flatMap(({ path, after }) => (indexed.get(path) === after ? [] : path));
  const remove = (): void => {
    for (const path of paths) removePath(join(place.top, path), { force: true });
  };
  remove();
  const input = paths.filter((path) => indexed.has(path)).join("\0");
  // Without its new times in the index, git would take a file that is put back for a changed one.
  if ((await tryGit(place, ["checkout-index", "--index", "-z", "--stdin"], { input })).exitCode !== 0) remove();
}

/** The files that changed after `time` and hold only a prefix of their version in `target`: git wrote those. */
async function filesWrittenSince(place: GitPlace, target: string, time: number): Promise<PathChange[]> {
  const written = [];
  for (const change of await changesBetween(place, "HEAD", target)) {
    const { path, after } = change;
    const file = join(place.top, path);
    const status = unlessMissing(() => lstatSync(file));
    if (after === undefined || status === undefined || status.isDirectory() || status.ctimeMs <= time) continue;
    const whole = await readBlob(place, after);
    if (await beginsLfsContent(place, path, whole)) written.push(change);
    else if (whole !== undefined && status.size <= whole.length) {
      const have = status.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
      if (whole.subarray(0, have.length).equals(have)) written.push(change);
    }
  }
  return written;
}
