// Runs one tool call by starting Baton again. So a call has the command line's rules, locks and errors, cancelling it
// is an ordinary interrupt, and nothing that it prints can reach the protocol's stream.
import * as v from "valibot";
import { BatonError, parseJson, runProgram, shellWord, stop, usageError } from "#system";
import type { Invocation } from "../args/command.ts";
import type { ToolCall } from "./tools.ts";

export interface ToolResult {
  /** What `--json` printed. */
  document: Record<string, unknown>;
  exitCode: number;
  /** The lines of stderr. */
  messages: string[];
}

const OutputSchema = v.union([v.array(v.unknown()), v.looseObject({})]);

export async function runCall(
  context: Invocation,
  { words, stdin }: ToolCall,
  { signal, onProgress }: { signal: AbortSignal; onProgress(text: string): void },
): Promise<ToolResult> {
  if (words.some((word) => word.includes("\0"))) throw usageError("an argument holds a NUL character", "take it out");
  // This is the parser that the command itself uses, so no alias or order of flags can avoid a refusal.
  const { name, command, raw } = await context.commands.parseCommandLine(words);
  const reason = typeof command?.notOverMcp === "function" ? command.notOverMcp(raw) : command?.notOverMcp;
  if (reason !== undefined && raw.help !== true) {
    throw stop("NOT_OVER_MCP", `\`${name}\` is not offered to agents, because ${reason}`, {
      hint: `if it is needed, ask a person to run \`baton ${words.map(shellWord).join(" ")}\``,
    });
  }
  const { executable, actorFlag, offline, beansPath, beansConfig } = context.settings;
  const inherited = Object.entries({ as: actorFlag, "beans-path": beansPath, config: beansConfig }).flatMap(
    ([flag, value]) => (value === undefined || raw[flag] !== undefined ? [] : `--${flag}=${value}`),
  );
  const { exitCode, stdout, stderr } = await runProgram([executable, "--json", ...inherited, ...words], {
    directory: context.directory,
    environment: { ...context.environment, ...(offline && { BATON_OFFLINE: "1" }) },
    input: stdin,
    timeout: Number.POSITIVE_INFINITY,
    signal,
    onStderr: (chunk) => onProgress(Buffer.from(chunk).toString().trim()),
  });
  const messages = stderr.split("\n").filter((line) => line.trim() !== "");
  const { value } = parseJson(stdout.toString(), OutputSchema);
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
