import type { Context } from "./context.ts";
import { runProgram } from "./process.ts";
import { innermostCommands } from "./programs/running.ts";
import { redact, withoutSecrets } from "./redact.ts";

export interface ShellOptions {
  directory: string;
  /** Milliseconds. */
  timeout: number;
  /** Shown before the command, to say what it is for. */
  label: string;
  /** Leave stderr out of `output`, for a command whose stdout is a value. */
  separate?: boolean;
  /** How many bytes of output to keep, where the usual 256 KiB are too few. */
  keep?: number;
  /** Runs once the command has succeeded. What the command started in the background is ended only after that. */
  onSuccess?(): Promise<void>;
}

export interface ShellResult {
  exitCode: number;
  timedOut: boolean;
  /** The end of the output, not yet redacted. Store only its `excerpt`. */
  output: string;
  errors: string;
  /** The command lines that were still running when the time was up, not yet redacted. */
  running: string[];
}

const MAX_OUTPUT_BYTES = 256 * 1024;
const EXCERPT = { lines: 40, characters: 4000 };

/** Runs a command from a bean or a plan. It is shown first, has a time limit, and its output is bounded. */
export async function runShell(context: Context, command: string, options: ShellOptions): Promise<ShellResult> {
  context.progress.say(`${options.label}: $ ${redact(command).text}`);
  context.progress.doing(`Running ${options.label}`);
  const script = options.separate ? command : `exec 2>&1; ${command}`;
  let running: string[] = [];
  const { exitCode, timedOut, stdout, stderr } = await runProgram(["sh", "-c", "--", script], {
    directory: options.directory,
    environment: { ...context.childEnvironment, PWD: options.directory },
    timeout: options.timeout,
    keep: options.keep ?? MAX_OUTPUT_BYTES,
    onSuccess: options.onSuccess,
    onEnding(group) {
      running = innermostCommands(group, context.childEnvironment);
    },
  });
  context.progress.doing();
  return { exitCode, timedOut, output: stdout.toString() + (options.separate ? "" : stderr), errors: stderr, running };
}

/** The end of a command's output, fit to store. Redaction comes first, so that no cut can disguise a secret. */
export function excerpt(context: Context, output: string): string {
  const whole = withoutSecrets(output.slice(-MAX_OUTPUT_BYTES), context.progress).trimEnd();
  const end = whole.split("\n").slice(-EXCERPT.lines).join("\n").slice(-EXCERPT.characters).toWellFormed();
  return end.length < whole.length ? `[earlier output left out]\n${end}` : end.replace(/^\n+/, "");
}
