// The real agents, at the versions in packages/, each set to ask the scripted model with a dummy key.
import { join } from "node:path";
import { installedPackages } from "../../kit/programs.ts";
import { BINARY } from "../../kit/sandbox.ts";
import { MODEL_URL, type Script } from "./model.ts";

const UNSHARE = ["unshare", ...(process.getuid?.() === 0 ? [] : ["--map-root-user"]), "--net"];

export const SETTINGS = {
  claude: {
    variables: {
      ANTHROPIC_API_KEY: "dummy",
      ANTHROPIC_BASE_URL: MODEL_URL,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    },
    files: {},
  },
  codex: {
    variables: { OPENAI_API_KEY: "dummy" },
    files: {
      ".codex/config.toml": `model_provider = "scripted"
analytics.enabled = false
# The test's home may be in /tmp, and has to be out of reach.
sandbox_workspace_write.exclude_slash_tmp = true
model_providers.scripted = { name = "scripted", base_url = "${MODEL_URL}/v1", env_key = "OPENAI_API_KEY" }
`,
    },
  },
  opencode: {
    variables: { ANTHROPIC_API_KEY: "dummy", OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1" },
    files: {
      ".config/opencode/opencode.json": JSON.stringify({
        model: "anthropic/claude-sonnet-4-5",
        provider: { anthropic: { options: { baseURL: `${MODEL_URL}/v1` } } },
      }),
    },
  },
  gemini: {
    variables: { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: MODEL_URL },
    files: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        model: { name: "gemini-2.5-pro" },
        privacy: { usageStatisticsEnabled: false },
      }),
    },
  },
};

export function canIsolate() {
  return Bun.which("unshare") !== null && Bun.spawnSync([...UNSHARE, "ip", "link", "set", "lo", "up"]).success;
}

/** The same machine, with the agent installed and set to ask the scripted model. */
export function withAgent(place, name: keyof typeof SETTINGS) {
  const { variables, files } = SETTINGS[name];
  const programs = installedPackages(join(import.meta.dir, "packages"), "baton-test-agents", { scripts: true });
  for (const [path, text] of Object.entries(files)) place.write(join(place.home, path), text);
  return place.with({ ...variables, PATH: `${programs}:${place.env.PATH}` });
}

/** The command line that runs `argv` in a network namespace with nothing in it. */
export function withoutNetwork(argv: string[]) {
  return [...UNSHARE, ...argv];
}

/** Runs a command in a network namespace that has only the scripted model. */
export async function runWithModel(place, script: Script, argv: string[]) {
  const isolated = [process.execPath, join(import.meta.dir, "isolated.ts"), JSON.stringify(script)];
  const { code, stdout, stderr } = await place.run(withoutNetwork([...isolated, ...argv]));
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

export function batonWithAgent(place, name: keyof typeof SETTINGS, script: Script, args: string[]) {
  return runWithModel(withAgent(place, name), script, [BINARY, ...args]);
}
