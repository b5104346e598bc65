// citty's own parser accepts unknown flags, keeps only the last of a repeated one and reads "- text" as flags, so the
// same declarations are parsed here, strictly.
import { parseArgs } from "node:util";
import * as v from "valibot";
import { type BatonError, usageError } from "../../system/error.ts";
import type { Argument, Arguments, ArgumentValues } from "./command.ts";
import { closestName } from "./suggest.ts";

export type RawValues = Record<string, string | string[] | boolean>;

/** Starts with a dash but cannot be a flag: `- one`, `-1`, `-v prints nothing`, `--force was refused`. */
const DASHED_TEXT = /^(?:-+\s|-\d|-\w\s|--[^=\s]+\s|---)/;

/** Sorts the words into flags and operands. `name` is the command's, for hints. */
export function splitArguments(words: readonly string[], args: Arguments, name: string): RawValues {
  // No argument can hold a NUL, so one in front marks text that parseArgs must not take for flags.
  const masked = words.map((word) => (DASHED_TEXT.test(word) ? `\0${word}` : word));
  const flags = new Map(Object.entries(args).filter(([, argument]) => argument.type !== "positional"));
  const options = Object.fromEntries(
    [...flags].map(([flag, { type, alias }]) => [
      flag,
      { type: type === "boolean" ? ("boolean" as const) : ("string" as const), ...(alias && { short: alias }) },
    ]),
  );
  const { tokens } = parseArgs({ args: masked, options, strict: false, allowPositionals: true, tokens: true });
  const spellings = [...flags].flatMap(([flag, { alias }]) => [`--${flag}`, ...(alias ? [`-${alias}`] : [])]);
  const raw: RawValues = {};
  const operands: string[] = [];
  for (const token of tokens) {
    if (token.kind === "positional") operands.push(unmask(token.value));
    if (token.kind !== "option") continue;
    const argument = flags.get(token.name);
    if (argument === undefined) throw unknownFlag(token.rawName, [...flags.keys()], name);
    const inline = token.inlineValue === true;
    if (!inline && spellings.includes(token.value?.split("=")[0] ?? "")) {
      const hint = `give it one, or write --${token.name}=${token.value} if that is the value`;
      throw usageError(`${token.rawName} needs a value, but ${token.value} follows it`, hint);
    }
    const written = inline && !token.rawName.startsWith("--") ? token.value?.replace(/^=/, "") : token.value;
    const value = flagValue(token.rawName, argument, written);
    const earlier = raw[token.name];
    if (argument.repeats) raw[token.name] = [...(Array.isArray(earlier) ? earlier : []), String(value)];
    else if (earlier === undefined || earlier === value) raw[token.name] = value;
    else throw usageError(`--${token.name} is given twice, as "${earlier}" and as "${value}"`, "give it once");
  }
  if (raw.help !== true) Object.assign(raw, placeOperands(operands, args, name));
  return raw;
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

function unmask(word: string): string {
  return word.startsWith("\0") ? word.slice(1) : word;
}

function flagValue(flag: string, argument: Argument<unknown>, written: string | undefined): string | boolean {
  if (argument.type !== "boolean") {
    if (written === undefined) throw usageError(`${flag} needs a value`, `write ${flag} ${argument.valueHint}`);
    return unmask(written);
  }
  if (written === undefined || written === "true" || written === "false") return written !== "false";
  throw usageError(`${flag} takes no value, but was given "${written}"`, `write ${flag} alone`);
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
  const flags = Object.keys(args).filter((key) => args[key]?.type !== "positional");
  const meant = closestName(surplus, flags);
  const hint = meant ? `did you mean --${meant}?` : `put text that has spaces in quotes; ${helpHint(name)}`;
  throw usageError(`unexpected argument "${surplus}"`, hint);
}

function unknownFlag(written: string, known: readonly string[], name: string): BatonError {
  const meant = closestName(written.replace(/^-+/, ""), known);
  return usageError(`unknown flag ${written}`, meant ? `did you mean --${meant}?` : helpHint(name));
}

function helpHint(name: string): string {
  return `\`${`baton ${name}`.trim()} --help\` shows the usage`;
}
