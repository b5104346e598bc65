import * as v from "valibot";
import { type GitPlace, readBlobs } from "#git";
import { decodeText, parseJson, parseTime } from "#system";
import { expandActor, isAgent } from "./actor-id.ts";
import { verifySigner, verifySignerInBackground } from "./sshsig.ts";

export const SIGNERS_PATH = ".baton/allowed-signers.json";
export const DELEGATES_PATH = ".baton/delegates.json";
export const TRUST_PATHS: readonly string[] = [SIGNERS_PATH, DELEGATES_PATH];

export const SignersSchema = v.looseObject({
  allowedSigners: v.optional(v.record(v.string(), v.array(v.string())), () => ({})),
  /** By did:key. `keep` lists the events that stay valid. A cut-off time would not do, since a thief can backdate. */
  revoked: v.optional(v.record(v.string(), v.looseObject({ actors: v.array(v.string()), keep: v.array(v.string()) }))),
});

const OptionalTime = v.nullish(
  v.pipe(
    v.string(),
    v.check((text) => parseTime(text) !== undefined, "is not a time"),
  ),
);

const DelegationSchema = v.looseObject({
  principal: v.string(),
  validFrom: OptionalTime,
  validUntil: OptionalTime,
  comment: v.nullish(v.string()),
});

export const DelegatesSchema = v.looseObject({
  delegates: v.optional(v.record(v.string(), v.array(DelegationSchema)), () => ({})),
});

type Signers = v.InferOutput<typeof SignersSchema>;
export type Delegation = v.InferOutput<typeof DelegationSchema>;

/** The enrolled keys and the delegations (whom each agent acts for), from a trust branch. */
export interface Trust {
  signers: Signers;
  delegates: Readonly<Record<string, readonly Delegation[]>>;
}

/** From best to worst. */
export const VERIFICATIONS = ["valid", "untrusted_key", "invalid", "unsigned"] as const;
export type Verification = (typeof VERIFICATIONS)[number];

/** An event's bytes, the actor that it names, and its signatures. */
interface SignedBytes {
  id: string;
  actor: string;
  bytes: Uint8Array;
  signatures: readonly string[];
  /** A purged event's signatures can no longer be checked. Its tombstone names the keys that made them, if any did. */
  purged?: { signers: readonly string[] | null } | undefined;
}

export const NO_TRUST: Trust = { signers: { allowedSigners: {} }, delegates: {} };

/** Reads the trust files at `ref`, never from the working tree, where an agent could edit them. */
export async function readTrust(place: GitPlace, ref: string): Promise<Trust> {
  const [signers, delegates] = await readBlobs(place, [`${ref}:${SIGNERS_PATH}`, `${ref}:${DELEGATES_PATH}`]);
  function read<T>(path: string, bytes: Uint8Array | undefined, schema: v.GenericSchema<unknown, T>): T | undefined {
    const { value, problem } = parseJson(bytes === undefined ? "{}" : decodeText(bytes), schema);
    const consequence = path === SIGNERS_PATH ? "no key is trusted" : "no agent has a principal";
    if (problem !== undefined)
      place.context.progress.warn(`${consequence}, because ${path} on ${ref} cannot be read: ${problem}`);
    return value;
  }
  return {
    signers: read(SIGNERS_PATH, signers, SignersSchema) ?? NO_TRUST.signers,
    delegates: read(DELEGATES_PATH, delegates, DelegatesSchema)?.delegates ?? {},
  };
}

/** Every enrolment in force. A revoked key stays revoked, even if it is listed again. */
export function enrolments({ signers }: Pick<Trust, "signers">): { actor: string; did: string }[] {
  return Object.entries(signers.allowedSigners).flatMap(([name, dids]) =>
    dids
      .filter((did) => signers.revoked?.[did] === undefined)
      .map((did) => ({ actor: expandActor(name) ?? name, did })),
  );
}

/** Where a project has never enrolled a key, nobody's can be trusted, and saying so tells the reader nothing. */
export function usesKeys(trust: Pick<Trust, "signers">): boolean {
  return enrolments(trust).length > 0 || Object.keys(trust.signers.revoked ?? {}).length > 0;
}

export function enrolledKeys(trust: Pick<Trust, "signers">, actor: string): string[] {
  return enrolments(trust).flatMap((each) => (each.actor === actor ? each.did : []));
}

/** An event's best signature decides, so an invalid one beside a valid one does no harm. */
export function checkSignatures(signed: SignedBytes, trust: Trust): Verification {
  if (isUnsigned(signed)) return "unsigned";
  const signers = verifiedSigners(signed);
  if (signers.length === 0) return "invalid";
  function isTrusted(did: string): boolean {
    const revoked = trust.signers.revoked?.[did];
    if (revoked === undefined) return enrolledKeys(trust, signed.actor).includes(did);
    return revoked.actors.includes(signed.actor) && revoked.keep.includes(signed.id);
  }
  return signers.some(isTrusted) ? "valid" : "untrusted_key";
}

/**
 * The person responsible for an event: its actor, or for an agent, its principal if it has exactly one. A delegation's
 * window includes its start, and not its end.
 */
export function findPrincipal(trust: Trust, { actor, at }: { actor: string; at: string }): string | undefined {
  if (!isAgent(actor)) return actor;
  const time = (text: string | null | undefined): number | undefined => parseTime(text ?? "")?.getTime();
  const delegations = Object.entries(trust.delegates).flatMap(([name, each]) =>
    expandActor(name) === actor ? each : [],
  );
  if (delegations.length === 0) return undefined;
  const now = time(at) ?? 0;
  const people = delegations
    .filter(({ validFrom, validUntil }) => (time(validFrom) ?? now) <= now && now < (time(validUntil) ?? now + 1))
    .flatMap(({ principal }) => expandActor(principal) ?? []);
  const [principal, another] = new Set(people.filter((person) => !isAgent(person)));
  return another === undefined ? principal : undefined;
}

const signerCache = new Map<string, string | undefined>();

/** The did:keys with valid signatures. Results are cached, since a retried command reads the same events again. */
export function verifiedSigners({ id, bytes, signatures, purged }: SignedBytes): readonly string[] {
  if (purged) return purged.signers ?? [];
  return signatures.flatMap(
    (signature) => signerCache.getOrInsertComputed(id + signature, () => verifySigner(bytes, signature)) ?? [],
  );
}

/** Verifies the signatures on other threads, so that `verifiedSigners` has its answers ready. */
export async function verifyAhead({ id, bytes, signatures }: SignedBytes): Promise<void> {
  for (const signature of signatures) {
    if (!signerCache.has(id + signature))
      signerCache.set(id + signature, await verifySignerInBackground(bytes, signature));
  }
}

export function hasOnlyInvalidSignatures(signed: SignedBytes): boolean {
  return !isUnsigned(signed) && verifiedSigners(signed).length === 0;
}

export function isUnsigned({ signatures, purged }: SignedBytes): boolean {
  return purged ? purged.signers === null : signatures.length === 0;
}
