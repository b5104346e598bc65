import { expect, test } from "bun:test";
import * as noble from "@noble/ed25519";
import fc from "fast-check";
import { decodeDid, encodeDid } from "../../src/identity/did.ts";
import * as ed25519 from "../../src/identity/ed25519.ts";
import { publicKeyFromSeed, signerFromSeed, verify } from "../../src/identity/ed25519.ts";
import { armour, signMessage, unarmour, verifySigner } from "../../src/identity/sshsig.ts";

const sign = (message, seed) => Uint8Array.from(signerFromSeed(seed).sign(message));

const RFC_SEED = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60";
const RFC_KEY = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
const RFC_DID = "did:key:z6MktwupdmLXVVqTzCw4i46r4uGyosGXRnR3XjN4Zq7oMMsw";

function bytes(hex) {
  return Uint8Array.fromHex(hex);
}

test.each([
  [
    1,
    RFC_SEED,
    RFC_KEY,
    "",
    "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e065224901555fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b",
  ],
  [
    2,
    "4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb",
    "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c",
    "72",
    "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00",
  ],
  [
    3,
    "c5aa8df43f9f837bedb7442f31dcb7b166d38535076f094b85ce3a2e0b4458f7",
    "fc51cd8e6218a1a38da47ed00230f0580816ed13ba3303ac5deb911548908025",
    "af82",
    "6291d657deec24024827e69c3abe01a30ce548a284743a445e3680d7db5ac3ac18ff9b538d16f290ae67f760984dc6594a7c15e9716ed28dc027beceea1ec40a",
  ],
])("Ed25519 agrees with test %i of RFC 8032", (_, seed, key, message, signature) => {
  const signed = { signature: bytes(signature), publicKey: bytes(key) };
  expect(publicKeyFromSeed(bytes(seed)).toHex()).toBe(key);
  expect(sign(bytes(message), bytes(seed)).toHex()).toBe(signature);
  expect(verify(bytes(message), signed)).toBe(true);
  expect(verify(bytes(`${message}00`), signed)).toBe(false);
});

test("the signature by a small-order key, which fits every message, is refused", () => {
  const key = "01".padEnd(64, "0");
  expect(verify(Buffer.from("x"), { publicKey: bytes(key), signature: bytes(key.padEnd(128, "0")) })).toBe(false);
});

// The first three are from the test vectors of w3c-ccg/did-method-key.
test.each([
  [
    "did:key:z6MkiTBz1ymuepAQ4HEHYSF1H8quG5GLVVQR3djdX3mDooWp",
    "0",
    "3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29",
  ],
  [
    "did:key:z6MkjchhfUsD6mmvni8mCdXHw216Xrm9bQe2mBH1P5RDjVJG",
    "1",
    "4cb5abf6ad79fbf5abbccafcc269d85cd2651ed4b885b5869f241aedf0a5ba29",
  ],
  [
    "did:key:z6MknGc3ocHs3zdPiJbnaaqDi58NGb4pk1Sp9WxWufuXSdxf",
    "2",
    "7422b9887598068e32c4448a949adb290d0f4e35b9e01b0ee5f1a1e600fe2674",
  ],
  [RFC_DID, RFC_SEED, RFC_KEY],
])("%s and its key give one another", (did, seed, key) => {
  expect(encodeDid(publicKeyFromSeed(bytes(seed.padStart(64, "0"))))).toBe(did);
  expect(decodeDid(did).toHex()).toBe(key);
});

test.each([
  ["cut short", RFC_DID.slice(0, -1)],
  ["with a letter outside base58", `${RFC_DID.slice(0, -1)}0`],
  ["of another kind of key", RFC_DID.replace("z6Mk", "z6LS")],
])("a did %s has no key", (_, did) => {
  expect(decodeDid(did)).toBeUndefined();
});

const MESSAGE = Buffer.from('{"a":1}');
const NAMESPACE = "event@example.com";
const SSHSIG = `-----BEGIN SSH SIGNATURE-----
U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAg11qYAYKxCrfVS/7TyWQHOg7hcv
PapiMlrwIaaPcHURoAAAARZXZlbnRAZXhhbXBsZS5jb20AAAAAAAAABnNoYTUxMgAAAFMA
AAALc3NoLWVkMjU1MTkAAABAoyFL45Q+Die0KfRn5uKyBdQ4amNozctw9ei+ihhRUx9un3
9XGrQ/P+1F7GwqQ/mV/Tvcg97daH0XalStiTPeCA==
-----END SSH SIGNATURE-----
`;

test("an SSHSIG is byte for byte the one that OpenSSH writes", () => {
  expect(signMessage(MESSAGE, bytes(RFC_SEED), NAMESPACE)).toBe(SSHSIG);
  expect(verifySigner(MESSAGE, SSHSIG, NAMESPACE)).toBe(RFC_DID);
});

test("an SSHSIG is good for no other message or namespace", () => {
  expect(verifySigner(Buffer.from('{"a":1}\n'), SSHSIG, NAMESPACE)).toBeUndefined();
  expect(verifySigner(MESSAGE, SSHSIG)).toBeUndefined();
});

test("an SSHSIG with any one byte changed, or cut anywhere, has no signer", () => {
  const blob = unarmour(SSHSIG);
  const damaged = [...blob].flatMap((byte, at) => [Buffer.from(blob.with(at, byte ^ 1)), blob.subarray(0, at)]);
  expect(damaged.flatMap((each) => verifySigner(MESSAGE, armour(each), NAMESPACE) ?? [])).toEqual([]);
});

test("the quick verifier agrees with noble, on good signatures, spoilt ones and a small-order key", async () => {
  const bytes = (length) => fc.uint8Array({ minLength: length, maxLength: length });
  await fc.assert(
    fc.asyncProperty(bytes(32), bytes(9), fc.nat(140), fc.nat(7), async (seed, message, place, bit) => {
      const both = Buffer.concat([sign(message, seed), ed25519.publicKeyFromSeed(seed)]);
      if (place < both.length) both[place] ^= 1 << bit;
      const signed = { signature: both.subarray(0, 64), publicKey: both.subarray(64) };
      const answers = [ed25519.verify, ed25519.verifyInBackground, ed25519.verifyByNoble].map((by) =>
        by(message, signed),
      );
      expect(await Promise.all(answers)).toEqual(Array(3).fill(place >= both.length));
    }),
    { seed: 6, numRuns: 150 },
  );
  const publicKey = Uint8Array.from({ length: 32 }, (_, index) => Number(index === 0));
  for (const by of [ed25519.verify, ed25519.verifyInBackground])
    expect(await by(Buffer.from("x"), { publicKey, signature: Buffer.concat([publicKey], 64) })).toBe(false);
});

test("the quick signer gives noble's key and signature", () => {
  const cases = fc.property(fc.uint8Array({ minLength: 32, maxLength: 32 }), fc.uint8Array(), (seed, message) => {
    expect(Buffer.from(publicKeyFromSeed(seed))).toEqual(Buffer.from(noble.getPublicKey(seed)));
    expect(Buffer.from(sign(message, seed))).toEqual(Buffer.from(noble.sign(message, seed)));
  });
  fc.assert(cases, { seed: 1, numRuns: 40 });
});
