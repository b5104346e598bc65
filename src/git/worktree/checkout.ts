// A kill or a full disk stops git halfway through a checkout, and it then takes the files that it wrote for the user's work.
import { lstatSync, readFileSync, readlinkSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../../system/disk/files.ts";
import { BatonError } from "../../system/error.ts";
import type { ProgramResult } from "../../system/process.ts";
import { staleLockError } from "../local-faults.ts";
import { locateGit } from "../locate.ts";
import { changesBetween, type PathChange, readBlob, resolve, resolveAll } from "../objects.ts";
import { type GitPlace, gitErrorLines, tryGit } from "../run.ts";
import { indexEntries } from "./index-flags.ts";

/** A file's time may lag the clock by one tick of the kernel. */
const TICK = 10;

/** Runs a git command that moves the checkout to `target`. It returns a refusal, and throws if git stopped halfway. */
export async function moveCheckout(place: GitPlace, target: string, args: readonly string[]): Promise<ProgramResult> {
  const location = locateGit(place.top);
  const [head, commit] = await resolveAll(place, ["HEAD", target]);
  if (location === undefined || head === undefined || commit === undefined) return tryGit(place, args);
  for (const { aim, time } of earlierCheckouts(place, head)) {
    const locks = await staleLockError(location);
    if (locks) throw locks;
    await takeBack(place, await writtenSince(place, aim, time));
  }
  // What git wrote a moment ago for an earlier step is no newer than the index.
  const index = statSync(join(location.gitDirectory, "index"), { throwIfNoEntry: false });
  const began = Math.max(Date.now() - TICK, index?.ctimeMs ?? 0);
  place.context.rerun.note(noteName(place, head), `${commit} ${began}`);
  const outcome = await tryGit(place, args);
  const torn = outcome.exitCode === 0 ? [] : await writtenSince(place, commit, began);
  if (torn.length === 0) return outcome;
  await takeBack(place, torn);
  throw interruptedCheckoutError(place, outcome);
}

export function interruptedCheckoutError({ top }: GitPlace, outcome: ProgramResult): BatonError {
  return new BatonError("GIT_ERROR", `git stopped halfway through updating the files in ${top}`, {
    details: gitErrorLines(outcome),
    hint: "put right what git reports, and run the command again",
  });
}

/** The paths that an earlier run of this command was checking out. `moveCheckout` tells its remains from the user's work. */
export async function interruptedCheckoutPaths(place: GitPlace): Promise<Set<string>> {
  const head = await resolve(place, "HEAD");
  const earlier = head === undefined ? [] : earlierCheckouts(place, head);
  const changes = await Promise.all(earlier.map(({ aim }) => changesBetween(place, "HEAD", aim)));
  return new Set(changes.flat().map(({ path }) => path));
}

function noteName({ top }: GitPlace, head: string): string {
  return `checkout of ${top} from ${head}`;
}

function earlierCheckouts(place: GitPlace, head: string): { aim: string; time: number }[] {
  return place.context.rerun.recall(noteName(place, head)).flatMap((note) => {
    // Where the note itself was cut short, git was never started.
    const [, aim, time] = /^(\w+) (\d{13}[\d.]*)$/.exec(note) ?? [];
    return aim === undefined ? [] : { aim, time: Number(time) };
  });
}

/** Where there is no room to put the old files back, they stay away: a missing file is not in git's way. */
async function takeBack(place: GitPlace, written: readonly PathChange[]): Promise<void> {
  if (written.length === 0) return;
  const indexed = new Map((await indexEntries(place)).map(({ path, id }) => [path, id]));
  // Git is done with those that reached the index, and would not write them again.
  const paths = written.flatMap(({ path, after }) => (indexed.get(path) === after ? [] : path));
  const remove = (): void => {
    for (const path of paths) rmSync(join(place.top, path), { force: true });
  };
  remove();
  const input = paths.filter((path) => indexed.has(path)).join("\0");
  // Without its new times in the index, git would take a file that is put back for a changed one.
  if ((await tryGit(place, ["checkout-index", "--index", "-z", "--stdin"], { input })).exitCode !== 0) remove();
}

/** The files that were written after `time`, and hold nothing but the start of their version in `target`. */
async function writtenSince(place: GitPlace, target: string, time: number): Promise<PathChange[]> {
  const written = [];
  for (const change of await changesBetween(place, "HEAD", target)) {
    const { path, after } = change;
    const file = join(place.top, path);
    const status = unlessMissing(() => lstatSync(file));
    if (after === undefined || status === undefined || status.isDirectory() || status.ctimeMs <= time) continue;
    const have = status.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
    if ((await readBlob(place, after))?.subarray(0, have.length).equals(have)) written.push(change);
  }
  return written;
}
