import { BatonError } from "#system";
import { usablePrefix } from "./file/name.ts";

/** Ids are said aloud and end up in branch names, so those that spell one of these words are skipped. */
const OFFENSIVE = /anal|anus|arse|ass|cock|cum|cunt|dick|fag|fuck|nazi|nig|piss|porn|rape|sex|shit|slut|tit|twat|wank/;
const TRIES_PER_LENGTH = 10_000;

export interface IdFormat {
  prefix: string;
  length: number;
}

/** A random id that is not taken. It grows longer when the short ones have run out. */
export function generateId(format: IdFormat, isTaken: (id: string) => boolean, random: () => number): string {
  if (/[/\\\p{Cc}]/u.test(format.prefix)) {
    throw new BatonError("VALIDATION_ERROR", `the prefix ${JSON.stringify(format.prefix)} cannot begin a file name`, {
      hint: "give a prefix with no slash or control character, in --prefix or as beans.prefix in .beans.yml",
    });
  }
  const prefix = usablePrefix(format.prefix);
  for (let tries = 0; ; tries++) {
    const length = format.length + Math.floor(tries / TRIES_PER_LENGTH);
    const suffix = Array.from({ length }, () => Math.floor(random() * 36).toString(36)).join("");
    if (!OFFENSIVE.test(suffix) && !isTaken(prefix + suffix)) return prefix + suffix;
  }
}
