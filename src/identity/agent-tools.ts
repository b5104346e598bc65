// The coding agents that call Baton's hooks.

export const HOOK_TOOLS = ["claude", "codex", "gemini", "opencode"] as const;
export type HookTool = (typeof HOOK_TOOLS)[number];

export const HOOK_EVENTS = ["start", "stop", "save"] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

/** Names the agent that acts in place of git's user. Unlike `BATON_ACTOR_ID`, it gives way to a claim's holder. */
export const AGENT_VARIABLE = "BATON_AGENT";

/** Where each tool reads a project's hooks. OpenCode has a plugin instead. */
export const HOOK_FILES = {
  claude: ".claude/settings.json",
  codex: ".codex/hooks.json",
  gemini: ".gemini/settings.json",
} as const;

/** What shows that a command line runs this hook, however the program is named in it. */
export function hookWords(tool: HookTool, event: HookEvent): string {
  return `hooks agent ${tool} ${event}`;
}
