// Sorting a command line's words into flags and operands. Nothing is checked here.
import type { Argument, Arguments } from "../command.ts";

/** Starts with a dash but cannot be a flag: `- one`, `-1`, `-v prints nothing`, `--force was refused`. */
const DASHED_TEXT = /^(?:-+\s|-\d|-\w\s|--[^=\s]+\s|---)/;

export interface GivenFlag {
  name: string;
  /** As it was typed: `-m` or `--message`. */
  rawName: string;
  value: string | undefined;
  /** Whether the value is in the same word as the flag. */
  inline: boolean;
}

interface Tokens {
  flags: GivenFlag[];
  operands: string[];
  /** Whether there was a `--`. */
  flagsEnded: boolean;
}

export function declaredFlags(args: Arguments): Map<string, Argument<unknown>> {
  return new Map(Object.entries(args).filter(([, { type }]) => type !== "positional"));
}

export function tokenize(words: readonly string[], args: Arguments): Tokens {
  return tokenizePlain(words, args) ?? tokenizeAny(words, args);
}

/**
 * A fast path, since `node:util` takes a quarter as long to load as Bun takes to start. Undefined unless each word that
 * begins with a dash is exactly a declared flag. A property test holds it to `tokenizeAny`.
 */
export function tokenizePlain(words: readonly string[], args: Arguments): Tokens | undefined {
  const declared = [...declaredFlags(args)];
  const tokens: Tokens = { flags: [], operands: [], flagsEnded: false };
  const rest = words.values();
  for (const word of rest) {
    if (!word.startsWith("-")) {
      tokens.operands.push(word);
      continue;
    }
    const found = declared.find(([name, { alias }]) => word === `--${name}` || (alias && word === `-${alias}`));
    if (found === undefined) return undefined;
    const [name, { type }] = found;
    tokens.flags.push({
      name,
      rawName: word,
      inline: false,
      value: type === "boolean" ? undefined : rest.next().value,
    });
  }
  return tokens;
}

export function tokenizeAny(words: readonly string[], args: Arguments): Tokens {
  const { parseArgs }: typeof import("node:util") = require("node:util");
  // No argument can hold a NUL, so one in front marks text that parseArgs must not take for flags.
  const masked = words.map((word) => (DASHED_TEXT.test(word) ? `\0${word}` : word));
  const unmask = (word: string): string => word.replace(/^\0/, "");
  const options = Object.fromEntries(
    [...declaredFlags(args)].map(([flag, { type, alias }]) => [
      flag,
      { type: type === "boolean" ? type : ("string" as const), ...(alias && { short: alias }) },
    ]),
  );
  const { tokens, positionals } = parseArgs({ args: masked, options, strict: false, tokens: true });
  const flags = tokens.flatMap((token) => {
    if (token.kind !== "option") return [];
    const { name, rawName, value, inlineValue: inline = false } = token;
    // parseArgs keeps the `=` of `-m=text` in the value.
    const typed = inline && !rawName.startsWith("--") ? value?.replace(/^=/, "") : value;
    return { name, rawName, inline, value: typed && unmask(typed) };
  });
  const flagsEnded = tokens.some(({ kind }) => kind === "option-terminator");
  return { flags, operands: positionals.map(unmask), flagsEnded };
}
