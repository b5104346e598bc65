// A tombstone is an owner's signed statement that an event's text, or a snapshot, is purged. Its subject is `purge:` and
// then the purged event's subject, or `purge:snapshots`. docs/removing.md describes the whole mechanism.

import * as v from "valibot";
import { isMap } from "#system";
import { EventId, EventSchema, ObjectId, type StoredEvent } from "../event.ts";

export const TOMBSTONE_KIND = "purge";
export const SNAPSHOTS_NAME = "snapshots";

/** What stands in place of each removed text. */
export const PURGED_TEXT = "[purged]";

const PurgedEventSchema = v.object({
  why: v.string(),
  /** The event as it was, but for its texts and its nonce. */
  event: v.object({ id: EventId, ...v.omit(EventSchema, ["v", "nonce"]).entries }),
  /** The keys whose signatures fitted the event. Null if it had no signature. */
  signers: v.nullable(v.array(v.string())),
  /** Earlier tombstones of the event, which kept text that this one removes. They are purged too. */
  replaces: v.array(EventId),
});

const PurgedSnapshotSchema = v.object({ why: v.string(), snapshot: ObjectId });

const TombstoneSchema = v.variant("type", [
  v.object({ type: v.literal("purge.event"), payload: PurgedEventSchema }),
  v.object({ type: v.literal("purge.snapshot"), payload: PurgedSnapshotSchema }),
]);

export type Tombstone = Omit<StoredEvent, "type" | "payload"> & v.InferOutput<typeof TombstoneSchema>;
export type EventTombstone = Extract<Tombstone, { type: "purge.event" }>;
export type SnapshotTombstone = Extract<Tombstone, { type: "purge.snapshot" }>;

export function tombstoneSubject(subject: string): string {
  return `${TOMBSTONE_KIND}:${subject}`;
}

/** Undefined for an event that is no well-formed tombstone. One tombstone cannot be the target of another. */
export function parseTombstone(stored: StoredEvent): Tombstone | undefined {
  const result = v.safeParse(TombstoneSchema, stored);
  if (!result.success) return undefined;
  const { type, payload } = result.output;
  const target = type === "purge.event" ? payload.event.subject : SNAPSHOTS_NAME;
  const isWellPlaced = stored.subject === tombstoneSubject(target) && !target.startsWith(tombstoneSubject(""));
  return isWellPlaced ? { ...stored, ...result.output } : undefined;
}

/** The event that readers see in place of the purged one. */
export function standIn({ id, actor, at, payload }: EventTombstone): StoredEvent {
  const { event, signers, why } = payload;
  return { ...event, bytes: new Uint8Array(), signatures: [], purged: { tombstone: id, by: actor, at, why, signers } };
}

/** Whether the tombstone's copy differs from the real event only in texts that it has removed. */
export function isFaithfulCopy({ payload: { event } }: EventTombstone, real: StoredEvent): boolean {
  const header = ({ type, subject, actor, at, parents }: typeof event): unknown => [type, subject, actor, at, parents];
  return Bun.deepEquals(header(event), header(real)) && isEqualOrPurged(event.payload, real.payload);
}

function isEqualOrPurged(copy: unknown, real: unknown): boolean {
  if (typeof real === "string") return copy === real || copy === PURGED_TEXT;
  if (Array.isArray(real))
    return (
      Array.isArray(copy) && copy.length === real.length && real.every((each, at) => isEqualOrPurged(copy[at], each))
    );
  if (!isMap(real) || !isMap(copy)) return copy === real;
  const keys = Object.keys(real);
  return keys.length === Object.keys(copy).length && keys.every((key) => isEqualOrPurged(copy[key], real[key]));
}

const OwnedSchema = v.object({ contract: v.object({ owner: v.string() }) });

/**
 * The one actor who may purge an event of a relay: the owner in its assignment. Undefined for any other event, and null
 * if the assignment is not among `events`.
 */
export function ownerOf(
  { payload }: Pick<StoredEvent, "payload">,
  events: readonly Pick<StoredEvent, "id" | "payload">[],
): string | null | undefined {
  if (payload.assignment === undefined && payload.contract === undefined) return undefined;
  const assignment = payload.contract ? payload : events.find(({ id }) => id === payload.assignment)?.payload;
  return v.is(OwnedSchema, assignment) ? assignment.contract.owner : null;
}
