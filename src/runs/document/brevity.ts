// Shortens a run's document to a screen or two, however long the run.

import { code, inline } from "#markdown";
import { oneLine, truncate } from "#system";
import { isAdvice } from "../question.ts";

export interface LengthLimits {
  items: number;
  words: number;
}

const CHARACTERS_PER_WORD = 12;
const MAX_LINE_WIDTH = 200;
const SUITE_NAME = /^(.+)(?: > | › |::|\/)|^(.+)\[/;

/** Truncates texts and lists. `hasCut` says whether anything was left out. */
export class Shortener {
  hasCut = false;
  /** How many of the words that were kept were written by the agent, or quoted from its work. */
  suppliedWords = 0;

  /** `scale` multiplies every word limit. Infinity cuts nothing. */
  constructor(private readonly scale: number) {}

  get isWhole(): boolean {
    return !Number.isFinite(this.scale);
  }

  /** Text that the agent wrote, for the middle of a line. A reader takes a recommendation for Baton's, so one is marked. */
  remark(text: string, words?: number): string {
    return `${isAdvice(text) ? "*The agent's opinion:* " : ""}${inline(this.supplied(text, words))}`;
  }

  /** Lines of a diff or of a program's output. They are the evidence, so they do not shrink with the rest. */
  quoted(text: string, maxLines: number): string {
    const lines = text.split("\n");
    const shown = this.some(lines, maxLines).map((line) => (this.isWhole ? line : truncate(line, MAX_LINE_WIDTH)));
    const kept = [...shown, ...(shown.length < lines.length ? ["…"] : [])].join("\n");
    this.suppliedWords += countWords(kept);
    return kept;
  }

  some<T>(items: readonly T[], most: number): T[] {
    this.hasCut ||= !this.isWhole && items.length > most;
    return items.slice(0, this.isWhole ? undefined : most);
  }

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
