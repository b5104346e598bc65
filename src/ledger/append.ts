// Adding an event to a stream exactly once, however often the command is interrupted and run again.
import type { Context } from "#system";
import { createEvent, invalidEvent, type NewEvent, storedPayload } from "./create.ts";
import type { StoredEvent } from "./event.ts";
import { readSubject } from "./read.ts";
import type { EventBody, Stream, TypedEvent } from "./stream.ts";
import type { LocalLock } from "./write.ts";

type StoredPayload = StoredEvent["payload"];

/** An event to write, with the rules for telling that it has been written already. */
export interface AppendOptions extends NewEvent {
  /** The subject's name: a bean's id, a run's id. */
  name: string;
  /** The subject's events that the writer has read. By default, all that this clone has. */
  seen?: readonly StoredEvent[];
  /** Whether the payload from an interrupted run is this request. By default it must be equal, apart from `order`. */
  isSameRequest?(earlier: StoredPayload, now: StoredPayload): boolean;
  /** Finds an event of any earlier command that makes this one needless. `isEqual` compares type and payload. */
  findRepeat?(
    isEqual: (event: { id: string }) => boolean,
    payload: StoredPayload,
  ): { id: string } | undefined | Promise<{ id: string } | undefined>;
}

export interface AppendResult<Body> {
  event: TypedEvent<Body>;
  /** False where an earlier event stands for it, and nothing was written. */
  isNew: boolean;
}

export async function appendOnce<Body extends EventBody>(
  lock: LocalLock,
  stream: Stream<Body>,
  options: NoInfer<Body> & AppendOptions,
): Promise<AppendResult<Body>> {
  const subject = stream.subject(options.name);
  const seen = options.seen ?? [
    ...(await readSubject(lock.ledger, subject)),
    ...lock.pending.filter((event) => event.subject === subject),
  ];
  const { stored, ...result } = await nextEvent(lock.ledger.context, stream, { ...options, seen });
  if (result.isNew) lock.pending.push(stored);
  return result;
}

/** The first half of `appendOnce`, for an event that enters the ledger only once a remote has accepted it. */
export async function nextEvent<Body extends EventBody>(
  context: Context,
  stream: Stream<Body>,
  options: AppendOptions & { seen: readonly StoredEvent[] },
): Promise<AppendResult<Body> & { stored: StoredEvent }> {
  const { type, seen, isSameRequest = isEqualButForOrder, findRepeat } = options;
  const subject = stream.subject(options.name);
  const payload = storedPayload(context, options);

  const isEqual = ({ id }: { id: string }): boolean =>
    seen.some((event) => event.id === id && event.type === type && Bun.deepEquals(event.payload, payload));
  const interrupted = interruptedEvent(context, seen, type);
  const repeat =
    interrupted && isSameRequest(interrupted.payload, payload) ? interrupted : await findRepeat?.(isEqual, payload);
  const earlier = seen.find(({ id }) => id === repeat?.id);
  const stored = earlier ?? (await createEvent(context, { ...options, subject, verbatim: payload }));
  const { event, problem } = stream.parse(stored);
  if (event === undefined) throw invalidEvent(stored, problem);
  if (earlier === undefined) context.rerun.note(`made ${subject}`, stored.id);
  return { event, stored, isNew: earlier === undefined };
}

/** `order` only says when the event was written. */
function isEqualButForOrder(earlier: StoredPayload, now: StoredPayload): boolean {
  return Bun.deepEquals({ ...earlier, order: 0 }, { ...now, order: 0 });
}

/**
 * The last event of this type, among one subject's `events`, that an interrupted run of this same command wrote.
 * Once another command has followed that event it may have been overruled, so writing it again is a new request.
 */
export function interruptedEvent<
  E extends Pick<StoredEvent, "id" | "type" | "subject" | "parents">,
  const Type extends string,
>({ rerun }: Context, events: readonly E[], type: Type): (E & { type: Type }) | undefined {
  if (!events.some((event) => event.type === type)) return undefined;
  const madeByThisCommand = new Set(rerun.recall(`made ${events[0]?.subject}`));
  const earlier = events.findLast(
    (event): event is E & { type: Type } => event.type === type && madeByThisCommand.has(event.id),
  );
  const since = new Set(earlier ? events.slice(events.indexOf(earlier)).map(({ id }) => id) : []);
  const isFollowed = events.some(
    ({ id, parents }) =>
      !madeByThisCommand.has(id) && parents.some((parent) => madeByThisCommand.has(parent) && since.has(parent)),
  );
  return isFollowed ? undefined : earlier;
}
