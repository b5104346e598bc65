// What may come next on a command line, from the same declarations that parse it.

import type { Context } from "../../system/context.ts";
import { givenPath } from "../../system/disk/files.ts";
import { BatonError } from "../../system/error.ts";
import type { Argument, Arguments, CommandEntry, Invocation } from "../args/command.ts";
import { GLOBAL_ARGS } from "../args/globals.ts";
import { valueMetadata } from "../args/values.ts";
import { beanCandidates, type Candidate, runCandidates } from "./ids.ts";
import { splitShellWords } from "./words.ts";

/** With "files", the shell offers its own. */
type Completion = Candidate[] | "files";

interface CursorPosition {
  /** The flag that still waits for its value. */
  awaiting: string | undefined;
  operands: number;
  values: Map<string, string>;
  /** Whether `--` has ended the flags. */
  literal: boolean;
}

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
  const { awaiting, operands, values, literal } = positionAfter(rest, args);
  const there = {
    ...context,
    directory: givenPath(context, values.get("directory") ?? "."),
    settings: {
      ...context.settings,
      beansPath: values.get("beans-path") ?? context.settings.beansPath,
      beansConfig: values.get("config"),
    },
  };
  if (awaiting !== undefined) return valuesOf(args, awaiting, { typed, context: there });
  const [lead, flag, begun = ""] = (literal ? null : /^--([^=]+)=(.*)$/s.exec(typed)) ?? [];
  if (lead !== undefined && flag !== undefined) {
    const found = await valuesOf(args, flag, { typed: begun, context: there });
    return found === "files" ? found : found.map((each) => ({ ...each, value: `--${flag}=${each.value}` }));
  }
  const all = Object.entries(args);
  if (typed.startsWith("-") && !literal) {
    return all.flatMap(([key, { type, description }]) =>
      type === "positional" ? [] : { value: `--${key}`, description },
    );
  }
  if (entry === undefined) return commandsUnder(context.commands.entries, name, typed);
  const positional = all.filter(([, { type }]) => type === "positional");
  const [key] = positional[operands] ?? positional.find(([, { repeats }]) => repeats) ?? [];
  return key === undefined ? [] : valuesOf(args, key, { typed, context: there });
}

function positionAfter(words: readonly string[], args: Arguments): CursorPosition {
  const position: CursorPosition = { awaiting: undefined, operands: 0, values: new Map(), literal: false };
  for (const word of words) {
    if (position.awaiting !== undefined) {
      position.values.set(position.awaiting, word);
      position.awaiting = undefined;
    } else if (position.literal || !/^-./.test(word)) position.operands++;
    else if (word === "--") position.literal = true;
    else {
      const [written, value] = word.split(/=(.*)/s);
      const [key] = Object.entries(args).find(([name, each]) => isSpelt(name, each, written)) ?? [];
      if (key !== undefined && value !== undefined) position.values.set(key, value);
      else position.awaiting = key;
    }
  }
  return position;
}

function isSpelt(name: string, { type, alias }: Argument<unknown>, written: string | undefined): boolean {
  return type === "string" && (written === `--${name}` || written === `-${alias}`);
}

async function valuesOf(args: Arguments, key: string, at: { typed: string; context: Context }): Promise<Completion> {
  const argument = Object.hasOwn(args, key) ? args[key] : undefined;
  const { kind, choices = [] } = valueMetadata(argument?.reader);
  if (kind === "bean") return beanCandidates(at.context, at.typed);
  if (kind === "run") return runCandidates(at.context);
  if (kind === "path" || /^(FILE|DIR|PATH)$/i.test(argument?.valueHint ?? key)) return "files";
  return choices.map((value) => ({ value, description: "" }));
}

async function commandsUnder(all: readonly CommandEntry[], family: string, typed: string): Promise<Candidate[]> {
  const lead = family === "" ? "" : `${family} `;
  const next = Map.groupBy(
    all.filter(({ name }) => name.startsWith(lead + typed)),
    ({ name }) => name.slice(lead.length).split(" ")[0] ?? "",
  );
  return Promise.all(
    [...next].map(async ([value, entries]) => {
      const own = entries.find(({ name }) => name === lead + value);
      const members = new Set(entries.map(({ name }) => name.slice(lead.length).split(" ")[1]));
      return { value, description: own ? (await own.load()).default.meta.description : [...members].join(", ") };
    }),
  );
}
