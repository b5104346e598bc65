// Which agent's shell or MCP server this command runs in.
import { join } from "node:path";
import { topOrHere } from "#git";
import { AGENT_VARIABLE, HOOK_FILES, hookWords } from "#identity";
import { type Environment, readIfPresent, unlessSystemError } from "#system";

/** A hook of these tools cannot set a variable for later commands, but each marks its shell with one of its own. */
const SHELL_MARKS = [
  ["codex", "CODEX_THREAD_ID"],
  ["gemini", "GEMINI_CLI"],
] as const;

/** A tool's mark counts only in a project that has its start hook, so that `setup` alone changes who acts. */
export function readAgentName(environment: Environment, directory: string): string | undefined {
  if (environment[AGENT_VARIABLE]) return environment[AGENT_VARIABLE];
  return SHELL_MARKS.find(
    ([tool, mark]) =>
      environment[mark] &&
      unlessSystemError(() => readIfPresent(join(topOrHere(directory), HOOK_FILES[tool])))?.includes(
        hookWords(tool, "start"),
      ),
  )?.[0];
}
