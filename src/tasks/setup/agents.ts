// Where each agent looks, in a project, for skills, hooks and MCP servers.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { AGENTS_FILE, agentsLine, containsAgentsLine } from "#beans";
import { AGENT_VARIABLE, HOOK_FILES, type HookEvent, hookWords } from "#identity";
import { fillTemplate } from "#system";
import primeLine from "../../../templates/agents-prime.md" with { type: "text" };
import plugin from "../../../templates/opencode-plugin.js.txt" with { type: "text" };
import { type FileEdit, paragraphs, together, wholeFile } from "./edits.ts";
import { jsonHook, jsonServer } from "./json.ts";
import { SKILLS } from "./skills.ts";
import { tomlServer } from "./toml.ts";
import { SERVER_VARIABLES, WITHHELD_VARIABLES } from "./variables.ts";

export const AGENTS = ["claude", "codex", "gemini", "opencode", "agents"] as const;
export type SetupAgent = (typeof AGENTS)[number];

/** The edit of each file, by its path from the top of the project. */
export type FileEdits = Record<string, FileEdit>;

export interface Setup {
  /** The files that other tools may read too. */
  shared: FileEdits;
  /** The tool's own settings. */
  own: FileEdits;
  /** What is left for a person to do. */
  next: string;
}

const SERVER = { command: "baton", args: ["mcp"] };
/** Seconds. A check may run for longer than a tool waits for a call by default. */
const CALL_TIMEOUT = 3600;

export function setupFor(agent: SetupAgent, top: string): Setup {
  // All but Claude Code read this folder, so a project with several of them has each skill once.
  const shared = skillEdits(".agents/skills", top);
  const withAgentsFile = { ...shared, [AGENTS_FILE]: instructionsEdit(top) };
  const env = { [AGENT_VARIABLE]: agent };
  switch (agent) {
    case "claude":
      return {
        shared: skillEdits(".claude/skills", top),
        own: {
          [HOOK_FILES.claude]: hooks(agent, [
            ["SessionStart", "start"],
            ["Stop", "stop"],
            ["PreCompact", "save"],
            // By default it would get a second and a half.
            ["SessionEnd", "save", 30],
          ]),
          ".mcp.json": jsonServer(["mcpServers", "baton"], { ...SERVER, env }),
        },
        next: "Claude Code asks once before it uses a project's MCP server.",
      };
    case "codex":
      return {
        shared: withAgentsFile,
        own: {
          [HOOK_FILES.codex]: hooks(agent, [
            ["SessionStart", "start"],
            ["Stop", "stop"],
            ["PreCompact", "save"],
            // The most that Codex allows.
            ["SessionEnd", "save", 3],
          ]),
          ".codex/config.toml": tomlServer(["mcp_servers", "baton"], {
            ...SERVER,
            tool_timeout_sec: CALL_TIMEOUT,
            env,
            env_vars: SERVER_VARIABLES,
          }),
        },
        next: "Codex reads .codex/ only in a project that you have told it to trust, and skips each hook until you trust it under /hooks.",
      };
    case "gemini":
      return {
        shared: { ...shared, "GEMINI.md": instructionsEdit(top) },
        own: {
          [HOOK_FILES.gemini]: together(
            hooks(agent, [
              ["SessionStart", "start"],
              ["AfterAgent", "stop"],
              ["PreCompress", "save"],
              ["SessionEnd", "save"],
            ]),
            jsonServer(["mcpServers", "baton"], {
              ...SERVER,
              timeout: CALL_TIMEOUT * 1000,
              env: { ...env, ...Object.fromEntries(WITHHELD_VARIABLES.map((name) => [name, `$${name}`])) },
            }),
          ),
        },
        next: "Gemini CLI reads .gemini/ only in a folder that you have told it to trust.",
      };
    case "opencode":
      return {
        shared: withAgentsFile,
        own: {
          ".opencode/plugins/baton.js": wholeFile(plugin, ["//", ""]),
          [existsSync(join(top, "opencode.jsonc")) ? "opencode.jsonc" : "opencode.json"]: jsonServer(["mcp", "baton"], {
            type: "local",
            command: ["baton", "mcp"],
            environment: env,
          }),
        },
        next: "OpenCode reads them when it next starts.",
      };
    case "agents":
      return { shared: withAgentsFile, own: {}, next: "For MCP, have your agent start `baton mcp` in this folder." };
  }
}

function hooks(tool: keyof typeof HOOK_FILES, rows: [name: string, event: HookEvent, timeout?: number][]): FileEdit {
  const edits = rows.map(([name, event, timeout]) => {
    const words = hookWords(tool, event);
    // Without `exit 0`, a missing Baton would be an error, and the exit 2 of one that lacks the command would block the
    // stop. Gemini CLI shows a hook's stderr to the user even so.
    const command = `baton ${words}${tool === "gemini" ? " 2>/dev/null" : ""} || exit 0`;
    const handler = { type: "command" as const, command, ...(timeout && { timeout }) };
    return jsonHook({ event: name, handler, words, ...(event === "start" && { replaces: "baton prime" }) });
  });
  // Each is put at the front.
  return together(...edits.toReversed());
}

function skillEdits(folder: string, top: string): FileEdits {
  return Object.fromEntries(
    Object.entries(SKILLS).map(([name, text]) => [
      `${folder}/${name}/SKILL.md`,
      wholeFile(fillTemplate({ name: `skills/${name}/SKILL.md`, text }, {}, top), ["<!--", " -->"]),
    ]),
  );
}

function instructionsEdit(top: string): FileEdit {
  const line = agentsLine(top);
  return paragraphs([
    {
      text: fillTemplate({ name: "agents-prime.md", text: primeLine }, {}, top),
      isIn: (text) => /\bbaton\s+prime\b/.test(text),
    },
    { text: line, isIn: (text) => containsAgentsLine(text, line) },
  ]);
}
