import { BatonError, type Context, hasCode, messageOf, shellWord } from "#system";
import { isAgent, shortActor } from "./actor-id.ts";
import { ensureKey, findKey, type Key, newKey, readKey } from "./keys.ts";
import { signMessage } from "./sshsig.ts";

export interface SigningActor {
  actor: string;
  /** Whether what it signs here counts only with an enrolled key. The notice of a new key says so. */
  needsEnrolment?: boolean | undefined;
}

/** The actor's signature, or undefined if it has no key. A failure only warns, so signing never blocks a write. */
export async function signAs(context: Context, signer: SigningActor, message: Uint8Array): Promise<string | undefined> {
  const { actor } = signer;
  if (!context.settings.signing) return undefined;
  try {
    const key = signingKey(context, actor) ?? (isAgent(actor) ? await createAgentKey(context, signer) : undefined);
    return key && (await signWithKey(context, key, message));
  } catch (error) {
    const remedy = hasCode(error, "DAMAGED_FILE") ? "; restore that file, or move it aside" : "";
    context.progress.warn(`this is recorded unsigned: ${messageOf(error)}${remedy}`);
    return undefined;
  }
}

/** Returns a function that signs with the key file at `path`: the actor's own Baton key, or an OpenSSH key. */
export async function signWithFile(
  context: Context,
  actor: string,
  path: string,
): Promise<(message: Uint8Array) => Promise<string>> {
  const { sshKey } = await import("./ssh.ts");
  const key = (path.endsWith(".json") ? readKey(path) : undefined) ?? sshKey(actor, path);
  if (key.actor === actor) return (message) => signWithKey(context, key, message);
  const message = `${path} is the key of ${shortActor(key.actor)}, and you are acting as ${shortActor(actor)}`;
  throw new BatonError("INVALID_KEY", message, { hint: "a key signs only for its own actor; leave out --sign-key" });
}

async function signWithKey(context: Context, key: Key, message: Uint8Array): Promise<string> {
  if (key.seed !== undefined) return signMessage(message, Buffer.from(key.seed, "hex"));
  return (await import("./ssh.ts")).signBySsh(context, key, { message, agentOnly: false });
}

/** The actor's signing key on this machine: BATON_SIGNING_KEY if that is set, or else its stored key. */
export function signingKey(context: Context, actor: string): Key | undefined {
  const text = context.settings.signingKey?.trim();
  if (text === undefined) return findKey(context, actor);
  if (!/^(?:[0-9a-f]{64}|[\w+/-]{43}=?)$/i.test(text)) {
    throw new BatonError("INVALID_KEY", "BATON_SIGNING_KEY is not a 32-byte Ed25519 seed in hex or base64", {
      hint: "`openssl rand -hex 32` makes one",
    });
  }
  return newKey(actor, Buffer.from(text, text.length === 64 ? "hex" : "base64"));
}

async function createAgentKey(context: Context, { actor, needsEnrolment }: SigningActor): Promise<Key> {
  const { key, created } = await ensureKey(context, actor);
  const name = shortActor(actor);
  const enrol = `baton key enroll --signer ${key.did} --actor ${shellWord(name)}`;
  const next = needsEnrolment ? `A person must enrol it for this bean, with: ${enrol}` : "It needs no enrolment here.";
  if (created) context.progress.say(`Made a signing key for ${name}. ${next}`);
  return key;
}
