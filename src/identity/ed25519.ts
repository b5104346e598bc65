import type { KeyObject } from "node:crypto";
import * as noble from "@noble/ed25519";

export function sha512(message: Uint8Array): Uint8Array<ArrayBuffer> {
  return new Uint8Array(new Bun.CryptoHasher("sha512").update(message).digest());
}

noble.hashes.sha512 = sha512;

interface RawSignature {
  signature: Uint8Array;
  publicKey: Uint8Array;
}

/** The DER bytes that precede an Ed25519 seed in PKCS #8. */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");
const publicKeyCache = new Map<string, KeyObject | undefined>();

export const newSeed = noble.utils.randomSecretKey;
export const publicKeyFromSeed = noble.getPublicKey;

/**
 * Noble spends some 25 ms on its tables before its first signature or check, which is more than most commands take. So
 * `node:crypto` does the everyday work, and tests hold it to noble's answers.
 */
export function signerFromSeed(seed: Uint8Array): { publicKey: Uint8Array; sign(message: Uint8Array): Uint8Array } {
  const crypto: typeof import("node:crypto") = require("node:crypto");
  const key = crypto.createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, seed]), format: "der", type: "pkcs8" });
  return {
    publicKey: Buffer.from(key.export({ format: "jwk" }).x ?? "", "base64url"),
    sign: (message) => crypto.sign(null, message, key),
  };
}

function isSafePublicKey(publicKey: Uint8Array): boolean {
  try {
    return !noble.Point.fromBytes(publicKey, false).isSmallOrder();
  } catch {
    // Not a point of the curve.
    return false;
  }
}

export function verify(message: Uint8Array, { signature, publicKey }: RawSignature): boolean {
  if (signature.length !== 64 || publicKey.length !== 32) return false;
  const crypto: typeof import("node:crypto") = require("node:crypto");
  const key = publicKeyCache.getOrInsertComputed(Buffer.from(publicKey).toString("base64url"), (x) =>
    isSafePublicKey(publicKey)
      ? crypto.createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } })
      : undefined,
  );
  if (key === undefined) return false;
  // Noble accepts a few contrived signatures that `node:crypto` rejects, and every reader must agree, so noble decides.
  return crypto.verify(null, message, key, signature) || verifyByNoble(message, { signature, publicKey });
}

export function verifyByNoble(message: Uint8Array, signed: RawSignature): boolean {
  // Under ZIP 215, the default, one forged signature by a small-order key fits every message.
  return noble.verify(signed.signature, message, signed.publicKey, { zip215: false });
}
