import canonicalize from "canonicalize";
import * as v from "valibot";
import { isObjectId, isRefName, isTreePath } from "#git";
import { isActor } from "#identity";
import { type Parsed, parseJson, parseTime, sha256 } from "#system";

export const EventId = v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/));
export const ObjectId = v.pipe(v.string(), v.check(isObjectId, "is not an object id"));
export const RefName = v.pipe(v.string(), v.check(isRefName, "is not a ref's name"));
export const TreePath = v.pipe(v.string(), v.check(isTreePath, "is not a path in a repository"));
const Actor = v.pipe(v.string(), v.check(isActor, "is not an actor id"));
export const Time = v.pipe(
  v.string(),
  v.check((text) => parseTime(text) !== undefined, "is not a time"),
);

export const EventSchema = v.looseObject({
  v: v.literal(1),
  type: v.pipe(v.string(), v.nonEmpty()),
  /** `KIND:NAME`, such as `bean:demo-k3x9`. */
  subject: v.pipe(v.string(), v.regex(/^[a-z][a-z-]*:.+$/)),
  actor: Actor,
  at: Time,
  parents: v.array(EventId),
  nonce: v.string(),
  payload: v.looseObject({}),
});

export type EventJson = v.InferOutput<typeof EventSchema>;

/** An event as the ledger holds it. */
export interface StoredEvent extends Pick<EventJson, "type" | "subject" | "actor" | "at" | "parents" | "payload"> {
  /** The SHA-256 of `bytes`. */
  id: string;
  /** The event as canonical JSON (RFC 8785). */
  bytes: Uint8Array;
  /** SSHSIG signatures in armoured form. They have not been verified. */
  signatures: readonly string[];
  /** In an abridged read: the ids of the events just before it that were left out. `parents` then skips them. */
  omitted?: readonly string[] | undefined;
  /** Set on the stand-in of a purged event. It has no bytes and no signatures, and `signers` says who had signed. */
  purged?: { tombstone: string; by: string; at: string; why: string; signers: readonly string[] | null };
}

export function canonicalJson(value: unknown): string {
  return canonicalize(value) ?? "";
}

export function decodeEvent(bytes: Uint8Array, signatures: readonly string[]): Parsed<StoredEvent> {
  const text = Buffer.from(bytes).toString();
  const { value, problem } = parseJson(text, EventSchema);
  if (problem !== undefined) return { problem };
  if (!isCanonical(text, bytes)) return { problem: "its bytes are not canonical JSON" };
  const { type, subject, actor, at, parents, payload } = value;
  return { value: { id: sha256(bytes), type, subject, actor, at, parents, payload, bytes, signatures } };
}

/** Two spellings of one event would have two ids, and a repeated key would show two readers different things. */
function isCanonical(text: string, bytes: Uint8Array): boolean {
  try {
    const json: unknown = JSON.parse(text);
    // A fast path, which a property test holds to the library. `\ud` may begin half a character.
    const isPlain = !text.includes("\\ud") && hasSortedKeys(json);
    return Buffer.from(isPlain ? JSON.stringify(json) : canonicalJson(json)).equals(bytes);
  } catch (error) {
    // A lone surrogate, an infinite number and nesting too deep to walk all have no canonical form.
    if (error instanceof Error) return false;
    throw error;
  }
}

function hasSortedKeys(json: unknown): boolean {
  if (typeof json !== "object" || json === null) return true;
  const isSorted = Array.isArray(json) || Object.keys(json).every((key, at, keys) => (keys[at - 1] ?? "") <= key);
  return isSorted && Object.values(json).every(hasSortedKeys);
}

/** An event's id as people read and type it. */
export function shortEventId(id: string): string {
  return id.slice(0, 12);
}

/** A tombstone only says what its event's id was, so an equal id under another subject is a different event. */
export function isSameEvent(
  one: Pick<StoredEvent, "id" | "subject">,
  other: Pick<StoredEvent, "id" | "subject">,
): boolean {
  return one.id === other.id && one.subject === other.subject;
}
