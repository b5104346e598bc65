import type { KeyObject } from "node:crypto";
import * as noble from "@noble/ed25519";

export function sha512(message: Uint8Array): Uint8Array<ArrayBuffer> {
  return new Uint8Array(new Bun.CryptoHasher("sha512").update(message).digest());
}

noble.hashes.sha512 = sha512;

export interface RawSignature {
  signature: Uint8Array;
  publicKey: Uint8Array;
}

/** The DER bytes that precede an Ed25519 seed in PKCS #8. */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");
const publicKeyCache = new Map<string, KeyObject | undefined>();

export const newSeed = noble.utils.randomSecretKey;

/** It takes milliseconds to load, and not every command that imports this file signs or verifies. */
function loadCrypto(): typeof import("node:crypto") {
  return require("node:crypto");
}

/**
 * Noble spends some 25 ms on its tables before its first signature or check, which is more than most commands take. So
 * `node:crypto` does the everyday work, and tests hold it to noble's answers.
 */
export function signerFromSeed(seed: Uint8Array): { publicKey: Uint8Array; sign(message: Uint8Array): Uint8Array } {
  const crypto = loadCrypto();
  const key = crypto.createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, seed]), format: "der", type: "pkcs8" });
  return {
    publicKey: Buffer.from(key.export({ format: "jwk" }).x ?? "", "base64url"),
    sign: (message) => crypto.sign(null, message, key),
  };
}

export function publicKeyFromSeed(seed: Uint8Array): Uint8Array {
  return signerFromSeed(seed).publicKey;
}

function isSafePublicKey(publicKey: Uint8Array): boolean {
  try {
    return !noble.Point.fromBytes(publicKey, false).isSmallOrder();
  } catch {
    // Not a point of the curve.
    return false;
  }
}

/** Undefined if the signature cannot be valid, whatever the message. */
function keyFor({ signature, publicKey }: RawSignature): KeyObject | undefined {
  if (signature.length !== 64 || publicKey.length !== 32) return undefined;
  return publicKeyCache.getOrInsertComputed(publicKey.toBase64({ alphabet: "base64url", omitPadding: true }), (x) =>
    isSafePublicKey(publicKey)
      ? loadCrypto().createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } })
      : undefined,
  );
}

export function verify(message: Uint8Array, signed: RawSignature): boolean {
  const key = keyFor(signed);
  // Noble accepts a few contrived signatures that `node:crypto` rejects, and every reader must agree, so noble decides.
  return (
    key !== undefined && (loadCrypto().verify(null, message, key, signed.signature) || verifyByNoble(message, signed))
  );
}

/** Gives the answer of `verify`, from another thread. */
export function verifyInBackground(message: Uint8Array, signed: RawSignature): Promise<boolean> {
  const key = keyFor(signed);
  if (key === undefined) return Promise.resolve(false);
  return new Promise((resolve) =>
    loadCrypto().verify(null, message, key, signed.signature, (_error, isValid) =>
      resolve(isValid || verifyByNoble(message, signed)),
    ),
  );
}

export function verifyByNoble(message: Uint8Array, signed: RawSignature): boolean {
  // Under ZIP 215, the default, one forged signature by a small-order key fits every message.
  return noble.verify(signed.signature, message, signed.publicKey, { zip215: false });
}
