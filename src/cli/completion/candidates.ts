// Shell completion: what may come next on a command line, from the same declarations that parse it. It never asks
// the remote.

import { isClosed, openStore } from "#beans";
import { type Context, givenPath, ignoreOwnError, oneLine, silent } from "#system";
import { loadBeans } from "#tasks";
import type { Argument, Arguments, CommandEntry, Invocation } from "../args/command.ts";
import { GLOBAL_ARGS } from "../args/globals.ts";
import { declaredFlags, tokenize } from "../args/parser/tokenize.ts";
import { valueMetadata } from "../args/values.ts";
import { splitShellWords } from "./words.ts";

interface Candidate {
  value: string;
  description: string;
}

/** "files" tells the shell to complete file names itself. */
type Completion = Candidate[] | "files";

export async function candidatesFor(line: string, context: Invocation): Promise<Completion> {
  const words = splitShellWords(line).slice(1);
  const typed = words.pop() ?? "";
  // A line that is wrong, or a folder with no store, has nothing to offer.
  const found = (await complete(words, typed, context).catch(ignoreOwnError)) ?? [];
  return found === "files" ? found : found.filter(({ value }) => value.startsWith(typed));
}

async function complete(words: readonly string[], typed: string, context: Invocation): Promise<Completion> {
  const { entry, name, rest } = context.commands.route(words);
  const args: Arguments = { ...(await entry?.load())?.default.args, ...GLOBAL_ARGS };
  const { flags, operands, flagsEnded } = tokenize(rest, args);
  const given = new Map(flags.map((flag) => [flag.name, flag.value]));
  const declared = declaredFlags(args);
  // Ids come from the store that the unfinished line itself names.
  const beansPath = given.get("beans-path") ?? context.settings.beansPath;
  const settings = { ...context.settings, beansPath, beansConfig: given.get("config") };
  const lineContext = { ...context, settings, directory: givenPath(context, given.get("directory") ?? ".") };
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
  const [, argument] = positional[operands.length] ?? positional.find(([, { repeats }]) => repeats) ?? [];
  return completeValue(argument, typed, lineContext);
}

async function completeValue(
  argument: Argument<unknown> | undefined,
  typed: string,
  context: Context,
): Promise<Completion> {
  const { kind, choices = [] } = valueMetadata(argument?.reader);
  if (kind === "bean") return beanCandidates(silent(context), typed);
  if (kind === "run") return runCandidates(context);
  if (kind === "path") return "files";
  return choices.map((value) => ({ value, description: "" }));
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

/** The open beans that match, or if there are none, the closed ones. An id typed without its prefix stays so. */
async function beanCandidates(context: Context, typed: string): Promise<Candidate[]> {
  const store = openStore(context);
  const matching = (await loadBeans(context, store)).beans.flatMap(({ id, document: { fields } }) => {
    const value = [id, id.replace(store.prefix, "")].find((each) => each.startsWith(typed));
    return value === undefined || value !== oneLine(value) ? [] : { value, fields };
  });
  const open = matching.filter(({ fields }) => !isClosed(fields.status));
  return (open.length > 0 ? open : matching).map(({ value, fields }) => ({ value, description: fields.title }));
}

async function runCandidates(context: Context): Promise<Candidate[]> {
  const { openLedger } = await import("../../ledger/ledger.ts");
  const { loadRunSummaries } = await import("../../runs/log.ts");
  const runs = await loadRunSummaries(await openLedger(context));
  return runs.flatMap(({ id, title }) => (id === oneLine(id) ? { value: id, description: title } : []));
}
