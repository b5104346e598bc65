// Objects never change, so git's answer to a question that names only objects can be kept, and a process saved.
import { existsSync } from "node:fs";
import { join } from "node:path";
import QuickLRU from "quick-lru";
import type { ProgramResult } from "#system";
import type { GitLocation } from "./locate.ts";

const COMMANDS = new Set(["diff-tree", "ls-tree", "merge-base", "merge-tree", "log", "rev-list"]);
const OBJECT = /^\^?[0-9a-f]{40,64}(?:\^\{tree\})?$/;
/** The options that bring refs, reflogs or stdin into the question. */
const READS_MORE = /^--(?:all$|branches|remotes|tags|glob|walk-reflogs|reflog|stdin|missing|objects|decorate|source)/;
/** The words before a command that do not make its answer depend on anything more. */
const PREAMBLE = ["--literal-pathspecs", "-c", "core.quotePath=false"];
const MAX_BYTES = 64 * 1024;

const answers = new QuickLRU<string, Promise<ProgramResult>>({ maxSize: 100 });

/** A question that is asked again before git has answered shares that answer. Only one that succeeded is kept. */
export async function withKnownAnswer(
  location: GitLocation,
  args: readonly string[],
  ask: () => Promise<ProgramResult>,
): Promise<ProgramResult> {
  if (!namesOnlyObjects(args)) return ask();
  const key = `${location.top}\0${args.join("\0")}`;
  const known = answers.get(key);
  if (known !== undefined) return known;
  const answer = ask();
  answers.set(key, answer);
  let mayKeep = false;
  try {
    const result = await answer;
    // A shallow clone's history grows.
    const isShallow = existsSync(join(location.commonDirectory, "shallow"));
    mayKeep = result.exitCode === 0 && result.stdout.length <= MAX_BYTES && !isShallow;
    return result;
  } finally {
    if (!mayKeep && answers.peek(key) === answer) answers.delete(key);
  }
}

/** For after a fetch, which may have brought what an answer left out as missing. */
export function forgetPartialAnswers(): void {
  for (const key of [...answers.keys()]) if (key.includes("\0--ignore-missing\0")) answers.delete(key);
}

export function namesOnlyObjects(args: readonly string[]): boolean {
  const [command = "", ...rest] = args.slice(args.findIndex((word) => !PREAMBLE.includes(word)));
  const words = rest.includes("--") ? rest.slice(0, rest.indexOf("--")) : rest;
  return (
    COMMANDS.has(command) &&
    words.some((word) => OBJECT.test(word)) &&
    words.every((word) => OBJECT.test(word) || (word.startsWith("-") && !READS_MORE.test(word)))
  );
}
