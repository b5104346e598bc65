// On a full disk git stops halfway through a checkout, and then takes the files that it began for the user's work.
import { lstatSync, readFileSync, readlinkSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { BatonError } from "../system/error.ts";
import { unlessMissing } from "../system/files.ts";
import type { Outcome } from "../system/process.ts";
import { locateGit } from "./locate.ts";
import { changesBetween, readBlob, resolve } from "./objects.ts";
import { complaint, gitList, type Place, tryGit } from "./run.ts";

/** A file's time may lag the clock by one tick of the kernel. */
const TICK = 10;

/** Runs a git command that moves the checkout to `target`. It returns a refusal, and throws if git stopped halfway. */
export async function moveCheckout(place: Place, target: string, args: readonly string[]): Promise<Outcome> {
  // What git wrote a moment ago for an earlier step is no newer than the index.
  const index = statSync(join(locateGit(place.top)?.gitDirectory ?? place.top, "index"), { throwIfNoEntry: false });
  const began = Math.max(Date.now() - TICK, index?.ctimeMs ?? 0);
  const outcome = await tryGit(place, args);
  const torn = outcome.exitCode === 0 ? [] : await writtenSince(place, target, began);
  if (torn.length === 0) return outcome;
  const remove = (): void => {
    for (const path of torn) rmSync(join(place.top, path), { force: true });
  };
  remove();
  // Where there is no room to put the old files back, they stay away: a missing file is not in git's way.
  const tracked = new Set(await gitList(place, ["ls-files", "-z"]));
  const input = torn.filter((path) => tracked.has(path)).join("\0");
  if ((await tryGit(place, ["checkout-index", "-z", "--stdin"], { input })).exitCode !== 0) remove();
  throw new BatonError("GIT_ERROR", `git stopped halfway through updating the files in ${place.top}`, {
    details: complaint(outcome),
    hint: "put right what git reports, and run the command again",
  });
}

/** The files that were written after `time`, and hold nothing but the start of their version in `target`. */
async function writtenSince(place: Place, target: string, time: number): Promise<string[]> {
  if ((await resolve(place, "HEAD")) === undefined) return [];
  const written = [];
  for (const { path, after } of await changesBetween(place, "HEAD", target)) {
    const file = join(place.top, path);
    const status = unlessMissing(() => lstatSync(file));
    if (after === undefined || status === undefined || status.isDirectory() || status.ctimeMs <= time) continue;
    const have = status.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
    if ((await readBlob(place, after))?.subarray(0, have.length).equals(have)) written.push(path);
  }
  return written;
}
