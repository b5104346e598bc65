// Signing with a person's own OpenSSH key, which Baton never reads.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { BatonError, type Context, oneLine, readIfPresent, runProgram, withScratch } from "#system";
import { decodeDid, encodeDid } from "./did.ts";
import type { Key } from "./keys.ts";
import { NAMESPACE, parsePublicKey, publicKeyLine, verifySigner } from "./sshsig.ts";

/** Long, because ssh-agent may ask its user before each signature. */
const SIGN_TIMEOUT_MS = 120_000;

/** `path` is a public key's file, or the private one. */
export function sshKey(actor: string, path: string): Key {
  const text = readIfPresent(path)?.toString();
  const publicKey = text === undefined ? undefined : parsePublicKey(text);
  if (publicKey !== undefined) return { v: 1, actor, did: encodeDid(publicKey), ssh: path };
  const message = text === undefined ? `there is no file ${path}` : `${path} is not an OpenSSH Ed25519 key`;
  const hint = "name one such as ~/.ssh/id_ed25519.pub; `ssh-keygen -t ed25519` makes one";
  throw new BatonError("INVALID_KEY", message, { hint });
}

/** Signs through ssh-agent. If that fails, it signs with the key's file, unless `agentOnly`. */
export async function signBySsh(
  context: Context,
  key: Key,
  { message, agentOnly }: { message: Uint8Array; agentOnly: boolean },
): Promise<string> {
  async function sign(file: string, timeout: number | undefined): Promise<{ signature?: string; problem?: string }> {
    const argv = ["ssh-keygen", "-q", "-Y", "sign", "-n", NAMESPACE, "-f", file];
    const options = { directory: context.directory, environment: context.childEnvironment, input: message, timeout };
    const { stdout, stderr } = await runProgram(argv, options);
    const signature = stdout.toString();
    return verifySigner(message, signature) === key.did ? { signature } : { problem: oneLine(stderr) };
  }
  // With no private key beside this public one, ssh-keygen can only sign through ssh-agent.
  const byAgent = await withScratch(context, (folder) => {
    const file = join(folder, "key.pub");
    writeFileSync(file, `${publicKeyLine(decodeDid(key.did) ?? new Uint8Array())}\n`, { mode: 0o600 });
    return sign(file, SIGN_TIMEOUT_MS);
  });
  // A program with a time limit runs detached from the terminal. So when a person could type a passphrase, it has none.
  const { signature, problem } =
    byAgent.signature !== undefined || agentOnly
      ? byAgent
      : await context.progress.aside(() => sign(key.ssh ?? "", context.isAttended() ? undefined : SIGN_TIMEOUT_MS));
  if (signature !== undefined) return signature;
  const why = agentOnly
    ? `ssh-agent did not sign with ${key.ssh}`
    : `ssh-keygen did not sign with ${key.ssh}: ${problem}`;
  throw new BatonError("CANNOT_SIGN", why, {
    hint: "add the key to your agent with `ssh-add`, and run the command again",
  });
}
