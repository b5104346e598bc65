// The tools of `baton mcp`, made from the command declarations. A tool only turns its input into a command line.
import * as v from "valibot";
import { usageError } from "#system";
import { type Argument, type Command, type CommandEntry, loadCommands } from "../args/command.ts";
import { closestName } from "../args/parser/suggest.ts";
import { valueMetadata } from "../args/values.ts";

export interface ToolCall {
  words: string[];
  stdin?: string;
}

export interface Tool {
  name: string;
  description: string;
  readOnly: boolean;
  /** What clients are shown. */
  schema: v.GenericSchema;
  /** Throws a usage error, as the command line would. */
  callFor(input: Record<string, unknown>): ToolCall;
}

/** Models often send a number for text, or one value for a list, so both are accepted. */
const TextSchema = v.pipe(v.union([v.string(), v.number()], "is not text"), v.transform(String));
const TextListSchema = v.pipe(
  v.union([v.array(TextSchema), TextSchema], "is not a list of texts"),
  v.transform((value) => [value].flat()),
);
const BooleanSchema = v.boolean("is not true or false");

export async function listTools(entries: readonly CommandEntry[]): Promise<Tool[]> {
  const commands = await loadCommands(entries);
  const others = commands.filter(({ tool, notOverMcp }) => tool === undefined && typeof notOverMcp !== "string");
  return [...commands.filter(({ tool }) => tool).map(commandTool), genericTool(others.map(({ name }) => name))];
}

function commandTool({ name, meta, args, tool }: Command & { name: string }): Tool {
  const offered = new Map(
    Object.entries(args)
      .filter(([flag]) => !tool?.without?.includes(flag))
      .map(([flag, argument]) => [flag.replaceAll("-", "_"), { flag, argument }]),
  );
  const entries = Object.fromEntries(
    [...offered].map(([key, { flag, argument }]) => [
      key,
      inputSchema(tool?.single?.includes(flag) ? { ...argument, repeats: false } : argument),
    ]),
  );
  return {
    name: name.replaceAll(" ", "_"),
    description: meta.description,
    readOnly: tool?.readOnly ?? false,
    schema: v.object({ ...entries, as: v.optional(v.string()) }),
    callFor(input) {
      const given = readKeys(input, [...offered.keys(), "as"]);
      const flags = given.has("as") ? [`--as=${read(TextSchema, "as", given.get("as"))}`] : [];
      const operands: string[] = [];
      for (const [key, { flag, argument }] of offered) {
        const value = given.get(key);
        if (value === undefined) {
          if (argument.required)
            throw usageError(`${key} is missing`, `give ${key}: ${toolDescription(argument) ?? argument.description}`);
        } else if (argument.type === "boolean") {
          if (read(BooleanSchema, key, value)) flags.push(`--${flag}`);
        } else {
          const values = (argument.repeats ? read(TextListSchema, key, value) : [read(TextSchema, key, value)]).map(
            (each) => (valueMetadata(argument.reader).escapes ? each.replaceAll("\\", "\\\\") : each),
          );
          if (argument.type === "positional") operands.push(...values);
          else flags.push(...values.map((each) => `--${flag}=${each}`));
        }
      }
      // A command reads stdin for the value "-", so stdin holds the "-" that the caller meant literally.
      return { words: [...name.split(" "), ...flags, "--", ...operands], stdin: "-" };
    },
  };
}

function inputSchema(argument: Argument<unknown>): v.GenericSchema {
  const { choices } = valueMetadata(argument.reader);
  const one = choices ? v.picklist(choices) : v.string();
  const isList = argument.repeats && !argument.joined;
  const value: v.GenericSchema = argument.type === "boolean" ? v.boolean() : isList ? v.array(one) : one;
  const description = toolDescription(argument);
  const described = description === undefined ? value : v.pipe(value, v.description(description));
  return argument.required ? described : v.optional(described);
}

/** The schema says only "string" for a NAME=VALUE pair, so its description starts with that form. */
function toolDescription({ toolDescription: text, valueHint, reader }: Argument<unknown>): string | undefined {
  return valueMetadata(reader).kind === "pair" ? `${valueHint}. ${text}` : text;
}

function genericTool(names: readonly string[]): Tool {
  const families = new Set(names.map((name) => name.split(" ")[0]));
  return {
    name: "command",
    description: `Run any other Baton command, or one with a flag that its tool lacks. Add --help for its usage. Commands: ${[...families].join(", ")}`,
    readOnly: false,
    schema: v.object({
      args: v.pipe(v.array(v.string()), v.description('The words after `baton`, unquoted: ["review", "capture"]')),
      stdin: v.optional(v.string()),
    }),
    callFor(input) {
      const given = readKeys(input, ["args", "stdin"]);
      const words = read(v.array(TextSchema, "is not a list of words"), "args", given.get("args"));
      return {
        words: words[0] === "baton" ? words.slice(1) : words,
        stdin: given.has("stdin") ? read(TextSchema, "stdin", given.get("stdin")) : undefined,
      };
    },
  };
}

/** Rejects an unknown key, and drops nulls, which some clients send for what is not given. */
function readKeys(input: Record<string, unknown>, known: readonly string[]): Map<string, unknown> {
  const given = new Map(Object.entries(input).filter(([, value]) => value !== null && value !== undefined));
  const unknown = [...given.keys()].find((key) => !known.includes(key));
  if (unknown === undefined) return given;
  const meant = closestName(unknown, known);
  const hint = `this tool takes ${known.join(", ")}; the tool \`command\` takes every flag`;
  throw usageError(`unknown argument "${unknown}"`, meant ? `did you mean ${meant}?` : hint);
}

function read<T>(schema: v.GenericSchema<unknown, T>, key: string, value: unknown): T {
  const result = v.safeParse(schema, value);
  if (result.success) return result.output;
  throw usageError(`${key} ${result.issues[0].message}`, "give it as the tool's schema says");
}
