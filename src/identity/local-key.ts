import { BatonError, type Context, shellWord } from "#system";
import { shortActor } from "./actor-id.ts";
import { DEFAULT_KEY, findKey, type Key } from "./keys.ts";
import { signingKey } from "./signer.ts";

export function requireKey(context: Context, actor: string, name = DEFAULT_KEY): Key {
  const key = name === DEFAULT_KEY ? signingKey(context, actor) : findKey(context, actor, name);
  const nameFlag = name === DEFAULT_KEY ? "" : ` --name ${name}`;
  if (key !== undefined) return key;
  throw new BatonError("NO_KEY", `${shortActor(actor)} has no key${nameFlag && ` "${name}"`} on this machine`, {
    hint: `\`baton key init --as ${shellWord(shortActor(actor))}${nameFlag}\` makes one`,
  });
}

/** Where a key's secret half is stored. */
export function keyCustody(context: Context, key: Key): "ssh" | "environment" | "file" {
  if (key.ssh !== undefined) return "ssh";
  return findKey(context, key.actor, key.name)?.did === key.did ? "file" : "environment";
}
