import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Context } from "../system/context.ts";
import { encodeName, readJsonFile, writeJsonFile } from "../system/json.ts";
import { withLock } from "../system/lock.ts";
import { truncate } from "../system/text.ts";
import { sha256 } from "../system/token.ts";
import { didOf } from "./did.ts";
import { newSeed, publicKeyFor } from "./ed25519.ts";

const KeySchema = v.object({
  v: v.literal(1),
  actor: v.string(),
  did: v.string(),
  seed: v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/, "is not 32 bytes in hex")),
});

export type Key = v.InferOutput<typeof KeySchema>;

export function keyPath(context: Context, actor: string): string {
  // The hash keeps two actors apart where the file system ignores case, or the name had to be cut.
  const name = `${truncate(encodeName(actor.replace(/^actor:/, "").replace(/\W+/g, "-")), 80)}-${sha256(actor).slice(0, 8)}`;
  return join(context.settings.dataHome, "keys", `${name}.json`);
}

/** A key signs only for its own actor, whatever its file is called. */
export function findKey(context: Context, actor: string): Key | undefined {
  const key = readJsonFile(keyPath(context, actor), KeySchema);
  return key?.actor === actor ? key : undefined;
}

/** The actor's key, made now if it has none. Of several first writes at once, one makes it. */
export function ensureKey(context: Context, actor: string): Promise<{ key: Key; created: boolean }> {
  const folder = join(context.settings.dataHome, "keys");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return withLock(join(context.settings.dataHome, "keys.lock"), () => {
    const existing = findKey(context, actor);
    if (existing !== undefined) return { key: existing, created: false };
    const seed = newSeed();
    const key: Key = { v: 1, actor, did: didOf(publicKeyFor(seed)), seed: Buffer.from(seed).toString("hex") };
    writeJsonFile(keyPath(context, actor), key, { mode: 0o600 });
    return { key, created: true };
  });
}
