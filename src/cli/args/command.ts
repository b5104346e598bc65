import type { ArgDef, CommandDef } from "citty";
import * as v from "valibot";
import type { BatonError, Context, Environment } from "#system";
import type { Terminal } from "../text/terminal.ts";

/** citty's description of an argument, with what citty lacks: repetition, and a schema for the value. */
export type Argument<T> = ArgDef & {
  description: string;
  alias?: string;
  /** The description in an MCP tool's schema. */
  toolDescription: string | undefined;
  repeats?: boolean;
  /** The command joins these operands with spaces, so an MCP tool takes one string for them. */
  joined?: boolean;
  /** Validates the argument's whole raw value: `undefined`, a boolean, a string or an array of strings. */
  schema: v.GenericSchema<unknown, T>;
  /** Validates one value. Its metadata says what kind of value that is, for completion and MCP. */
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
  /** The whole environment, signing key included, for a command that starts Baton again. */
  environment: Environment;
  commands: CommandRegistry;
  readStdin(): Promise<string>;
  /** Prints an interim result, for a command that keeps watching. */
  emit(result: unknown): Promise<void>;
  /** Undefined where there is no terminal to ask at. */
  confirm(question: string): Promise<boolean | undefined>;
}

/** Text is stripped of terminal escapes before it is printed. Bytes go to a pipe or file untouched. */
export type Rendered = string | Uint8Array;

/** A citty command definition, extended. Its `run` differs from citty's: it returns a result, which `render` draws. */
export interface Declaration<A extends Arguments, Result> extends Pick<CommandDef<A>, "meta" | "args"> {
  /** The description is one line, for lists of commands. The name and aliases are in the registry. */
  meta: { description: string };
  /** What that line leaves out. */
  details?: string;
  args: A;
  examples: readonly string[];
  run(args: ArgumentValues<A>, context: Invocation): Result | Promise<Result>;
  /** Draws the result for people. A final newline is added to text that lacks one. */
  render(result: Result, terminal: Terminal, args: ArgumentValues<A>): Rendered | Promise<Rendered>;
  /** The document for `--json`. By default it is `success: true` and the fields of the result. */
  json?(result: Result, args: ArgumentValues<A>): unknown;
  /** For a command that prints its findings and then fails: the error, if the findings call for one. */
  failure?(result: Result): BatonError | undefined;
  /**
   * Gives it its own tool in `baton mcp`. To save tokens, only the generic tool takes the flags in `without`. The flags
   * in `single` repeat, but a release gave them the type string, which the tool's schema must keep.
   */
  tool?: { readOnly?: boolean; without?: readonly string[]; single?: readonly string[] };
  /** Why `baton mcp` refuses it ("it changes trust"): a string for always, or a function of the flags that are given. */
  notOverMcp?: string | ((given: Readonly<Record<string, unknown>>) => string | undefined);
}

export type Command = Declaration<Arguments, unknown>;

export interface CommandEntry {
  /** The path of its file under `commands/`, with a space for a slash. */
  name: string;
  aliases?: readonly string[];
  load(): Promise<{ default: Command }>;
}

export function loadCommands(entries: readonly CommandEntry[]): Promise<(Command & { name: string })[]> {
  return Promise.all(entries.map(async ({ name, load }) => ({ name, ...(await load()).default })));
}

export interface Route {
  /** Undefined where the words name no command, or only a family such as `key`. */
  entry: CommandEntry | undefined;
  name: string;
  /** The words without the command's name. */
  rest: string[];
}

export type RawValues = Record<string, string | string[] | boolean>;

export interface ParsedCommandLine {
  name: string;
  command: Command | undefined;
  /** The flags and operands by name, not yet validated. */
  raw: RawValues;
}

/** For `mcp` and `completion`. The registry imports them, so they cannot import the registry. */
export interface CommandRegistry {
  entries: readonly CommandEntry[];
  route(words: readonly string[]): Route;
  parseCommandLine(words: readonly string[]): Promise<ParsedCommandLine>;
}

export function command<const A extends Arguments, Result>(
  declaration: Declaration<A, Result>,
): Declaration<A, Result> {
  return declaration;
}

/** An argument's description, or separate ones for help and for its MCP tool. Without `tool`, the tool has none. */
type Description = string | { help: string; tool?: string };

/** For a value that may be `-`. An MCP call has no stdin, so its tool leaves that out. */
export function orStdin(text: string, remark?: string): Description {
  return { help: `${text}; - reads stdin${remark ? `, ${remark}` : ""}`, tool: text };
}

export function listChoices(choices: readonly string[], remark?: string): Description {
  return { help: `One of ${choices.join(", ")}${remark ? `; ${remark}` : ""}` };
}

function describe(text: Description): Pick<Argument<unknown>, "description" | "toolDescription"> {
  return typeof text === "string"
    ? { description: text, toolDescription: text }
    : { description: text.help, toolDescription: text.tool };
}

export function flag(text: Description, alias?: string): Argument<boolean> {
  return { type: "boolean", ...describe(text), alias, schema: v.optional(v.boolean(), false) };
}

interface OptionSpec<T> {
  /** How help shows the value: `NAME=COMMAND`. */
  value: string;
  alias?: string;
  read: ValueSchema<T>;
}

export function option<T>(text: Description, { value, alias, read }: OptionSpec<T>): Argument<T | undefined> {
  const schema = v.optional(read);
  return { type: "string", ...describe(text), valueHint: value, alias, schema, reader: read };
}

export function requiredOption<T>(text: Description, spec: OptionSpec<T>): Argument<T> {
  return { ...option(text, spec), required: true, schema: spec.read };
}

/** An option that may be given many times. */
export function options<T>(text: Description, spec: OptionSpec<T>): Argument<T[]> {
  const once = option(text, spec);
  const schema = v.optional(v.array(spec.read), []);
  return { ...once, description: `${once.description} (repeats)`, repeats: true, schema };
}

export function operand<T>(text: Description, read: ValueSchema<T>): Argument<T> {
  return { type: "positional", ...describe(text), required: true, schema: read, reader: read };
}

export function optionalOperand<T>(text: Description, read: ValueSchema<T>): Argument<T | undefined> {
  return { ...operand(text, read), required: false, schema: v.optional(read) };
}

/** All the remaining operands. */
export function operands(
  text: Description,
  { read = v.string(), ...rest }: { required: boolean; joined?: boolean; read?: ValueSchema<string> },
): Argument<string[]> {
  return { ...operand(text, read), ...rest, repeats: true, schema: v.optional(v.array(read), []) };
}
