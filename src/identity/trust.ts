import * as v from "valibot";
import { readBlob } from "../git/objects.ts";
import type { Place } from "../git/run.ts";
import { parseJson } from "../system/json.ts";
import { decodeText } from "../system/text.ts";
import { expandActor } from "./actor-id.ts";
import { signerOf } from "./sshsig.ts";

export const SIGNERS_PATH = ".baton/allowed-signers.json";

export const SignersSchema = v.looseObject({
  allowedSigners: v.optional(v.record(v.string(), v.array(v.string())), () => ({})),
});

export type Signers = v.InferOutput<typeof SignersSchema>;

/** What a trust branch says of keys. */
export interface Trust {
  signers: Signers;
}

/** From best to worst. */
export const VERIFICATIONS = ["valid", "untrusted_key", "invalid", "unsigned"] as const;
export type Verification = (typeof VERIFICATIONS)[number];

/** Bytes that an actor is said to have written, and the signatures that came with them. */
export interface Signed {
  id: string;
  actor: string;
  bytes: Uint8Array;
  signatures: readonly string[];
}

export const NO_TRUST: Trust = { signers: { allowedSigners: {} } };

/** Trust as committed at `ref`. The working tree is never asked: an agent can write there. */
export async function readTrust(place: Place, ref: string): Promise<Trust> {
  const bytes = await readBlob(place, `${ref}:${SIGNERS_PATH}`);
  if (bytes === undefined) return NO_TRUST;
  const { value, problem } = parseJson(decodeText(bytes), SignersSchema);
  if (problem === undefined) return { signers: value };
  place.context.progress.warn(`no key is trusted, because ${SIGNERS_PATH} on ${ref} cannot be read: ${problem}`);
  return NO_TRUST;
}

export function enrolledKeys(trust: Trust, actor: string): string[] {
  return Object.entries(trust.signers.allowedSigners).flatMap(([name, dids]) =>
    expandActor(name) === actor ? dids : [],
  );
}

/** An event reads as its best signature, so a damaged copy beside a good one harms nothing. */
export function verification(signed: Signed, trust: Trust): Verification {
  if (signed.signatures.length === 0) return "unsigned";
  const signers = signersOf(signed);
  if (signers.length === 0) return "invalid";
  return signers.some((did) => enrolledKeys(trust, signed.actor).includes(did)) ? "valid" : "untrusted_key";
}

const checked = new Map<string, string | undefined>();

/** The keys whose signatures are good. A retried command reads the same events again, so results are remembered. */
export function signersOf({ id, bytes, signatures }: Signed): string[] {
  return signatures.flatMap((signature) => {
    if (!checked.has(id + signature)) checked.set(id + signature, signerOf(bytes, signature));
    return checked.get(id + signature) ?? [];
  });
}
