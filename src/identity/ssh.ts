// Signing with a person's own OpenSSH key, which Baton never reads.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../system/context.ts";
import { readIfPresent } from "../system/disk/files.ts";
import { withScratch } from "../system/disk/scratch.ts";
import { BatonError } from "../system/error.ts";
import { runProgram } from "../system/process.ts";
import { oneLine } from "../system/text.ts";
import { decodeDid, encodeDid } from "./did.ts";
import type { Key } from "./keys.ts";
import { NAMESPACE, parsePublicKey, publicKeyLine, verifySigner } from "./sshsig.ts";

/** An agent may ask its user before each signature. */
const PATIENCE = 120_000;

/** `path` is a public key's file, or the private one. */
export function sshKey(actor: string, path: string): Key {
  const text = readIfPresent(path)?.toString();
  const publicKey = text === undefined ? undefined : parsePublicKey(text);
  if (publicKey !== undefined) return { v: 1, actor, did: encodeDid(publicKey), ssh: path };
  throw new BatonError(
    "INVALID_KEY",
    text === undefined ? `there is no file ${path}` : `${path} is not an OpenSSH Ed25519 key`,
    {
      hint: "name one such as ~/.ssh/id_ed25519.pub; `ssh-keygen -t ed25519` makes one",
    },
  );
}

/** Through ssh-agent, and unless `agentOnly`, failing that from the key's file. */
export async function signBySsh(
  context: Context,
  key: Key,
  { message, agentOnly }: { message: Uint8Array; agentOnly: boolean },
): Promise<string> {
  async function sign(file: string, timeout: number | undefined): Promise<{ signature?: string; problem: string }> {
    const argv = ["ssh-keygen", "-q", "-Y", "sign", "-n", NAMESPACE, "-f", file];
    const options = { directory: context.directory, environment: context.childEnvironment, input: message, timeout };
    const { stdout, stderr } = await runProgram(argv, options);
    return {
      ...(verifySigner(message, stdout.toString()) === key.did && { signature: stdout.toString() }),
      problem: oneLine(stderr),
    };
  }
  // With no private key beside this file, only an agent can answer for it.
  const byAgent = await withScratch(context, (folder) => {
    writeFileSync(join(folder, "key.pub"), `${publicKeyLine(decodeDid(key.did) ?? new Uint8Array())}\n`, {
      mode: 0o600,
    });
    return sign(join(folder, "key.pub"), PATIENCE);
  });
  // A time limit takes the terminal away, so a passphrase is asked for only where a person is there to give it.
  const { signature, problem } =
    byAgent.signature !== undefined || agentOnly
      ? byAgent
      : await context.progress.aside(() => sign(key.ssh ?? "", context.isAttended() ? undefined : PATIENCE));
  if (signature !== undefined) return signature;
  throw new BatonError(
    "CANNOT_SIGN",
    agentOnly ? `ssh-agent did not sign with ${key.ssh}` : `ssh-keygen did not sign with ${key.ssh}: ${problem}`,
    {
      hint: "add the key to your agent with `ssh-add`, and run the command again",
    },
  );
}
