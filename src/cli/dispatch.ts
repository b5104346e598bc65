import { isWritable, locateGit, READ_ONLY_HINT, readOnlyError, stateFolders } from "#git";
import {
  BatonError,
  type Context,
  decodeText,
  EXIT_CODES,
  messageOf,
  misplacedPathError,
  readEnvironment,
  systemCode,
  unlessSystemError,
  withFinalNewline,
} from "#system";
import type { Rendered } from "./args/command.ts";
import { GLOBAL_ARGS } from "./args/globals.ts";
import { readValues } from "./args/parser/parse.ts";
import { buildContext, type ProcessInput } from "./context.ts";
import { ENTRIES } from "./registry.ts";
import { parseCommandLine, route } from "./route.ts";
import { describeStream, STDOUT, writeAll } from "./streams.ts";
import { errorJson, jsonText } from "./text/json.ts";
import { type Messages, openMessages } from "./text/messages.ts";
import { openTerminal, type Terminal } from "./text/terminal.ts";

/** What `runCommand` finds out as it goes, and `dispatch` needs even if it throws. */
interface OutputState {
  json: boolean;
  /** Deletes the notes that would let a rerun pick up an interrupted command. */
  finishRerun?(): void;
  context?: Context;
}

/** Runs one command line and returns its exit code. Every result and every error is printed here. */
export async function dispatch(given: ProcessInput): Promise<number> {
  const start = { ...given, environment: readEnvironment(given.environment) };
  const messages = openMessages(start.environment);
  const output: OutputState = { json: start.words.includes("--json") };
  try {
    await runCommand(start, messages, output);
    output.finishRerun?.();
    return 0;
  } catch (thrown) {
    let error = misplacedPathError(thrown, () => ownFolders(output.context)) ?? toBatonError(thrown);
    if (output.context) error = blameSandbox(output.context, error);
    if (error.code === "NO_BEANS_DIR" && output.context)
      error = await (await import("../beans/subfolders.ts")).pointToOtherStore(output.context, error);
    messages.clearSpinner();
    if (!output.json || !tryPrintJson(errorJson(error))) messages.printError(error);
    // A failed check or a rule's stop is final. Any other error may have come halfway, so the rerun notes stay.
    if (error.kind === "failed" || error.kind === "stop") output.finishRerun?.();
    return EXIT_CODES[error.kind];
  }
}

async function runCommand(start: ProcessInput, messages: Messages, output: OutputState): Promise<void> {
  const { name, command, raw } = await parseCommandLine(start.words);
  const globals = readValues(raw, GLOBAL_ARGS, name);
  output.json = globals.json;
  const terminal = openTerminal(describeStream(STDOUT), start.environment);
  if (command === undefined || globals.help) {
    const help = await (await import("./text/help.ts")).renderHelp({ name, command, all: raw.all === true }, terminal);
    return globals.json ? printJson({ success: true, help }) : print(help, terminal);
  }
  const args = readValues(raw, command.args, name);
  const emit = async (partial: unknown): Promise<void> => {
    messages.clearSpinner();
    if (globals.json) printJson(command.json ? command.json(partial, args) : Object.assign({ success: true }, partial));
    else print(await command.render(partial, terminal, args), terminal);
  };
  messages.doing(`baton ${name}`);
  const context = buildContext(start, globals, messages);
  output.context = context;
  output.finishRerun = context.rerun.finish;
  const result = await command.run(args, { ...context, emit, commands: { entries: ENTRIES, route, parseCommandLine } });
  const failure = command.failure?.(result);
  if (!failure || !globals.json) await emit(result);
  if (failure) throw failure;
}

function print(rendered: Rendered, terminal: Terminal): void {
  if (typeof rendered !== "string") {
    writeAll(STDOUT, terminal.interactive ? terminal.finish(decodeText(rendered)) : rendered);
  } else if (rendered !== "") {
    writeAll(STDOUT, terminal.finish(withFinalNewline(rendered)));
  }
}

function printJson(document: unknown): void {
  if (document === undefined) return;
  // Joining the two would copy megabytes for a long list.
  writeAll(STDOUT, jsonText(document, { pretty: true }));
  writeAll(STDOUT, "\n");
}

/** For an error, whose cause may be that stdout cannot be written. */
function tryPrintJson(document: unknown): boolean | undefined {
  return unlessSystemError(() => {
    printJson(document);
    return true;
  });
}

function ownFolders(context: Context | undefined): string[] {
  if (context === undefined) return [];
  const location = locateGit(context.directory);
  return [context.settings.dataHome, context.settings.cacheHome, ...(location ? stateFolders(location) : [])];
}

/** Git and the system each have their own words for a write that a sandbox refused. */
function blameSandbox({ directory }: Context, error: BatonError): BatonError {
  const location = ["GIT_ERROR", "FILE_ERROR"].includes(error.code) ? locateGit(directory) : undefined;
  if (location === undefined || isWritable(location)) return error;
  const said = [error.message, ...error.details].join("\n");
  const isRefusal = error.code === "GIT_ERROR" || /\b(EROFS|EACCES|EPERM)\b|^cannot use the lock/.test(said);
  return isRefusal
    ? error.with({ details: [...error.details, readOnlyError(location).message], hint: READ_ONLY_HINT })
    : error;
}

function toBatonError(thrown: unknown): BatonError {
  if (thrown instanceof BatonError) return thrown;
  const code = systemCode(thrown) ?? "";
  if (!/^(E[A-Z]+|SQLITE_\w+)$/.test(code)) {
    const hint = "this is a fault in Baton; please report it with the command that you ran";
    return new BatonError("INTERNAL", messageOf(thrown), { hint });
  }
  if (code === "EROFS") return new BatonError("FILE_ERROR", messageOf(thrown), { hint: READ_ONLY_HINT });
  const diskIsFull = ["ENOSPC", "EDQUOT", "SQLITE_FULL"].includes(code);
  const remedy = diskIsFull ? "make room on the disk" : "check that path, its permissions and the free space";
  return new BatonError("FILE_ERROR", messageOf(thrown), { hint: `${remedy}, and run the command again` });
}
