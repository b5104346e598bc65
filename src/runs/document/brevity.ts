// Shortens a run's document to a screen or two, however long the run.
import { code } from "#markdown";
import { oneLine, truncate } from "#system";

export interface LengthLimits {
  items: number;
  words: number;
}

const CHARACTERS_PER_WORD = 12;
const SUITE_NAME = /^(.+)(?: > | › |::|\/)|^(.+)\[/;

/** Truncates texts and lists. `hasCut` says whether anything was left out. */
export class Shortener {
  hasCut = false;
  /** How many of the words that were kept were written by the agent. */
  suppliedWords = 0;

  /** `scale` multiplies every word limit. Infinity cuts nothing. */
  constructor(private readonly scale: number) {}

  /** Text that the agent wrote. Its word limit ignores `scale`, so only Baton's part of the document shrinks. */
  supplied(text: string, words = Number.POSITIVE_INFINITY): string {
    const kept = this.text(text, Number.isFinite(this.scale) ? words / this.scale : words);
    this.suppliedWords += countWords(kept);
    return kept;
  }

  text(text: string, maxWords: number): string {
    const whole = oneLine(text);
    const words = Math.ceil(maxWords * this.scale);
    const all = whole.split(" ");
    const cut = truncate(all.length > words ? `${all.slice(0, words).join(" ")}…` : whole, words * CHARACTERS_PER_WORD);
    this.hasCut ||= cut !== whole;
    return cut;
  }

  /** As many leading items as fit the limits, and at least one. */
  first(items: readonly string[], limits: LengthLimits): { shown: string[]; more: number } {
    const maxItems = Number.isFinite(this.scale) ? limits.items : items.length;
    const words = limits.words * this.scale;
    let used = 0;
    const shown = items.slice(0, maxItems).filter((item, index) => {
      used += countWords(item);
      return index === 0 || used <= words;
    });
    this.hasCut ||= shown.length < items.length;
    return { shown, more: items.length - shown.length };
  }

  list(items: readonly string[], limits: LengthLimits): string {
    const { shown, more } = this.first(items, limits);
    return `${shown.join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
  }

  /** Lists tests by name or, if there are too many, counts them by suite or file. */
  names(names: readonly string[], limits: LengthLimits): string {
    const quoted = (name: string): string => code(this.text(name, 16));
    const each = this.first(names.map(quoted), limits);
    if (each.more === 0) return each.shown.join(", ");
    const parents = Map.groupBy(names, (name) => SUITE_NAME.exec(name)?.slice(1).find(Boolean) ?? name);
    const groups = [...parents].sort((a, b) => b[1].length - a[1].length);
    const { shown } = this.first(
      groups.map(([parent, [only = "", ...rest]]) =>
        rest.length > 0 ? `${rest.length + 1} in ${quoted(parent)}` : quoted(only),
      ),
      limits,
    );
    const left = groups.slice(shown.length).reduce((sum, [, members]) => sum + members.length, 0);
    return `${shown.join(", ")}${left > 0 ? ` and ${left} more` : ""}`;
  }
}

/** The included steps, with consecutive ones written as a range such as `s01–s06`. */
export function stepRanges(all: readonly { id: string }[], isIncluded: (index: number) => boolean): string[] {
  const found: string[][] = [];
  for (const [index, { id }] of all.entries()) {
    if (isIncluded(index) && index > 0 && isIncluded(index - 1)) found.at(-1)?.splice(1, 1, id);
    else if (isIncluded(index)) found.push([id]);
  }
  return found.map((ends) => ends.join("–"));
}

export function formatCount(count: number): string {
  return count.toLocaleString("en-US");
}

export function countWords(text: string): number {
  return text.match(/\S+/g)?.length ?? 0;
}
