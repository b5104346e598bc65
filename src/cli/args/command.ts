import type { ArgDef } from "citty";
import * as v from "valibot";
import type { Context, Environment } from "../../system/context.ts";
import type { BatonError } from "../../system/error.ts";
import type { Terminal } from "../text/terminal.ts";

/** citty's description of an argument, with what citty lacks: repetition, and a schema for the value. */
export type Argument<T> = ArgDef & {
  description: string;
  alias?: string;
  repeats: boolean;
  /** Reads `undefined`, a boolean, a string or an array of strings. */
  schema: v.GenericSchema<unknown, T>;
  /** Reads one value. Its metadata says what the value is, for completion and MCP. */
  reader?: ValueSchema<unknown>;
};

export type Arguments = Readonly<Record<string, Argument<unknown>>>;
export type ArgumentValues<A extends Arguments> = { [Name in keyof A]: A[Name] extends Argument<infer T> ? T : never };
type ValueSchema<T> = v.GenericSchema<string, T>;

/** The context, and the parts of the outside world that only a command may use. */
export interface Invocation extends Context {
  json: boolean;
  /** The command line, for a hint that repeats it. */
  words: readonly string[];
  /** As it was given, signing key included, for a command that starts Baton again. */
  environment: Environment;
  commands: CommandRegistry;
  readStdin(): Promise<string>;
  /** Prints a result before the last, for a command that goes on watching. */
  emit(result: unknown): Promise<void>;
  /** Undefined where there is no terminal to ask at. */
  confirm(question: string): Promise<boolean | undefined>;
}

/** Text is made inert before it is printed. Bytes go to a pipe or file untouched. */
export type Rendered = string | Uint8Array;

export interface Declaration<A extends Arguments, Result> {
  /** One line, for lists of commands. */
  summary: string;
  /** What the summary leaves out. */
  description?: string;
  args: A;
  examples: readonly string[];
  run(args: ArgumentValues<A>, context: Invocation): Result | Promise<Result>;
  /** For people. A final newline is added to text that lacks one. */
  render(result: Result, terminal: Terminal, args: ArgumentValues<A>): Rendered | Promise<Rendered>;
  /** The whole document for `--json`, where that is not the result's own fields after `success: true`. */
  json?(result: Result, args: ArgumentValues<A>): unknown;
  /** For a command whose findings are its result: the error that follows them, if they call for one. */
  failure?(result: Result): BatonError | undefined;
  /** Makes it a tool of its own in `baton mcp`. The flags of `without` are left to the tool `command`, to save context. */
  tool?: { readOnly?: boolean; without?: readonly string[] };
  /** Why `baton mcp` refuses it with the flags that are given, as the end of a sentence: "it changes trust". */
  notOverMcp?(given: { [Name in keyof A]?: unknown }): string | undefined;
}

export type Command = Declaration<Arguments, unknown>;

export interface CommandEntry {
  /** The path of its file under `commands/`, with a space for a slash. */
  name: string;
  aliases?: readonly string[];
  load(): Promise<{ default: Command }>;
}

export interface Route {
  /** Undefined where the words name no command, or only a family such as `key`. */
  entry: CommandEntry | undefined;
  name: string;
  /** The words without the command's name. */
  rest: string[];
}

/** For a command that is about the others. The registry imports it, so it cannot import the registry. */
export interface CommandRegistry {
  entries: readonly CommandEntry[];
  route(words: readonly string[]): Route;
}

export function command<const A extends Arguments, Result>(
  declaration: Declaration<A, Result>,
): Declaration<A, Result> {
  return declaration;
}

export function flag(description: string, alias?: string): Argument<boolean> {
  return {
    type: "boolean",
    description,
    ...(alias && { alias }),
    repeats: false,
    schema: v.optional(v.boolean(), false),
  };
}

interface OptionSpec<T> {
  /** How help shows the value: `NAME=COMMAND`. */
  value: string;
  alias?: string;
  read: ValueSchema<T>;
}

export function option<T>(description: string, { value, alias, read }: OptionSpec<T>): Argument<T | undefined> {
  const schema = v.optional(read);
  return {
    type: "string",
    description,
    valueHint: value,
    ...(alias && { alias }),
    repeats: false,
    schema,
    reader: read,
  };
}

export function requiredOption<T>(description: string, valued: OptionSpec<T>): Argument<T> {
  return { ...option(description, valued), required: true, schema: valued.read };
}

/** An option that may be given many times. */
export function options<T>(description: string, valued: OptionSpec<T>): Argument<T[]> {
  return { ...option(description, valued), repeats: true, schema: v.optional(v.array(valued.read), []) };
}

export function operand<T>(description: string, read: ValueSchema<T>): Argument<T> {
  return { type: "positional", description, required: true, repeats: false, schema: read, reader: read };
}

export function optionalOperand<T>(description: string, read: ValueSchema<T>): Argument<T | undefined> {
  return { type: "positional", description, required: false, repeats: false, schema: v.optional(read), reader: read };
}

/** All the remaining operands. */
export function operands(
  description: string,
  { required, read = v.string() }: { required: boolean; read?: ValueSchema<string> },
): Argument<string[]> {
  return {
    type: "positional",
    description,
    required,
    repeats: true,
    schema: v.optional(v.array(read), []),
    reader: read,
  };
}
