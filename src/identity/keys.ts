import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import {
  type Context,
  encodeName,
  readIfPresent,
  readJsonFile,
  readJsonFiles,
  sha256,
  truncate,
  withLock,
  writeAtomically,
  writeJsonFile,
} from "#system";
import { encodeDid } from "./did.ts";
import { newSeed, publicKeyFromSeed } from "./ed25519.ts";

const KeySchema = v.pipe(
  v.object({
    v: v.literal(1),
    actor: v.string(),
    did: v.string(),
    /** For a second key of one actor, which signs only when it is asked for. */
    name: v.optional(v.string()),
    seed: v.optional(v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/, "is not 32 bytes in hex"))),
    /** In place of a seed: the OpenSSH key file that signs, if ssh-agent does not. */
    ssh: v.optional(v.string()),
  }),
  v.check(({ seed, ssh }) => (seed ?? ssh) !== undefined, "it has neither a seed nor an SSH key"),
);

export type Key = v.InferOutput<typeof KeySchema>;

export const DEFAULT_KEY = "default";

export function keyPath(context: Context, actor: string, name = DEFAULT_KEY): string {
  // The hash keeps two actors apart where the file system ignores case, or the name had to be cut.
  const stem = `${truncate(encodeName(actor.replace(/^actor:/, "").replace(/\W+/g, "-")), 80)}-${sha256(actor).slice(0, 8)}`;
  return join(context.settings.dataHome, "keys", `${stem}${name === DEFAULT_KEY ? "" : `.${encodeName(name)}`}.json`);
}

export function readKey(path: string): Key | undefined {
  return readJsonFile(path, KeySchema);
}

/** A key signs only for its own actor, whatever its file is called. */
export function findKey(context: Context, actor: string, name?: string): Key | undefined {
  const key = readKey(keyPath(context, actor, name));
  return key?.actor === actor ? key : undefined;
}

export function localKeys(context: Context): Key[] {
  return readJsonFiles(join(context.settings.dataHome, "keys"), KeySchema);
}

/** The actor's key, created if it has none. The lock makes concurrent commands agree on one key. */
export function ensureKey(context: Context, actor: string, name?: string): Promise<{ key: Key; created: boolean }> {
  return withKeysLock(context, () => {
    const existing = findKey(context, actor, name);
    if (existing !== undefined) return { key: existing, created: false };
    return { key: saveKey(context, { ...newKey(actor), name }), created: true };
  });
}

/** Makes `key` its actor's signing key. An earlier key with a seed is backed up, and the backup's path is returned. */
export function replaceKey(context: Context, key: Key): Promise<string | undefined> {
  return withKeysLock(context, () => {
    const path = keyPath(context, key.actor, key.name);
    const earlier = readIfPresent(path);
    const backup = earlier?.includes('"seed"') ? `${path}.${sha256(earlier).slice(0, 8)}.old` : undefined;
    if (earlier && backup) writeAtomically(backup, earlier, { mode: 0o600 });
    saveKey(context, key);
    return backup;
  });
}

export function newKey(actor: string, seed: Uint8Array = newSeed()): Key {
  return { v: 1, actor, did: encodeDid(publicKeyFromSeed(seed)), seed: seed.toHex() };
}

function saveKey(context: Context, key: Key): Key {
  writeJsonFile(keyPath(context, key.actor, key.name), key, { mode: 0o600 });
  return key;
}

function withKeysLock<T>(context: Context, work: () => T): Promise<T> {
  mkdirSync(join(context.settings.dataHome, "keys"), { recursive: true, mode: 0o700 });
  return withLock(join(context.settings.dataHome, "keys.lock"), work);
}
