import type { KeyObject } from "node:crypto";
import * as noble from "@noble/ed25519";

export function sha512(message: Uint8Array): Uint8Array<ArrayBuffer> {
  return new Uint8Array(new Bun.CryptoHasher("sha512").update(message).digest());
}

noble.hashes.sha512 = sha512;

interface Signature {
  signature: Uint8Array;
  publicKey: Uint8Array;
}

/** `node:crypto` verifies some twenty times as fast, and takes as long to load as noble takes for this many. */
const FEW = 8;
const keys = new Map<string, KeyObject | undefined>();
let verified = 0;

export function newSeed(): Uint8Array {
  return noble.utils.randomSecretKey();
}

export function publicKeyFor(seed: Uint8Array): Uint8Array {
  return noble.getPublicKey(seed);
}

export function sign(message: Uint8Array, seed: Uint8Array): Uint8Array {
  return noble.sign(message, seed);
}

export function verify(message: Uint8Array, signed: Signature): boolean {
  if (signed.signature.length !== 64 || signed.publicKey.length !== 32) return false;
  return ++verified > FEW ? verifyNatively(message, signed) : verifyByNoble(message, signed);
}

function isSound(publicKey: Uint8Array): boolean {
  try {
    return !noble.Point.fromBytes(publicKey, false).isSmallOrder();
  } catch {
    // Not a point of the curve.
    return false;
  }
}

export function verifyNatively(message: Uint8Array, { signature, publicKey }: Signature): boolean {
  const crypto: typeof import("node:crypto") = require("node:crypto");
  const name = Buffer.from(publicKey).toString("hex");
  if (!keys.has(name)) {
    const jwk = { kty: "OKP", crv: "Ed25519", x: Buffer.from(publicKey).toString("base64url") };
    keys.set(name, isSound(publicKey) ? crypto.createPublicKey({ format: "jwk", key: jwk }) : undefined);
  }
  const key = keys.get(name);
  // Noble's equation also passes a few contrived signatures that this one fails, and every reader must judge alike.
  return (
    key !== undefined &&
    (crypto.verify(null, message, key, signature) || verifyByNoble(message, { signature, publicKey }))
  );
}

export function verifyByNoble(message: Uint8Array, signed: Signature): boolean {
  // Under ZIP 215, the default, one forged signature by a small-order key fits every message.
  return noble.verify(signed.signature, message, signed.publicKey, { zip215: false });
}
