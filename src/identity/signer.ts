import type { Context } from "../system/context.ts";
import { messageOf } from "../system/error.ts";
import { shellWord } from "../system/text.ts";
import { isAgent, shortActor } from "./actor-id.ts";
import { ensureKey, findKey } from "./keys.ts";
import { signMessage } from "./sshsig.ts";

/** The actor's signature, or undefined where it has no key. Signing never stands in the way of a write. */
export async function signAs(context: Context, actor: string, message: Uint8Array): Promise<string | undefined> {
  if (!context.settings.signing) return undefined;
  try {
    const seed = await seedOf(context, actor);
    return seed && signMessage(message, seed);
  } catch (error) {
    context.progress.warn(`this is recorded unsigned: ${messageOf(error)}`);
    return undefined;
  }
}

async function seedOf(context: Context, actor: string): Promise<Uint8Array | undefined> {
  if (context.settings.signingKey !== undefined) return decodeSeed(context.settings.signingKey.trim());
  let key = findKey(context, actor);
  if (key === undefined && isAgent(actor)) {
    const made = await ensureKey(context, actor);
    key = made.key;
    const name = shortActor(actor);
    const enrol = `baton key enroll --signer ${key.did} --actor ${shellWord(name)}`;
    if (made.created) context.progress.say(`Made a signing key for ${name}. A person enrols it with: ${enrol}`);
  }
  return key && Buffer.from(key.seed, "hex");
}

function decodeSeed(text: string): Uint8Array {
  if (/^[0-9a-f]{64}$/i.test(text)) return Buffer.from(text, "hex");
  if (/^[\w+/-]{43}=?$/.test(text)) return Buffer.from(text, "base64");
  throw new Error("BATON_SIGNING_KEY is not a 32-byte Ed25519 seed in hex or base64");
}
