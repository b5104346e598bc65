import { type SigningActor, signAs } from "#identity";
import { BatonError, type Context, formatTime, randomToken, withoutSecrets } from "#system";
import { canonicalJson, decodeEvent, type StoredEvent } from "./event.ts";
import { newest } from "./order.ts";

export interface NewEvent extends SigningActor {
  type: string;
  /** Likely secrets are removed from every text in here. */
  payload: object;
  /** Keys of the payload to store unchanged: names, and the commands of a contract, which redaction would break. */
  verbatim?: object | undefined;
  /** Replaces the actor's usual signature. */
  sign?: ((bytes: Uint8Array) => Promise<string>) | undefined;
}

/** The payload as the ledger will hold it. */
export function storedPayload({ progress }: Context, { payload, verbatim = {} }: NewEvent): StoredEvent["payload"] {
  const rest = Object.fromEntries(Object.entries(payload).filter(([key]) => !(key in verbatim)));
  const redacted = JSON.stringify(rest, (_, value: unknown) =>
    typeof value === "string" ? withoutSecrets(value, progress) : value,
  );
  return JSON.parse(JSON.stringify({ ...JSON.parse(redacted), ...verbatim }));
}

/** Makes a signed event that follows the events in `seen`. It is in no ledger yet. */
export async function createEvent(
  context: Context,
  event: NewEvent & { subject: string; seen: readonly StoredEvent[] },
): Promise<StoredEvent> {
  const { type, subject, actor, seen, sign } = event;
  const header = { v: 1, type, subject, actor, at: formatTime(context.now()), parents: newest(seen) };
  const bytes = Buffer.from(
    canonicalJson({ ...header, nonce: randomToken(16), payload: storedPayload(context, event) }),
  );
  const signature = await (sign?.(bytes) ?? signAs(context, event, bytes));
  const { value, problem } = decodeEvent(bytes, signature === undefined ? [] : [signature]);
  if (problem === undefined) return value;
  throw invalidEvent(event, problem);
}

export function invalidEvent({ type, subject }: { type: string; subject: string }, problem: unknown): BatonError {
  return new BatonError("INVALID_EVENT", `cannot record ${type} for ${subject}: ${problem}`, {
    hint: "correct that value, and run the command again",
  });
}
