import type { Context } from "../system/context.ts";
import { BatonError, messageOf } from "../system/error.ts";
import { shellWord } from "../system/text.ts";
import { isAgent, shortActor } from "./actor-id.ts";
import { encodeDid } from "./did.ts";
import { publicKeyFromSeed } from "./ed25519.ts";
import { ensureKey, findKey, type Key, readKey } from "./keys.ts";
import { signMessage } from "./sshsig.ts";

/** The actor's signature, or undefined where it has no key. Signing never stands in the way of a write. */
export async function signAs(context: Context, actor: string, message: Uint8Array): Promise<string | undefined> {
  if (!context.settings.signing) return undefined;
  try {
    const key = signingKey(context, actor) ?? (isAgent(actor) ? await firstKey(context, actor) : undefined);
    if (key?.ssh !== undefined)
      return await (await import("./ssh.ts")).signBySsh(context, key, { message, agentOnly: false });
    return key?.seed && signMessage(message, Buffer.from(key.seed, "hex"));
  } catch (error) {
    context.progress.warn(`this is recorded unsigned: ${messageOf(error)}`);
    return undefined;
  }
}

/** For a caller that names the key: a file of Baton's that is the actor's own, or an OpenSSH key. */
export async function signWithFile(
  context: Context,
  actor: string,
  path: string,
): Promise<(message: Uint8Array) => Promise<string>> {
  const { signBySsh, sshKey } = await import("./ssh.ts");
  const key = (path.endsWith(".json") ? readKey(path) : undefined) ?? sshKey(actor, path);
  if (key.actor !== actor) {
    throw new BatonError(
      "INVALID_KEY",
      `${path} is the key of ${shortActor(key.actor)}, and you are acting as ${shortActor(actor)}`,
      {
        hint: "a key signs only for its own actor; leave out --sign-key",
      },
    );
  }
  return async (message) =>
    key.seed
      ? signMessage(message, Buffer.from(key.seed, "hex"))
      : signBySsh(context, key, { message, agentOnly: false });
}

/** The key that would sign for the actor here. */
export function signingKey(context: Context, actor: string): Key | undefined {
  const text = context.settings.signingKey?.trim();
  if (text === undefined) return findKey(context, actor);
  if (!/^(?:[0-9a-f]{64}|[\w+/-]{43}=?)$/i.test(text)) {
    throw new BatonError("INVALID_KEY", "BATON_SIGNING_KEY is not a 32-byte Ed25519 seed in hex or base64", {
      hint: "`openssl rand -hex 32` makes one",
    });
  }
  const seed = Buffer.from(text, text.length === 64 ? "hex" : "base64");
  return { v: 1, actor, did: encodeDid(publicKeyFromSeed(seed)), seed: seed.toString("hex") };
}

async function firstKey(context: Context, actor: string): Promise<Key> {
  const { key, created } = await ensureKey(context, actor);
  const name = shortActor(actor);
  const enrol = `baton key enroll --signer ${key.did} --actor ${shellWord(name)}`;
  if (created) context.progress.say(`Made a signing key for ${name}. A person enrols it with: ${enrol}`);
  return key;
}
