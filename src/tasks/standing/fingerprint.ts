// Telling without git whether anything that a relay's state comes from has changed. Contents are compared, never times.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type GitLocation, oldOfflinePath, statePath, treeLabel } from "#git";
import { CONFIG_PATH, type Context, unlessSystemError } from "#system";

/** Wherever git may keep a ref that has no file of its own, and what decides which history and remote are read. */
const GIT_FILES = ["packed-refs", "reftable/tables.list", "shallow", "config"];

/** `sources` are files or folders, relative to git's common directory. */
export function fingerprintOf({ settings }: Context, location: GitLocation, sources: readonly string[]): string {
  const tree = treeLabel(location);
  const paths = [
    ...[...GIT_FILES, ...sources].map((path) => join(location.commonDirectory, path)),
    join(location.top, CONFIG_PATH),
    ...[statePath(location, "offline", tree), oldOfflinePath(location, tree)].flatMap(journalsIn),
  ];
  return [settings.refsPrefix, ...paths.map((path) => Bun.hash(digestsAt(path).join()))].join();
}

/** The main working tree's folder also holds the folders of the others. */
function journalsIn(folder: string): string[] {
  const names = (existsSync(folder) && unlessSystemError(() => readdirSync(folder))) || [];
  return names.flatMap((name) => (name.endsWith(".json") ? join(folder, name) : [])).sort();
}

function digestsAt(path: string, name = ""): string[] {
  // Most of these paths are missing, and asking first is quicker than catching an error.
  if (!existsSync(path)) return [];
  const content = unlessSystemError(() => readFileSync(path));
  if (content !== undefined) return [`${name} ${Bun.hash(content)}`];
  const names = unlessSystemError(() => readdirSync(path)) ?? [];
  return names.sort().flatMap((each) => digestsAt(`${path}/${each}`, `${name}/${each}`));
}
