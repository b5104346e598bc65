import { signAs } from "../identity/signer.ts";
import type { Context } from "../system/context.ts";
import { BatonError } from "../system/error.ts";
import { withoutSecrets } from "../system/redact.ts";
import { formatTime } from "../system/time.ts";
import { randomToken } from "../system/token.ts";
import { canonicalJson, decodeEvent, type StoredEvent } from "./event.ts";
import { newest } from "./order.ts";

export interface NewEvent {
  type: string;
  subject: string;
  actor: string;
  /** The subject's events that the writer has read. */
  seen: readonly StoredEvent[];
  /** Every text in here is redacted. */
  payload: object;
  /** More of the payload, stored as it is: names, and the commands of a contract, which redaction would change. */
  verbatim?: object;
  /** In place of the actor's usual signature. */
  sign?: ((bytes: Uint8Array) => Promise<string>) | undefined;
}

/** Makes a signed event. It is in no ledger yet. */
export async function createEvent(context: Context, draft: NewEvent): Promise<StoredEvent> {
  const { type, subject, actor, seen } = draft;
  const redacted = JSON.stringify(draft.payload, (_, value: unknown) =>
    typeof value === "string" ? withoutSecrets(value, context.progress) : value,
  );
  const payload = { ...JSON.parse(redacted), ...draft.verbatim };
  const at = formatTime(context.now());
  const event = { v: 1, type, subject, actor, at, parents: newest(seen), nonce: randomToken(16), payload };
  const bytes = Buffer.from(canonicalJson(event));
  const signature = await (draft.sign?.(bytes) ?? signAs(context, actor, bytes));
  const { value, problem } = decodeEvent(bytes, signature === undefined ? [] : [signature]);
  if (problem === undefined) {
    context.rerun.note(`made ${subject}`, value.id);
    return value;
  }
  throw new BatonError("INVALID_EVENT", `cannot record ${type} for ${subject}: ${problem}`, {
    hint: "correct that value, and run the command again",
  });
}

/**
 * The last of one subject's `events` that an earlier run of this command made, before it was cut short. Once another
 * command has followed it, it may have been overruled, so saying it again is a new request.
 */
export function madeBefore<
  E extends Pick<StoredEvent, "id" | "type" | "subject" | "parents">,
  const Type extends string,
>({ rerun }: Context, events: readonly E[], type: Type): (E & { type: Type }) | undefined {
  if (!events.some((event) => event.type === type)) return undefined;
  const own = new Set(rerun.recall(`made ${events[0]?.subject}`));
  const earlier = events.findLast((event): event is E & { type: Type } => event.type === type && own.has(event.id));
  const since = new Set(earlier ? events.slice(events.indexOf(earlier)).map(({ id }) => id) : []);
  const isFollowed = events.some(
    ({ id, parents }) => !own.has(id) && parents.some((parent) => own.has(parent) && since.has(parent)),
  );
  return isFollowed ? undefined : earlier;
}
