import { sep } from "node:path";
import { lastLines } from "#checks";
import {
  type Context,
  formatSpan,
  hasCode,
  messageOf,
  oneLine,
  type ProgramResult,
  redact,
  runProgram,
  stripControls,
  systemCode,
  truncate,
} from "#system";
import { type AgentOutput, lineSplitter, outputReader } from "./output.ts";
import { endMarkedFamilies, markProcesses } from "./processes.ts";
import { type Agent, commandLine } from "./rows.ts";

export interface AgentOptions {
  prompt: string;
  /** The commands that the agent is allowed to run. */
  checks: readonly string[];
  /** Milliseconds. */
  timeout: number;
  /** Gets all of stdout and stderr, unredacted. If it throws, the agent is ended and the error is rethrown. */
  log(chunk: Uint8Array): void;
  onActivity(line: string): void;
}

/** Its texts are redacted. */
export interface AgentResult {
  /** Follows the agent's name in a sentence. */
  failure: string | undefined;
  tokens: number | undefined;
  message: string | undefined;
  /** The last few lines that it printed, if it failed. */
  lastOutput: string;
}

/** An agent may go on retrying for minutes. One that only had to renew its token is through after fewer tries. */
const MAX_LOGIN_FAILURES = 4;
/** More lines are kept than are shown, so that a secret of several lines is still recognised. */
const KEPT_LINES = 150;
const MAX_LENGTH = { activity: 120, cause: 240, message: 2000 };

/** Runs the agent once, in the context's directory. When it returns, the processes that the agent started are gone. */
export async function runAgent(context: Context, agent: Agent, options: AgentOptions): Promise<AgentResult> {
  const { directory } = context;
  const key = crypto.randomUUID();
  const reader = outputReader(agent);
  const early = new AbortController();
  const printed: string[] = [];
  let activity: string | undefined;
  let refusedLogin: string | undefined;
  let callerError: unknown;

  function listen(read: (line: string) => string | undefined): ReturnType<typeof lineSplitter> {
    const lines = lineSplitter((line) => {
      const said = read(line);
      activity = said ?? activity;
      // An agent's stream of JSON is kept only as what its reader makes of it.
      const text = line.startsWith("{") ? said : line;
      if (text && printed.push(stripControls(text)) > KEPT_LINES) printed.shift();
    });
    function write(chunk: Uint8Array): void {
      if (callerError !== undefined) return;
      try {
        options.log(chunk);
        lines.write(chunk);
        if (activity) options.onActivity(shortLine(activity.replaceAll(directory + sep, ""), MAX_LENGTH.activity));
        activity = undefined;
        const { retry, loginFailures } = reader.seen();
        if (loginFailures < MAX_LOGIN_FAILURES) return;
        refusedLogin ??= retry;
        early.abort();
      } catch (error) {
        callerError = error;
        early.abort();
      }
    }
    return { write, end: lines.end };
  }

  const [stdout, stderr] = [listen(reader.stdout), listen(reader.stderr)];
  let ended: ProgramResult;
  try {
    ended = await runProgram(commandLine(agent, options).with(0, agent.program), {
      directory,
      environment: { ...agent.env, ...markProcesses(context, key).childEnvironment, PWD: directory },
      input: options.prompt,
      timeout: options.timeout,
      signal: early.signal,
      keep: 1,
      onStdout: stdout.write,
      onStderr: stderr.write,
      endStrays: () => endMarkedFamilies(key),
    });
  } catch (error) {
    const failure = `could not be started: ${startFailure(agent, error)}`;
    return { failure, tokens: undefined, message: undefined, lastOutput: "" };
  }
  if (callerError !== undefined) throw callerError;
  stdout.end();
  stderr.end();
  const output = reader.seen();
  const message = redact(stripControls(output.message ?? "")).text.trim();
  const failure = refusedLogin
    ? withCause("could not log in", refusedLogin)
    : runFailure(ended, output, options.timeout);
  return {
    failure,
    lastOutput: failure ? lastLines(printed, { directories: [directory] }) : "",
    tokens: output.tokens,
    message: truncate(message, MAX_LENGTH.message) || undefined,
  };
}

function runFailure({ exitCode, timedOut }: ProgramResult, output: AgentOutput, timeout: number): string | undefined {
  const reported = output.error ?? output.retry;
  if (timedOut) return withCause(`was ended after ${formatSpan(timeout).replace(/(?<=\D)00[ms]$/, "")}`, reported);
  if (exitCode !== 0) return withCause(`exited ${exitCode}`, reported ?? output.complaint);
  return output.error && withCause("reported an error", output.error);
}

function startFailure({ program }: Agent, error: unknown): string {
  if (hasCode(error, "PROGRAM_MISSING")) return `${program}, or the interpreter on its #! line, is missing`;
  if (systemCode(error) === "ENOEXEC") return `${program} is no program for this system, and has no #! line`;
  if (systemCode(error) === undefined && !hasCode(error, "TOO_LONG", "UNSAFE_ARGUMENT")) throw error;
  return shortLine(messageOf(error), MAX_LENGTH.cause);
}

function withCause(what: string, cause: string | undefined): string {
  const line = shortLine(cause ?? "", MAX_LENGTH.cause);
  return line === "" ? what : `${what}: ${line}`;
}

/** Redaction comes first, so that no cut can disguise a secret. */
function shortLine(text: string, length: number): string {
  return truncate(oneLine(redact(stripControls(text)).text), length);
}
