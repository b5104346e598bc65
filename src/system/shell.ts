import type { Context } from "./context.ts";
import { runProgram } from "./process.ts";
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
}

export interface ShellResult {
  exitCode: number;
  timedOut: boolean;
  /** The end of it, not yet redacted: store `excerpt` of it. */
  output: string;
  errors: string;
}

const KEPT_BYTES = 256 * 1024;
const EXCERPT = { lines: 40, characters: 4000 };

/** The one way in which a command written in a bean is run: shown first, timed, and with its output bounded. */
export async function runShell(context: Context, command: string, options: ShellOptions): Promise<ShellResult> {
  context.progress.say(`${options.label}: $ ${redact(command).text}`);
  context.progress.doing(`Running ${options.label}`);
  const script = options.separate ? command : `exec 2>&1; ${command}`;
  const { exitCode, timedOut, stdout, stderr } = await runProgram(["sh", "-c", "--", script], {
    directory: options.directory,
    environment: { ...context.childEnvironment, PWD: options.directory },
    timeout: options.timeout,
    keep: options.keep ?? KEPT_BYTES,
  });
  context.progress.doing();
  return { exitCode, timedOut, output: stdout.toString() + (options.separate ? "" : stderr), errors: stderr };
}

/** The end of a command's output, fit to store. Redaction comes first, so that no cut can disguise a secret. */
export function excerpt(context: Context, output: string): string {
  const whole = withoutSecrets(output.slice(-KEPT_BYTES), context.progress).trimEnd();
  const end = whole.split("\n").slice(-EXCERPT.lines).join("\n").slice(-EXCERPT.characters).toWellFormed();
  return end.length < whole.length ? `[earlier output left out]\n${end}` : end.replace(/^\n+/, "");
}
