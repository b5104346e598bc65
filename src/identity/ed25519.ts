import * as noble from "@noble/ed25519";

export function sha512(message: Uint8Array): Uint8Array<ArrayBuffer> {
  return new Uint8Array(new Bun.CryptoHasher("sha512").update(message).digest());
}

noble.hashes.sha512 = sha512;

export function newSeed(): Uint8Array {
  return noble.utils.randomSecretKey();
}

export function publicKeyFor(seed: Uint8Array): Uint8Array {
  return noble.getPublicKey(seed);
}

export function sign(message: Uint8Array, seed: Uint8Array): Uint8Array {
  return noble.sign(message, seed);
}

export function verify(message: Uint8Array, signed: { signature: Uint8Array; publicKey: Uint8Array }): boolean {
  if (signed.signature.length !== 64 || signed.publicKey.length !== 32) return false;
  // Under ZIP 215, the default, one forged signature by a small-order key fits every message.
  return noble.verify(signed.signature, message, signed.publicKey, { zip215: false });
}
