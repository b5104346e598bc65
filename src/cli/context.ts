import { join, resolve } from "node:path";
import { locateGit, statePath } from "#git";
import {
  BatonError,
  type Environment,
  type ForgeSettings,
  isDirectory,
  openRerun,
  parseDuration,
  parseTime,
  type Settings,
  usageError,
} from "#system";
import { readAgentName } from "./agent/name.ts";
import type { Invocation } from "./args/command.ts";
import type { Globals } from "./args/globals.ts";
import { isAttended } from "./streams.ts";
import type { Messages } from "./text/messages.ts";

/** The arguments, directory and environment that the process was started with. */
export interface ProcessInput {
  words: readonly string[];
  directory: string;
  environment: Environment;
}

/** Git sets these variables for its hooks. A child git that inherited them would use this repository wherever it ran. */
const GIT_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;

export function buildContext(
  input: ProcessInput,
  globals: Globals,
  messages: Messages,
): Omit<Invocation, "emit" | "commands"> & { rerun: { finish(): void } } {
  const { environment } = input;
  const directory = resolve(input.directory, globals.directory ?? ".");
  if (!isDirectory(directory)) {
    throw new BatonError("NOT_FOUND", `there is no directory ${directory}`, { hint: "check the value of -C" });
  }
  const fixedTime = readVariable(environment, "BATON_NOW", { parse: parseTime, example: "2026-01-02T03:04:05Z" });
  const settings = readSettings(environment, globals, directory);
  return {
    directory,
    settings,
    rerun: openRerun(() => {
      const location = locateGit(directory);
      const words = input.words.filter((word) => word !== "--json");
      return {
        folder: location ? statePath(location, "unfinished") : join(settings.cacheHome, "unfinished"),
        command: JSON.stringify([directory, words, settings.actorVariables]),
      };
    }),
    childEnvironment: Object.fromEntries(
      Object.entries(environment).filter(([name]) => name !== "BATON_SIGNING_KEY" && !GIT_LOCATION.test(name)),
    ),
    now: () => fixedTime ?? new Date(),
    random: environment.BATON_SEED ? seededRandom(environment.BATON_SEED) : Math.random,
    progress: messages,
    isAttended,
    json: globals.json,
    words: input.words,
    environment,
    readStdin: () => messages.aside(async () => (await import("./args/input.ts")).readInput(Bun.stdin, "stdin")),
    confirm: messages.confirm,
  };
}

function readSettings(environment: Environment, globals: Globals, directory: string): Settings {
  const userHome = environment.HOME || environment.USERPROFILE || require("node:os").homedir();
  const dataHome = join(environment.XDG_DATA_HOME || join(userHome, ".local/share"), "baton");
  const tempFolder = resolve(directory, environment.TMPDIR || environment.TEMP || systemTempFolder());
  return {
    actorFlag: globals.as,
    actorVariables: ["BATON_ACTOR_ID", "SHORE_ACTOR_ID"].flatMap((name) => {
      const value = environment[name];
      return value ? [{ name, value }] : [];
    }),
    agent: readAgentName(environment, directory),
    offline: globals.offline || /^(1|true|yes|on)$/i.test(environment.BATON_OFFLINE ?? ""),
    signing: !/^(0|false|no|off)$/i.test(environment.BATON_SIGNING || environment.SHORE_SIGNING || ""),
    signingKey: environment.BATON_SIGNING_KEY || undefined,
    refsPrefix: environment.BATON_REFS_PREFIX || undefined,
    remoteTimeout: readVariable(environment, "BATON_REMOTE_TIMEOUT", { parse: parseDuration, example: "90s" }),
    forges: readForgeSettings(environment),
    ci: {
      ref: environment.GITHUB_REF || undefined,
      headBranch: environment.GITHUB_HEAD_REF || undefined,
      baseBranch: environment.GITHUB_BASE_REF || undefined,
      stepSummary: environment.GITHUB_STEP_SUMMARY ? resolve(directory, environment.GITHUB_STEP_SUMMARY) : undefined,
    },
    beansPath: globals["beans-path"] ?? (environment.BEANS_PATH || undefined),
    beansConfig: globals.config,
    handoffFolder: resolve(
      directory,
      environment.BATON_HANDOFF_DIR || (process.platform === "win32" ? tempFolder : "/tmp"),
    ),
    formsFolder: environment.BATON_FORMS_DIR ? resolve(directory, environment.BATON_FORMS_DIR) : undefined,
    session: environment.BATON_SESSION_ID || undefined,
    executable: process.execPath,
    userHome,
    dataHome: resolve(directory, environment.BATON_HOME || dataHome),
    cacheHome: join(environment.XDG_CACHE_HOME || join(userHome, ".cache"), "baton"),
    tempFolder,
  };
}

function systemTempFolder(): string {
  return process.platform === "win32" ? require("node:os").tmpdir() : "/tmp";
}

export function readForgeSettings(environment: Environment): ForgeSettings {
  const first = (...names: string[]): string | undefined =>
    names.map((name) => environment[name]?.trim()).find(Boolean);
  return {
    githubToken: first("GH_TOKEN", "GITHUB_TOKEN"),
    enterpriseToken: first("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"),
    githubHost: first("GH_HOST"),
    githubServer: first("GITHUB_SERVER_URL"),
    githubApi: first("GITHUB_API_URL"),
    giteaToken: first("GITEA_TOKEN"),
    giteaUrl: first("GITEA_URL"),
  };
}

function readVariable<T>(
  environment: Environment,
  name: string,
  form: { parse(text: string): T | undefined; example: string },
): T | undefined {
  const written = environment[name];
  if (!written) return undefined;
  const value = form.parse(written);
  if (value === undefined) throw usageError(`cannot read ${name}="${written}"`, `write it like ${form.example}`);
  return value;
}

function seededRandom(seed: string): () => number {
  let draws = 0;
  return () => Bun.hash.xxHash32(`${seed}:${draws++}`) / 2 ** 32;
}
