import { readFileSync } from "node:fs";
import * as v from "valibot";
import { BatonError, lineOfKey, type Progress, readYaml } from "#system";
import { decodeWithLf } from "./file/encoding.ts";
import { usablePrefix } from "./file/name.ts";

export const CONFIG_NAME = ".beans.yml";

export interface StoreConfig {
  /** Relative to the config file, or absolute. */
  path: string;
  prefix: string;
  idLength: number;
  defaultStatus: string;
  defaultType: string;
  requireIfMatch: boolean;
}

const text = v.nullish(v.string("must be text"), "");

const SETTINGS = v.looseObject(
  {
    path: text,
    prefix: text,
    id_length: v.pipe(text, v.regex(/^\d{0,2}$/, "must be a whole number below 100")),
    default_status: text,
    default_type: text,
    require_if_match: v.pipe(text, v.regex(/^(|true|yes|on|false|no|off)$/i, "must be true or false")),
  },
  "must be a map of keys",
);

const CONFIG = v.nullish(v.looseObject({ beans: v.nullish(SETTINGS, {}) }, "must be a map of keys"), {});

/** Returns the defaults if `path` is undefined. */
export function readStoreConfig(path: string | undefined, progress: Progress): StoreConfig {
  const yaml = path === undefined ? "" : decodeWithLf(readFileSync(path));
  const result = v.safeParse(CONFIG, path === undefined ? null : readYaml(yaml, path));
  if (!result.success) {
    const [issue] = result.issues;
    const line = lineOfKey(yaml, String(issue.path?.at(-1)?.key));
    throw new BatonError("INVALID_CONFIG", `${path}:${line}: ${v.getDotPath(issue) ?? "the file"} ${issue.message}`, {
      hint: `correct line ${line} of ${path}`,
    });
  }
  const { beans } = result.output;
  const isSetting = (key: string): boolean => Object.hasOwn(SETTINGS.entries, key);
  for (const key of Object.keys(result.output).filter(isSetting)) {
    progress.warn(`${path}:${lineOfKey(yaml, key)}: ${key} is ignored, since it is not indented under beans:`);
  }
  for (const key of Object.keys(beans).filter((each) => !isSetting(each))) {
    progress.warn(`${path}:${lineOfKey(yaml, key)}: beans.${key} is not a setting, and is ignored`);
  }
  return {
    path: beans.path || ".beans",
    prefix: usablePrefix(beans.prefix),
    idLength: Number(beans.id_length) || 4,
    defaultStatus: beans.default_status || "todo",
    defaultType: beans.default_type || "task",
    requireIfMatch: /^(true|yes|on)$/i.test(beans.require_if_match),
  };
}
