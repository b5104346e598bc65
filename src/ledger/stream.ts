// How a workflow declares its events and loads them. `append.ts` is how it adds one.
import * as v from "valibot";
import { hasOnlyInvalidSignatures } from "#identity";
import type { Context } from "#system";
import { type StoredEvent, shortEventId } from "./event.ts";
import type { Ledger } from "./ledger.ts";
import { readSubject, readSubjects } from "./read.ts";

export interface EventBody {
  type: string;
  payload: object;
}

/** A stored event whose type and payload have passed its stream's schema. */
export type TypedEvent<Body> = Omit<StoredEvent, "type" | "payload"> & Body;

/** One family of events. Those about the same thing share a subject, `KIND:NAME`, and follow one another. */
export interface Stream<Body extends EventBody> {
  kind: string;
  subject(name: string): string;
  nameIn(subject: string): string;
  /** Gives neither an event nor a problem for a type of another stream, or of a later version. */
  parse(stored: StoredEvent): { event?: TypedEvent<Body>; problem?: string };
}

export type BodyOf<S> = S extends Stream<infer Body> ? Body : never;

type BodySchema = v.GenericSchema<unknown, EventBody> & { entries: { type: { literal: string } } };

/** The schema of one type of event. */
export function eventOf<const Type extends string, Payload extends v.ObjectEntries>(type: Type, payload: Payload) {
  return v.object({ type: v.literal(type), payload: v.object(payload) });
}

export function defineStream<const Schema extends BodySchema>(
  kind: string,
  types: readonly Schema[],
): Stream<v.InferOutput<Schema>> {
  const schemas = new Map(types.map((schema) => [schema.entries.type.literal, schema]));
  return {
    kind,
    subject: (name) => `${kind}:${name}`,
    nameIn: (subject) => subject.slice(kind.length + 1),
    parse(stored) {
      const schema = schemas.get(stored.type);
      if (schema === undefined) return {};
      const result = v.safeParse(schema, stored);
      if (result.success) return { event: { ...stored, ...result.output } };
      return { problem: `${v.getDotPath(result.issues[0])}: ${result.issues[0].message}` };
    },
  };
}

/** The events that belong to the stream. A malformed or forged one is set aside with a warning. */
export function validEvents<Body extends EventBody>(
  context: Context,
  stream: Stream<Body>,
  events: readonly StoredEvent[],
): TypedEvent<Body>[] {
  return events.flatMap((stored) => {
    const { event, problem = event && hasOnlyInvalidSignatures(stored) ? "its signature does not fit it" : undefined } =
      stream.parse(stored);
    if (problem === undefined) return event ? [event] : [];
    warnSetAside(context, stored, problem);
    return [];
  });
}

export function warnSetAside({ progress }: Context, { id, subject }: StoredEvent, problem: string): void {
  progress.warn(`set aside event ${shortEventId(id)} of ${subject}: ${problem}`);
}

/** One subject's events, parents first. */
export async function loadEvents<Body extends EventBody>(
  ledger: Ledger,
  stream: Stream<Body>,
  name: string,
): Promise<TypedEvent<Body>[]> {
  return validEvents(ledger.context, stream, await readSubject(ledger, stream.subject(name)));
}

/** The events of every subject of the stream, by the subject's name. */
export async function loadAllEvents<Body extends EventBody>(
  ledger: Ledger,
  stream: Stream<Body>,
): Promise<[name: string, events: TypedEvent<Body>[]][]> {
  const subjects = [...(await readSubjects(ledger, stream.kind))];
  return subjects.map(([name, events]) => [name, validEvents(ledger.context, stream, events)]);
}
