// What keeps the document to a screen or two, however long the run.
import { code } from "../../markdown/blocks.ts";
import { oneLine, truncate } from "../../system/text.ts";

export interface LengthLimits {
  items: number;
  words: number;
}

const CHARACTERS_PER_WORD = 12;
const SUITE_NAME = /^(.+)(?: > | › |::|\/)|^(.+)\[/;

/** Cuts texts and lists, and remembers that it did. */
export class Shortener {
  hasCut = false;
  /** How many of the words that were kept are the agent's own. */
  suppliedWords = 0;
  private readonly scale: number;

  /** `scale` multiplies every allowance of words. Infinity cuts nothing. */
  constructor(scale: number) {
    this.scale = scale;
  }

  /** The agent's own text, which is kept at its length when Baton's part has to shrink. */
  supplied(text: string, words = Number.POSITIVE_INFINITY): string {
    const kept = this.text(text, Number.isFinite(this.scale) ? words / this.scale : words);
    this.suppliedWords += countWords(kept);
    return kept;
  }

  text(text: string, allowance: number): string {
    const whole = oneLine(text);
    const words = Math.ceil(allowance * this.scale);
    const all = whole.split(" ");
    const cut = truncate(all.length > words ? `${all.slice(0, words).join(" ")}…` : whole, words * CHARACTERS_PER_WORD);
    this.hasCut ||= cut !== whole;
    return cut;
  }

  /** The first items, and never none. */
  first(items: readonly string[], room: LengthLimits): { shown: string[]; more: number } {
    const most = Number.isFinite(this.scale) ? room.items : items.length;
    const words = room.words * this.scale;
    let used = 0;
    const shown = items.slice(0, most).filter((item, index) => {
      used += countWords(item);
      return index === 0 || used <= words;
    });
    this.hasCut ||= shown.length < items.length;
    return { shown, more: items.length - shown.length };
  }

  list(items: readonly string[], room: LengthLimits): string {
    const { shown, more } = this.first(items, room);
    return `${shown.join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
  }

  /** Tests by name, or where those are too many, by the suite or file that they are in. */
  names(names: readonly string[], room: LengthLimits): string {
    const quoted = (name: string): string => code(this.text(name, 16));
    const each = this.first(names.map(quoted), room);
    if (each.more === 0) return each.shown.join(", ");
    const parents = Map.groupBy(names, (name) => SUITE_NAME.exec(name)?.slice(1).find(Boolean) ?? name);
    const groups = [...parents].sort((a, b) => b[1].length - a[1].length);
    const { shown } = this.first(
      groups.map(([parent, [only = "", ...rest]]) =>
        rest.length > 0 ? `${rest.length + 1} in ${quoted(parent)}` : quoted(only),
      ),
      room,
    );
    const left = groups.slice(shown.length).reduce((sum, [, members]) => sum + members.length, 0);
    return `${shown.join(", ")}${left > 0 ? ` and ${left} more` : ""}`;
  }
}

/** Runs of neighbouring steps as `s01–s06`. */
export function stepRanges(all: readonly { id: string }[], isMeant: (index: number) => boolean): string[] {
  const found: string[][] = [];
  for (const [index, { id }] of all.entries()) {
    if (isMeant(index) && index > 0 && isMeant(index - 1)) found.at(-1)?.splice(1, 1, id);
    else if (isMeant(index)) found.push([id]);
  }
  return found.map((ends) => ends.join("–"));
}

export function formatCount(count: number): string {
  return count.toLocaleString("en-US");
}

export function countWords(text: string): number {
  return text.match(/\S+/g)?.length ?? 0;
}
