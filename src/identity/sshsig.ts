// OpenSSH's signature format (PROTOCOL.sshsig), for Ed25519 keys.
import { encodeDid } from "./did.ts";
import { type RawSignature, sha512, signerFromSeed, verify, verifyInBackground } from "./ed25519.ts";

export const NAMESPACE = "baton";

const MAGIC = Buffer.from("SSHSIG");
const HEADER = Buffer.concat([MAGIC, Buffer.from([0, 0, 0, 1])]);
const KEY_TYPE = "ssh-ed25519";
const HASH = "sha512";
/** What precedes the 32 bytes of a key in its blob. */
const KEY_HEAD = keyBlob(new Uint8Array(32)).subarray(0, -32);
const ARMOUR = /^-----BEGIN SSH SIGNATURE-----\r?\n([A-Za-z0-9+/=\r\n]+)-----END SSH SIGNATURE-----\s*$/;

/** The armoured signature, byte for byte as `ssh-keygen -Y sign` writes it. */
export function signMessage(message: Uint8Array, seed: Uint8Array, namespace = NAMESPACE): string {
  const key = signerFromSeed(seed);
  return armour(envelope(key.publicKey, key.sign(signedBytes(message, namespace)), namespace));
}

/** Verifies the signature and returns the did:key of its signer, or undefined if it is not valid for `message`. */
export function verifySigner(message: Uint8Array, armoured: string, namespace = NAMESPACE): string | undefined {
  const signed = openEnvelope(armoured, namespace);
  return signed && verify(signedBytes(message, namespace), signed) ? encodeDid(signed.publicKey) : undefined;
}

/** Gives the answer of `verifySigner`, from another thread. */
export async function verifySignerInBackground(message: Uint8Array, armoured: string): Promise<string | undefined> {
  const signed = openEnvelope(armoured, NAMESPACE);
  const isValid = signed && (await verifyInBackground(signedBytes(message, NAMESPACE), signed));
  return isValid ? encodeDid(signed.publicKey) : undefined;
}

function openEnvelope(armoured: string, namespace: string): RawSignature | undefined {
  const blob = unarmour(armoured);
  if (blob === undefined) return undefined;
  // Only the key and the signature vary, and they are at fixed places, so rebuilding the blob checks all the rest.
  const keyStart = HEADER.length + 4 + KEY_HEAD.length;
  const publicKey = blob.subarray(keyStart, keyStart + 32);
  const signature = blob.subarray(-64);
  return envelope(publicKey, signature, namespace).equals(blob) ? { signature, publicKey } : undefined;
}

export function armour(blob: Buffer): string {
  const lines = blob.toString("base64").match(/.{1,70}/g) ?? [];
  return `-----BEGIN SSH SIGNATURE-----\n${lines.join("\n")}\n-----END SSH SIGNATURE-----\n`;
}

export function unarmour(armoured: string): Buffer | undefined {
  const base64 = ARMOUR.exec(armoured)?.[1];
  return base64 === undefined ? undefined : Buffer.from(base64, "base64");
}

/** A key as OpenSSH's files have it: `ssh-ed25519 AAAA…`. */
export function publicKeyLine(publicKey: Uint8Array): string {
  return `${KEY_TYPE} ${keyBlob(publicKey).toString("base64")}`;
}

/** The Ed25519 key in an OpenSSH public key line, or in the unencrypted header of a private key file. */
export function parsePublicKey(text: string): Uint8Array | undefined {
  const [, line, armoured] = /^ssh-ed25519 (\S+)|^-----BEGIN OPENSSH PRIVATE KEY-----([^-]+)/.exec(text.trim()) ?? [];
  const bytes = Buffer.from(line ?? armoured ?? "", "base64");
  const start = bytes.indexOf(KEY_HEAD) + KEY_HEAD.length;
  return start >= KEY_HEAD.length && start + 32 <= bytes.length ? bytes.subarray(start, start + 32) : undefined;
}

function keyBlob(publicKey: Uint8Array): Buffer {
  return sshStrings(KEY_TYPE, publicKey);
}

function signedBytes(message: Uint8Array, namespace: string): Buffer {
  return Buffer.concat([MAGIC, sshStrings(namespace, "", HASH, sha512(message))]);
}

function envelope(publicKey: Uint8Array, signature: Uint8Array, namespace: string): Buffer {
  return Buffer.concat([HEADER, sshStrings(keyBlob(publicKey), namespace, "", HASH, sshStrings(KEY_TYPE, signature))]);
}

/** SSH's wire format: each value is preceded by its length in four bytes. */
function sshStrings(...values: (string | Uint8Array)[]): Buffer {
  const bytes = Buffer.allocUnsafe(values.reduce((size, value) => size + 4 + Buffer.byteLength(value), 0));
  let at = 0;
  for (const value of values) {
    at = bytes.writeUInt32BE(Buffer.byteLength(value), at);
    if (typeof value === "string") bytes.write(value, at);
    else bytes.set(value, at);
    at += Buffer.byteLength(value);
  }
  return bytes;
}
