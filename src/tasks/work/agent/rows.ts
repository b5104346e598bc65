import { basename, resolve } from "node:path";
import type { Repository } from "#git";
import { type AgentRow, BatonError, CONFIG_PATH, findProgram, givenPath, isProgramPath, usageError } from "#system";
import { allowedCommands } from "./allowed.ts";

export interface Agent extends AgentRow {
  name: string;
  command: string[];
  /** The absolute path of the command's program, since the agent runs in another folder. */
  program: string;
}

export const AGENT_ROWS: Readonly<Record<string, AgentRow>> = {
  claude: {
    command: ["claude", "-p", "--permission-mode", "acceptEdits", "--output-format", "stream-json", "--verbose"],
    allow: ["--allowedTools", "Bash({check})", "Bash({check} *)"],
    tokens: [
      {
        when: { type: "result" },
        read: ["inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens"].map(
          (count) => `modelUsage.*.${count}`,
        ),
      },
      // A run that is cut short has no result.
      {
        when: { type: "assistant" },
        read: ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"].map(
          (count) => `message.usage.${count}`,
        ),
        per: "message.id",
      },
    ],
    message: [
      { when: { type: "assistant" }, read: ["message.content.*.text"] },
      { when: { type: "result" }, read: ["result"] },
    ],
    activity: [
      {
        when: { type: "assistant" },
        read: ["name", "input.command", "input.file_path", "input.pattern"].map((part) => `message.content.*.${part}`),
      },
    ],
    retry: [{ when: { type: "system", subtype: "api_retry" }, read: ["error_status", "error"] }],
    error: [{ when: { type: "result", is_error: "true" }, read: ["result", "errors.*"] }],
  },
  codex: {
    command: ["codex", "exec", "--sandbox", "workspace-write", "--json", "-"],
    tokens: [{ when: { type: "turn.completed" }, read: ["usage.input_tokens", "usage.output_tokens"] }],
    message: [{ when: { type: "item.completed", "item.type": "agent_message" }, read: ["item.text"] }],
    activity: [
      { when: { type: "item.started" }, read: ["item.command", "item.tool", "item.query"] },
      { when: { "item.type": "file_change" }, read: ["item.changes.0.kind", "item.changes.*.path"] },
    ],
    retry: [{ when: { type: "error" }, read: ["message"] }],
    error: [{ when: { type: "turn.failed" }, read: ["error.message"] }],
  },
  opencode: {
    command: ["opencode", "run", "--format", "json"],
    // Otherwise the first refused permission ends the run with exit 0. `--auto` would refuse nothing.
    env: { OPENCODE_CONFIG_CONTENT: '{"experimental":{"continue_loop_on_deny":true}}' },
    tokens: [
      {
        when: { type: "step_finish" },
        read: ["input", "output", "reasoning", "cache.read", "cache.write"].map((count) => `part.tokens.${count}`),
      },
    ],
    message: [{ when: { type: "text" }, read: ["part.text"] }],
    activity: [
      { when: { type: "tool_use" }, read: ["part.tool", "part.state.input.command", "part.state.input.filePath"] },
    ],
    error: [
      { when: { type: "error" }, read: ["error.name"] },
      { when: { type: "error" }, read: ["error.data.message"] },
    ],
  },
  gemini: {
    command: ["gemini", "--approval-mode", "auto_edit", "--skip-trust", "--output-format", "stream-json"],
    allow: ["--allowed-tools", "run_shell_command({check})"],
    tokens: [{ when: { type: "result" }, read: ["stats.total_tokens"] }],
    fragment: [{ when: { type: "message", role: "assistant" }, read: ["content"] }],
    activity: [{ when: { type: "tool_use" }, read: ["tool_name", "parameters.command", "parameters.file_path"] }],
    retry: [{ when: { type: "error" }, read: ["message"] }],
    error: [{ when: { type: "result", status: "error" }, read: ["error.message"] }],
  },
};

/**
 * A relative program is looked for from the top of the working tree if the config names it, else from here.
 * `mayBeMissing` is for a caller that will not start the agent: a missing program is then only a warning.
 */
export function chooseAgent(
  repository: Repository,
  choice: { name: string } | { command: readonly string[] },
  { mayBeMissing = false } = {},
): Agent {
  const { context, top, config } = repository;
  const row = "name" in choice ? namedRow(choice.name, config.agents) : { command: [...choice.command] };
  const [written, ...words] = row.command;
  if (!written) throw usageError("the agent's command is empty", "give --agent NAME, or a command after --");
  const directory = "name" in choice ? top : context.directory;
  const isPath = isProgramPath(written);
  const wanted = isPath ? givenPath({ ...context, directory }, written) : written;
  const found = findProgram(wanted, context.childEnvironment, directory);
  if (found === undefined) {
    const error = missingProgramError(wanted, isPath);
    if (!mayBeMissing) throw error;
    context.progress.warn(`${error.message}; before the real run, ${error.hint}`);
  }
  const name = "name" in choice ? choice.name : basename(written);
  return { ...row, name, command: [wanted, ...words], program: resolve(directory, found ?? wanted) };
}

/** No shell reads these words, so a check needs no quoting. */
export function commandLine({ command, allow = [] }: Agent, { checks }: { checks: readonly string[] }): string[] {
  const allowed = allowedCommands(checks).flatMap((check) => allow.map((word) => word.split("{check}").join(check)));
  return [...command, ...allowed];
}

/** Each key in the config replaces that key of the built-in row. */
function namedRow(name: string, configured: Record<string, AgentRow> = {}): AgentRow & { command: string[] } {
  const names = [...new Set([...Object.keys(AGENT_ROWS), ...Object.keys(configured)])];
  if (!names.includes(name)) {
    const hint = `choose one of ${names.join(", ")}; add it under agents in ${CONFIG_PATH}; or give its command after --`;
    throw usageError(`there is no agent called "${name}"`, hint);
  }
  const { command, ...row } = { ...AGENT_ROWS[name], ...configured[name] };
  if (command !== undefined) return { ...row, command };
  throw new BatonError("INVALID_CONFIG", `${CONFIG_PATH}: agents.${name}.command is missing`, {
    hint: `give the row a command, such as "command: [${name}, --quiet]"`,
  });
}

function missingProgramError(program: string, isPath: boolean): BatonError {
  const [problem, hint] = isPath
    ? ["is not an executable file", "correct the path, or make the file executable with chmod +x"]
    : ["is not on PATH", `install ${program}, or name it by its path`];
  return new BatonError("PROGRAM_MISSING", `the agent's program ${program} ${problem}`, { hint });
}
