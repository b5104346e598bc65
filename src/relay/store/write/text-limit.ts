import { BatonError } from "#system";

const MAX_CHARACTERS = 16_000;

/**
 * Refuses a text that is too long for a relay's event. The keys say how each text was given, such as `--why`. Commands
 * call this before they do anything. Readers do not, so a longer text that is already stored still counts.
 */
export function requireTextsFit(texts: Readonly<Record<string, string | readonly string[] | undefined>>): void {
  for (const [name, given = []] of Object.entries(texts)) {
    for (const text of [given].flat()) {
      const length = countCharacters(text);
      if (length <= MAX_CHARACTERS) continue;
      throw new BatonError("TOO_LONG", `${name} has ${length} characters, and the limit is ${MAX_CHARACTERS}`, {
        hint: "commit the long text as a file, and name that file instead",
      });
    }
  }
}

/** Counts code points, since `length` counts an emoji twice. */
function countCharacters(text: string): number {
  let count = 0;
  for (const _ of text) count++;
  return count;
}
