// citty's own parser accepts unknown flags, keeps only the last of a repeated one, reads "- text" as flags, and takes
// `--no-status VALUE` for a negation. So the same declarations are parsed here, and a test compares the two parsers.
import * as v from "valibot";
import { usageError } from "#system";
import type { Argument, Arguments, ArgumentValues, RawValues } from "../command.ts";
import { closestName } from "./suggest.ts";
import { declaredFlags, type GivenFlag, tokenize } from "./tokenize.ts";

/** Assigns the words to the declared flags and operands. `name` is the command's name, for hints. */
export function splitArguments(words: readonly string[], args: Arguments, name: string): RawValues {
  const { flags, operands } = tokenize(words, args);
  const declared = declaredFlags(args);
  const spellings = [...declared].flatMap(([flag, { alias }]) => [`--${flag}`, ...(alias ? [`-${alias}`] : [])]);
  const raw: RawValues = {};
  for (const flag of flags) {
    const argument = declared.get(flag.name);
    if (argument === undefined) {
      const hint = suggestFlag(flag.rawName.replace(/^-+/, ""), args) ?? helpHint(name);
      throw usageError(`unknown flag ${flag.rawName}`, hint);
    }
    if (!flag.inline && spellings.includes(flag.value?.split("=")[0] ?? "")) {
      const hint = `give it one, or write --${flag.name}=${flag.value} if that is the value`;
      throw usageError(`${flag.rawName} needs a value, but ${flag.value} follows it`, hint);
    }
    const value = flagValue(flag, argument);
    const earlier = raw[flag.name];
    if (argument.repeats) raw[flag.name] = [...(Array.isArray(earlier) ? earlier : []), String(value)];
    else if (earlier === undefined || earlier === value) raw[flag.name] = value;
    else throw usageError(`--${flag.name} is given twice, as "${earlier}" and as "${value}"`, "give it once");
  }
  return raw.help === true ? raw : { ...raw, ...placeOperands(operands, args, name) };
}

export function readValues<A extends Arguments>(raw: RawValues, args: A, name: string): ArgumentValues<A> {
  const entries = Object.entries(args).map(([key, argument]) => {
    const result = v.safeParse(argument.schema, raw[key]);
    if (result.success) return [key, result.output];
    const [issue] = result.issues;
    const label = argument.type === "positional" ? key.toUpperCase() : `--${key}`;
    if (raw[key] === undefined)
      throw usageError(`${label} is missing`, `add ${label} ${argument.valueHint}: ${argument.description}`);
    throw usageError(`${label} ${JSON.stringify(issue.input ?? raw[key])} ${issue.message}`, helpHint(name));
  });
  return Object.fromEntries(entries);
}

function flagValue({ rawName, value }: GivenFlag, argument: Argument<unknown>): string | boolean {
  if (argument.type === "boolean") {
    if (value === undefined || value === "true" || value === "false") return value !== "false";
    throw usageError(`${rawName} takes no value, but was given "${value}"`, `write ${rawName} alone`);
  }
  if (value === undefined) throw usageError(`${rawName} needs a value`, `write ${rawName} ${argument.valueHint}`);
  return value;
}

function placeOperands(operands: readonly string[], args: Arguments, name: string): RawValues {
  const raw: RawValues = {};
  const left = [...operands];
  for (const [key, argument] of Object.entries(args)) {
    if (argument.type !== "positional") continue;
    const [first] = left;
    if (first !== undefined) raw[key] = argument.repeats ? left.splice(0) : (left.shift() ?? first);
    else if (argument.required) throw usageError(`${key.toUpperCase()} is missing`, helpHint(name));
  }
  const [surplus] = left;
  if (surplus === undefined) return raw;
  const hint = suggestFlag(surplus, args) ?? `put text that has spaces in quotes; ${helpHint(name)}`;
  throw usageError(`unexpected argument "${surplus}"`, hint);
}

function suggestFlag(typed: string, args: Arguments): string | undefined {
  const meant = closestName(typed, [...declaredFlags(args).keys()]);
  return meant && `did you mean --${meant}?`;
}

function helpHint(name: string): string {
  return `\`${`baton ${name}`.trim()} --help\` shows the usage`;
}

/** Splits a command's operands into those that stood before `--` on the command line, and those after it. */
export function splitAtDashes(operands: readonly string[], line: readonly string[]): [string[], string[]] {
  const at = operands.length - (line.includes("--") ? line.length - line.indexOf("--") - 1 : 0);
  return [operands.slice(0, at), operands.slice(at)];
}
