import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Context } from "./context.ts";
import { requireInTree } from "./disk/symlinks.ts";
import { BatonError } from "./error.ts";
import { isMap } from "./is-map.ts";
import { decodeText } from "./text.ts";
import { parseDuration } from "./time.ts";

export const CONFIG_PATH = ".baton/config.yml";

const Text = v.string("must be text");
const FlagValue = v.union([Text, v.array(Text), v.record(v.string(), Text)], "must be text, a list or a map of texts");

/** Refuses a list, which valibot would take for a map, and names the keys that the map may have. */
function mapWith<Entries extends v.ObjectEntries>(entries: Entries) {
  const keys = Object.keys(entries).join(", ");
  return v.pipe(
    v.custom<unknown>(isMap, `must be a map with keys among ${keys}`),
    v.strictObject(entries, ({ expected }) => (expected === "never" ? `is not one of ${keys}` : "is missing")),
  );
}

function mapOf<Value extends v.GenericSchema>(value: Value, message: string) {
  return v.pipe(v.custom<unknown>(isMap, message), v.record(v.string(), value));
}

const Words = v.array(Text, "must be a list of words, such as [my-agent, --quiet]");
/** Picks values from an agent's output, which is one JSON object on each line. A path is written `usage.input`. */
const OutputRuleSchema = mapWith({
  /** The value that a line must have at each path. */
  when: v.optional(mapOf(Text, "must be a map from paths to values")),
  read: v.array(Text, "must be a list of paths, such as [usage.input, usage.output]"),
  /** Of consecutive lines with the same value at this path, only the last one's tokens count. */
  per: v.optional(Text),
});
const OutputRules = v.optional(v.array(OutputRuleSchema, "must be a list of rules"));
const AgentRowSchema = mapWith({
  command: v.optional(v.pipe(Words, v.nonEmpty("must name a program"))),
  /** Words that are added for each command in the bean's checks, which takes the place of `{check}`. */
  allow: v.optional(Words),
  /** Variables for the agent, where the environment does not set them. */
  env: v.optional(mapOf(Text, "must be a map from variables' names to values")),
  /** Each rule adds up what it reads, and the largest sum counts. */
  tokens: OutputRules,
  message: OutputRules,
  /** A message that comes in pieces, on consecutive lines. */
  fragment: OutputRules,
  activity: OutputRules,
  /** An error after which the agent tries again by itself. */
  retry: OutputRules,
  /** An error that fails the run, whatever the exit code. */
  error: OutputRules,
});

export type OutputRule = v.InferOutput<typeof OutputRuleSchema>;
export type AgentRow = v.InferOutput<typeof AgentRowSchema>;

const SETTINGS = {
  install: v.optional(Text),
  "refs.prefix": v.optional(Text),
  "remote.name": v.optional(Text),
  "remote.timeout": v.optional(v.pipe(Text, v.transform(parseDuration), v.number("must be a duration such as 90s"))),
  "land.checks": v.optional(v.pipe(FlagValue, v.transform(namedCommands))),
  "land.strategy": v.optional(v.picklist(["squash", "merge"], "must be squash or merge")),
  "review.sync": v.optional(
    v.pipe(
      Text,
      v.regex(/^(?:true|yes|on|false|no|off)$/i, "must be true or false"),
      v.transform((written) => /^(?:true|yes|on)$/i.test(written)),
    ),
  ),
  agents: v.optional(mapOf(AgentRowSchema, "must be a map from agents' names to their rows")),
  /** Defaults for the flags of `assign`. That command validates them. */
  assign: v.optional(v.record(v.string(), FlagValue, "must be a map from flag names to values"), {}),
};
const ConfigSchema = v.object(SETTINGS);

export type Config = v.InferOutput<typeof ConfigSchema>;

/** Whether an `install` line, such as `npx -y baton`, runs Baton and leaves nothing on PATH. */
export function runsWithoutInstalling(install: string): boolean {
  const [, words = ""] = /^(?:npx|bunx|pnpx|(?:pnpm|yarn) dlx) ([^\n`;&|]+)$/.exec(install.trim()) ?? [];
  // Past its options and their values, the last word is the package or the program. Any other line runs something else.
  const operands = words
    .replace(/(?:^| )(?:-p|--package|--registry) +\S+/g, "")
    .split(" ")
    .filter((word) => /^[^-]/.test(word));
  return operands.length === 1 && !words.split(" ").at(-1)?.startsWith("-");
}

/** Baton's own settings, from the working tree at `top`. The file is optional. */
export async function readConfig(context: Context, top: string): Promise<Config> {
  const path = join(top, CONFIG_PATH);
  if (!existsSync(path)) return { assign: {} };
  requireInTree(top, path, "put the file itself in place of the link");
  return parseConfig(context, decodeText(readFileSync(path)));
}

export async function parseConfig(context: Context, text: string): Promise<Config> {
  const { readCommandsYaml } = await import("./yaml.ts");
  const data = readCommandsYaml(text, CONFIG_PATH) || {};
  const hint = `correct ${CONFIG_PATH}; its settings are ${Object.keys(SETTINGS).join(", ")}`;
  if (!isMap(data)) throw new BatonError("INVALID_CONFIG", `${CONFIG_PATH} is not a map of settings`, { hint });
  const written = flattenSettings(data);
  for (const key of Object.keys(written)) {
    if (!Object.hasOwn(SETTINGS, key))
      context.progress.warn(`${CONFIG_PATH}: "${key}" is not a setting, and is ignored`);
  }
  const result = v.safeParse(ConfigSchema, written);
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new BatonError("INVALID_CONFIG", `${CONFIG_PATH}: ${v.getDotPath(issue)} ${issue.message}`, { hint });
}

/** `refs: {prefix: x}` and `refs.prefix: x` are one setting, and an empty value is none. */
function flattenSettings(data: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(data).flatMap(([key, value]): [string, unknown][] =>
    key !== "assign" && isMap(value) && !Object.hasOwn(SETTINGS, key)
      ? Object.entries(value).map(([inner, each]) => [`${key}.${inner}`, each])
      : [[key, value]],
  );
  return Object.fromEntries(entries.filter(([, value]) => value !== "" && value !== null));
}

/** Each as `NAME=COMMAND`. A command that is written without a name gets one. */
function namedCommands(written: v.InferOutput<typeof FlagValue>): string[] {
  if (typeof written !== "string" && !Array.isArray(written))
    return Object.entries(written).map((entry) => entry.join("="));
  return [written]
    .flat()
    .map((text, index) => (/^[a-z][\w.:-]*=/.test(text) ? text : `suite${index > 0 ? `-${index + 1}` : ""}=${text}`));
}
