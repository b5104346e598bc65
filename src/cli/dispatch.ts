import { BatonError, EXIT_CODES, messageOf, systemCode } from "../system/error.ts";
import { decodeText } from "../system/text.ts";
import type { Rendered } from "./args/command.ts";
import { GLOBAL_ARGS } from "./args/globals.ts";
import { readValues, splitArguments } from "./args/parse.ts";
import { buildContext, type ProcessInput } from "./context.ts";
import { ENTRIES } from "./registry.ts";
import { route } from "./route.ts";
import { describeStream, STDOUT, writeAll } from "./streams.ts";
import { errorJson, jsonText } from "./text/json.ts";
import { type Messages, openMessages } from "./text/messages.ts";
import { openTerminal, type Terminal } from "./text/terminal.ts";

/** What is learnt of the answer on the way to it. */
interface OutputState {
  json: boolean;
  answered?(): void;
}

/** Runs one command line and returns its exit code. Every result and every error is printed here. */
export async function dispatch(start: ProcessInput): Promise<number> {
  const messages = openMessages(start.environment);
  const output: OutputState = { json: start.words.includes("--json") };
  try {
    await runCommand(start, messages, output);
    output.answered?.();
    return 0;
  } catch (thrown) {
    const error = explain(thrown);
    messages.makeRoom();
    if (!output.json) messages.fail(error);
    else printJson(errorJson(error));
    // These are results. Any other error may have come halfway, and the command will be run again.
    if (error.kind === "failed" || error.kind === "stop") output.answered?.();
    return EXIT_CODES[error.kind];
  }
}

async function runCommand(start: ProcessInput, messages: Messages, output: OutputState): Promise<void> {
  const { entry, name, rest } = route(start.words);
  const command = (await entry?.load())?.default;
  const raw = splitArguments(rest, { ...GLOBAL_ARGS, ...command?.args }, name);
  const globals = readValues(raw, GLOBAL_ARGS, name);
  output.json = globals.json;
  const terminal = openTerminal(describeStream(STDOUT), start.environment);
  if (command === undefined || globals.help) {
    const { commandHelp, overview } = await import("./text/help.ts");
    const help = command === undefined ? await overview(name, terminal) : await commandHelp(name, command, terminal);
    return globals.json ? printJson({ success: true, help }) : print(help, terminal);
  }
  const args = readValues(raw, command.args, name);
  const emit = async (partial: unknown): Promise<void> => {
    messages.makeRoom();
    if (globals.json) printJson(command.json ? command.json(partial, args) : Object.assign({ success: true }, partial));
    else print(await command.render(partial, terminal, args), terminal);
  };
  messages.doing(`baton ${name}`);
  const context = buildContext(start, globals, messages);
  output.answered = context.rerun.finish;
  const result = await command.run(args, { ...context, emit, commands: { entries: ENTRIES, route } });
  const failure = command.failure?.(result);
  if (!failure || !globals.json) await emit(result);
  if (failure) throw failure;
}

function print(rendered: Rendered, terminal: Terminal): void {
  if (typeof rendered !== "string") {
    writeAll(STDOUT, terminal.interactive ? terminal.finish(decodeText(rendered)) : rendered);
  } else if (rendered !== "") {
    writeAll(STDOUT, terminal.finish(rendered.endsWith("\n") ? rendered : `${rendered}\n`));
  }
}

function printJson(document: unknown): void {
  if (document !== undefined) writeAll(STDOUT, `${jsonText(document, { pretty: true })}\n`);
}

function explain(thrown: unknown): BatonError {
  if (thrown instanceof BatonError) return thrown;
  if (["ENOSPC", "EDQUOT", "SQLITE_FULL"].includes(systemCode(thrown) ?? ""))
    return new BatonError("FILE_ERROR", messageOf(thrown), {
      hint: "make room on the disk, and run the command again",
    });
  if (/^(E[A-Z]+|SQLITE_\w+)$/.test(systemCode(thrown) ?? "")) {
    const hint = "check that path, its permissions and the free space, and run the command again";
    return new BatonError("FILE_ERROR", messageOf(thrown), { hint });
  }
  const hint = "this is a fault in Baton; please report it with the command that you ran";
  return new BatonError("INTERNAL", messageOf(thrown), { hint });
}
