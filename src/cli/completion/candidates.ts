// Shell completion: what may come next on a command line, from the same declarations that parse it.

import type { Context } from "../../system/context.ts";
import { givenPath } from "../../system/disk/files.ts";
import { BatonError } from "../../system/error.ts";
import type { Argument, Arguments, CommandEntry, Invocation } from "../args/command.ts";
import { GLOBAL_ARGS } from "../args/globals.ts";
import { declaredFlags, tokenize } from "../args/parse.ts";
import { valueMetadata } from "../args/values.ts";
import { beanCandidates, type Candidate, runCandidates } from "./ids.ts";
import { splitShellWords } from "./words.ts";

/** "files" tells the shell to complete file names itself. */
type Completion = Candidate[] | "files";

export async function candidatesFor(line: string, context: Invocation): Promise<Completion> {
  const words = splitShellWords(line).slice(1);
  const typed = words.pop() ?? "";
  try {
    const found = await complete(words, typed, context);
    return found === "files" ? found : found.filter(({ value }) => value.startsWith(typed));
  } catch (error) {
    // A line that is wrong, or a folder with no store, has nothing to offer.
    if (error instanceof BatonError) return [];
    throw error;
  }
}

async function complete(words: readonly string[], typed: string, context: Invocation): Promise<Completion> {
  const { entry, name, rest } = context.commands.route(words);
  const args: Arguments = { ...(await entry?.load())?.default.args, ...GLOBAL_ARGS };
  const { flags, operands, flagsEnded } = tokenize(rest, args);
  const given = new Map(flags.map((flag) => [flag.name, flag.value]));
  const declared = new Map(declaredFlags(args));
  // Ids come from the store that the unfinished line itself names.
  const { settings } = context;
  const lineContext = {
    ...context,
    directory: givenPath(context, given.get("directory") ?? "."),
    settings: {
      ...settings,
      beansPath: given.get("beans-path") ?? settings.beansPath,
      beansConfig: given.get("config"),
    },
  };
  const awaitingValue = flags.find((flag) => flag.value === undefined && declared.get(flag.name)?.type === "string");
  if (awaitingValue) return completeValue(declared.get(awaitingValue.name), typed, lineContext);
  if (typed.startsWith("-") && !flagsEnded) {
    const [, flag, partial = ""] = /^--([^=]+)=(.*)$/s.exec(typed) ?? [];
    if (flag === undefined) return [...declared].map(([key, { description }]) => ({ value: `--${key}`, description }));
    const found = await completeValue(declared.get(flag), partial, lineContext);
    return found === "files" ? found : found.map((each) => ({ ...each, value: `--${flag}=${each.value}` }));
  }
  if (entry === undefined) return completeCommand(context.commands.entries, name && `${name} `, typed);
  const positional = Object.entries(args).filter(([, { type }]) => type === "positional");
  const [key, argument] = positional[operands.length] ?? positional.find(([, { repeats }]) => repeats) ?? [];
  return key === "file" ? "files" : completeValue(argument, typed, lineContext);
}

async function completeValue(
  argument: Argument<unknown> | undefined,
  typed: string,
  context: Context,
): Promise<Completion> {
  const { kind, choices = [] } = valueMetadata(argument?.reader);
  if (kind === "bean") return beanCandidates(context, typed);
  if (kind === "run") return runCandidates(context);
  return kind === "path" || /^(FILE|DIR)$/.test(argument?.valueHint ?? "")
    ? "files"
    : choices.map((value) => ({ value, description: "" }));
}

/** The words that may follow `prefix` in a command's name. A family is described by its members. */
function completeCommand(all: readonly CommandEntry[], prefix: string, typed: string): Promise<Candidate[]> {
  const wordsAfterPrefix = ({ name }: CommandEntry): string[] => name.slice(prefix.length).split(" ");
  const matching = all.filter(({ name }) => name.startsWith(prefix + typed));
  return Promise.all(
    [...Map.groupBy(matching, (entry) => wordsAfterPrefix(entry)[0] ?? "")].map(async ([value, entries]) => {
      const command = await entries.find(({ name }) => name === prefix + value)?.load();
      const members = new Set(entries.map((entry) => wordsAfterPrefix(entry)[1]));
      return { value, description: command?.default.meta.description ?? [...members].join(", ") };
    }),
  );
}
