// One call of a tool. It runs the executable again, so its rules, locks and errors are the command line's own, a
// cancelled call ends as an interrupted command does, and nothing that it prints can reach the protocol's stream.
import * as v from "valibot";
import { parseJson } from "../../system/disk/json.ts";
import { BatonError, stop, usageError } from "../../system/error.ts";
import { runProgram } from "../../system/process.ts";
import { shellWord } from "../../system/text.ts";
import type { CommandRegistry, Invocation } from "../args/command.ts";
import { GLOBAL_ARGS } from "../args/globals.ts";
import { type RawValues, splitArguments } from "../args/parse.ts";
import type { ToolCall } from "./tools.ts";

export interface ToolResult {
  /** What `--json` printed. */
  document: Record<string, unknown>;
  exitCode: number;
  /** What stderr had. */
  messages: string[];
}

const Printed = v.union([v.array(v.unknown()), v.looseObject({})]);

export async function runCall(
  context: Invocation,
  { words, stdin }: ToolCall,
  watch: { signal: AbortSignal; say(text: string): void },
): Promise<ToolResult> {
  if (words.some((word) => word.includes("\0"))) throw usageError("an argument holds a NUL character", "take it out");
  const given = await permitted(context.commands, words);
  const { executable, actorFlag, offline, beansPath, beansConfig } = context.settings;
  const inherited = Object.entries({ as: actorFlag, "beans-path": beansPath, config: beansConfig }).flatMap(
    ([flag, value]) => (value === undefined || given[flag] !== undefined ? [] : `--${flag}=${value}`),
  );
  const { exitCode, stdout, stderr } = await runProgram([executable, "--json", ...inherited, ...words], {
    directory: context.directory,
    environment: { ...context.environment, ...(offline && { BATON_OFFLINE: "1" }) },
    input: stdin,
    timeout: Number.POSITIVE_INFINITY,
    signal: watch.signal,
    onStderr: (chunk) => watch.say(Buffer.from(chunk).toString().trim()),
  });
  const messages = stderr.split("\n").filter((line) => line.trim() !== "");
  const { value } = parseJson(stdout.toString(), Printed);
  if (value === undefined) {
    throw new BatonError("INTERRUPTED", `the command ended with ${exitCode} before it gave a result`, {
      details: messages,
      hint: "run it again, which finishes what it began",
    });
  }
  // A structured result has to be an object, and `list` and `show` print bare beans.
  const isBare = Array.isArray(value) || "etag" in value;
  return { document: { success: true, ...(isBare ? { beans: [value].flat() } : value) }, exitCode, messages };
}

/** The parser that the command will use finds it, so no alias or order of flags gets past. */
async function permitted({ route }: CommandRegistry, words: readonly string[]): Promise<RawValues> {
  const { entry, name, rest } = route(words);
  const command = (await entry?.load())?.default;
  const raw = splitArguments(rest, { ...GLOBAL_ARGS, ...command?.args }, name);
  const reason = typeof command?.notOverMcp === "function" ? command.notOverMcp(raw) : command?.notOverMcp;
  if (reason === undefined || raw.help === true) return raw;
  throw stop("NOT_OVER_MCP", `\`${name}\` is not offered to agents, because ${reason}`, {
    hint: `if it is needed, ask a person to run \`baton ${words.map(shellWord).join(" ")}\``,
  });
}
