import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Context } from "#system";
import { CONFIG_NAME } from "../config.ts";
import { slugify } from "../file/name.ts";
import { writeScalar } from "../file/scalar.ts";
import { findStore, openStore, type Store } from "../store.ts";

const MAX_PREFIX_BYTES = 30;

/** Creates the config file and the store's folder if they are missing, and changes nothing that exists. */
export function initStore(context: Context): { store: Store; created: boolean; wroteConfig: boolean } {
  const { beansPath, beansConfig } = context.settings;
  const configPath = resolve(context.directory, beansConfig ?? CONFIG_NAME);
  let created = false;
  if (beansPath !== undefined) {
    created = mkdirSync(resolve(context.directory, beansPath), { recursive: true }) !== undefined;
  } else if (beansConfig === undefined ? findStore(context) === undefined : !existsSync(configPath)) {
    mkdirSync(dirname(configPath), { recursive: true });
    writeFileSync(configPath, defaultConfig(basename(dirname(configPath))), { flag: "wx" });
    created = true;
  }
  const store = openStore(context);
  mkdirSync(store.root, { recursive: true });
  return { store, created, wroteConfig: created && beansPath === undefined };
}

function defaultConfig(folderName: string): string {
  const prefix = `${slugify(folderName.replaceAll(".", "-"), MAX_PREFIX_BYTES) || "bean"}-`;
  // The defaults are written out because, without `default_type`, the `beans` tool creates milestones.
  return `beans:
  path: beans
  prefix: ${writeScalar(prefix)}
  id_length: 4
  default_status: todo
  default_type: task
`;
}
