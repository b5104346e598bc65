// How a workflow that decides nothing by a push writes and reads its events. They stay here until something syncs.

import * as v from "valibot";
import { withRepositoryLock } from "../git/repository.ts";
import { hasOnlyInvalidSignatures } from "../identity/trust.ts";
import type { Context } from "../system/context.ts";
import { createEvent, madeBefore, type NewEvent } from "./create.ts";
import { type StoredEvent, shortEventId } from "./event.ts";
import { append, type Ledger } from "./ledger.ts";
import { readSubject } from "./read.ts";

export type Drafted = Omit<NewEvent, "subject" | "seen">;

export function record(ledger: Ledger, subject: string, draft: Drafted): Promise<StoredEvent> {
  return withRepositoryLock(ledger.repository, async () => {
    const seen = await readSubject(ledger, subject);
    const earlier = madeBefore(ledger.context, seen, draft.type);
    const entry = await createEvent(ledger.context, { ...draft, subject, seen });
    // `order` says only when it was written.
    if (earlier && Bun.deepEquals({ ...earlier.payload, order: 0 }, { ...entry.payload, order: 0 })) return earlier;
    await append(ledger, [entry]);
    return entry;
  });
}

/** Makes an event that follows all that its subject has. The caller holds the repository's lock, and appends it. */
export async function nextEntry(ledger: Ledger, subject: string, draft: Drafted): Promise<StoredEvent> {
  return createEvent(ledger.context, { ...draft, subject, seen: await readSubject(ledger, subject) });
}

/** An entry whose type and payload have passed a workflow's schema. */
export type Typed<Act> = Omit<StoredEvent, "type" | "payload"> & Act;

/** The entries of the schema's types that count. A malformed one, or one with only false signatures, is set aside. */
export function typedEvents<Act extends { type: string }>(
  context: Context,
  entries: readonly StoredEvent[],
  schema: v.GenericSchema<unknown, Act> & { options: readonly { entries: { type: { literal: string } } }[] },
): Typed<Act>[] {
  const types = new Set(schema.options.map((option) => option.entries.type.literal));
  return entries.flatMap((entry) => {
    if (!types.has(entry.type)) return [];
    const result = v.safeParse(schema, entry);
    const isFalse = hasOnlyInvalidSignatures(entry);
    if (result.success && !isFalse) return { ...entry, ...result.output };
    const problem = result.issues
      ? `${v.getDotPath(result.issues[0])}: ${result.issues[0].message}`
      : "its signature does not fit it";
    context.progress.warn(`set aside event ${shortEventId(entry.id)} of ${entry.subject}: ${problem}`);
    return [];
  });
}
