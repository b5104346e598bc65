// Finds the channels that a text names, in the ways that people write them.

import { parseShortThread, parseThread } from "#forge";
import { withoutComments } from "#markdown";
import { LEDGER } from "./terms.ts";

const SHORT_THREAD = /(?<![\w./&-])(?:[\w.-]+\/[\w.-]+)?#[1-9]\d{0,9}(?!\w)/g;

/** The ledger, and every URL. */
export function findChannels(text: string): string[] {
  const prose = withoutComments(text);
  const urls = (prose.match(/https?:\/\/[^\s<>()[\]`"']+/g) ?? []).map((url) =>
    url.replace(/(?<![.,;:*])[.,;:*]+$/, ""),
  );
  const words = prose.replace(/https?:\S+/g, "").replace(SHORT_THREAD, "");
  return /\bledger\b/i.test(words) ? [LEDGER, ...urls] : urls;
}

/** Every `owner/repo#12` and `#12`. */
export function findShortThreads(text: string): string[] {
  return withoutComments(text).match(SHORT_THREAD) ?? [];
}

/** The channels in the value of a label or a key. A value that names none is returned itself, for lint to quote. */
export function channelsInValue(value: string): string[] {
  return [findChannels(value), findShortThreads(value)].find((found) => found.length > 0) ?? [value];
}

/** Drops repeats, and each short form of a thread that is also named more fully. */
export function distinctChannels(channels: readonly string[]): string[] {
  const abbreviations = new Set(
    channels.flatMap((channel) => {
      const thread = parseThread(channel);
      if (thread) return [`#${thread.number}`, `${thread.owner}/${thread.repo}#${thread.number}`];
      const short = parseShortThread(channel);
      return short?.repository ? `#${short.number}` : [];
    }),
  );
  return [...new Set(channels)].filter((channel) => !abbreviations.has(channel));
}
