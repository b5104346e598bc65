import { base58 } from "@scure/base";

const PREFIX = "did:key:z";
/** The multicodec of an Ed25519 public key. */
const CODEC = [0xed, 0x01];

/** A ledger has many signatures by few keys, and base58 is slow. */
const encoded = new Map<string, string>();

export function encodeDid(publicKey: Uint8Array): string {
  return encoded.getOrInsertComputed(
    publicKey.toHex(),
    () => PREFIX + base58.encode(Uint8Array.from([...CODEC, ...publicKey])),
  );
}

/** Undefined unless `did` is the did:key of an Ed25519 key. */
export function decodeDid(did: string): Uint8Array | undefined {
  if (!/^did:key:z[1-9A-HJ-NP-Za-km-z]{47}$/.test(did)) return undefined;
  const bytes = base58.decode(did.slice(PREFIX.length));
  return bytes.length === 34 && CODEC.every((byte, index) => bytes[index] === byte) ? bytes.subarray(2) : undefined;
}
