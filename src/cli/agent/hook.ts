// Each tool's hook protocol. A hook runs at every turn, so it loads the relay's code only where a claim was made.
import { appendFileSync, readFileSync } from "node:fs";
import * as v from "valibot";
import { locateGit, statePath } from "#git";
import { AGENT_VARIABLE, type HookEvent, type HookTool } from "#identity";
import {
  type Context,
  isDirectory,
  namesIn,
  offline,
  PROCESS_MARK,
  parseJson,
  silent,
  unlessSystemError,
} from "#system";
import { describeStream, STDIN } from "../streams.ts";

const HookInputSchema = v.object({
  cwd: v.fallback(v.optional(v.string()), undefined),
  /** Set when the agent is going on because a stop hook sent it back. */
  stop_hook_active: v.fallback(v.boolean(), false),
});

/** What to print for the tool. */
export async function answerHook(given: Context, tool: HookTool, event: HookEvent): Promise<string> {
  const { cwd, stop_hook_active: wasSentBack } = readHookInput();
  const context = silent(offline({ ...given, directory: cwd && isDirectory(cwd) ? cwd : given.directory }));
  if (event === "start") return answerStart(context, tool);
  if (!mayHoldClaim(context) || isStartedByWork(context)) return "";
  if (event === "stop" && wasSentBack) return "";
  const { stopReminder, saveUnfinished } = await import("./held.ts");
  if (event === "save") return saveUnfinished(context).then(() => "");
  const reason = await stopReminder(context);
  return reason === undefined ? "" : JSON.stringify({ decision: tool === "gemini" ? "deny" : "block", reason });
}

/** Every field has a default, so input that cannot be read costs the agent nothing. */
function readHookInput(): Partial<v.InferOutput<typeof HookInputSchema>> {
  const text = describeStream(STDIN).interactive ? "" : unlessSystemError(() => readFileSync(STDIN, "utf8"));
  return parseJson(text?.trim() ?? "", HookInputSchema).value ?? {};
}

async function answerStart(context: Context, tool: HookTool): Promise<string> {
  const { childEnvironment, settings } = context;
  const agent = childEnvironment[AGENT_VARIABLE] || tool;
  if (tool === "claude" && childEnvironment.CLAUDE_ENV_FILE && !childEnvironment[AGENT_VARIABLE])
    appendFileSync(childEnvironment.CLAUDE_ENV_FILE, `\nexport ${AGENT_VARIABLE}=${tool}\n`);
  const { writeGuide } = await import("./guide.ts");
  const guide = await writeGuide({ ...context, settings: { ...settings, agent } });
  if (guide === "" || tool === "claude" || tool === "opencode") return guide;
  return JSON.stringify({ hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: guide } });
}

function mayHoldClaim({ directory }: Context): boolean {
  const location = locateGit(directory);
  return location !== undefined && namesIn(statePath(location, "holdings")).length > 0;
}

/** `work` saves each attempt and runs `ready` itself. */
function isStartedByWork({ childEnvironment }: Context): boolean {
  return Object.keys(childEnvironment).some((name) => name.startsWith(PROCESS_MARK));
}
