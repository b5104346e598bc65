import { withRepositoryLock } from "../git/repository.ts";
import { createEvent, madeBefore, type NewEvent } from "../ledger/create.ts";
import { canonicalJson, type StoredEvent } from "../ledger/event.ts";
import { append, type Ledger } from "../ledger/ledger.ts";
import { readSubject } from "../ledger/read.ts";
import { typedEvents } from "../ledger/stream.ts";
import { BatonError } from "../system/error.ts";
import type { Revision } from "./catalogue.ts";
import { type Fact, type FactBody, FactSchema, REVIEW_KIND } from "./events.ts";
import { reviewOf } from "./facts.ts";

export interface Writer {
  ledger: Ledger;
  actor: string;
  sign?: NewEvent["sign"];
}

export interface WriteResult {
  entry: StoredEvent;
  created: boolean;
}

const LONGEST_TEXT = 256 * 1024;

/** Records a fact of exactly this revision. Saying again what one has said, and what still stands, records nothing. */
export function writeFact({ ledger, actor, sign }: Writer, revision: Revision, act: FactBody): Promise<WriteResult> {
  const subject = `${REVIEW_KIND}:${revision.id}`;
  if ((act.payload.text?.text.length ?? 0) > LONGEST_TEXT) {
    throw new BatonError("TOO_LONG", "the text is over the limit of 256 KiB", {
      hint: "commit it as a file, and refer to that",
    });
  }
  return withRepositoryLock(ledger.repository, async () => {
    const seen = await readSubject(ledger, subject);
    const unanswered = act.type === "review.validation" && madeBefore(ledger.context, seen, act.type);
    if (unanswered && unanswered.payload.status === act.payload.status) return { entry: unanswered, created: false };
    // A file's name is no text to redact, whatever it looks like.
    const verbatim = "target" in act.payload ? { target: act.payload.target } : {};
    const entry = await createEvent(ledger.context, { ...act, verbatim, subject, actor, sign, seen });
    const { facts, observations, assessments, requests } = reviewOf(
      revision,
      typedEvents(ledger.context, seen, FactSchema),
    );
    const { key, track } = act.payload;
    const ended = new Set(
      [
        ...observations.filter((each) => each.superseded),
        ...assessments.filter((each) => each.replaced),
        ...requests.filter((each) => each.status !== "open"),
      ].map(({ id }) => id),
    );
    const own = facts.filter((fact) => fact.type === act.type && fact.actor === actor && fact.payload.track === track);
    const isSame = ({ id }: { id: string }): boolean =>
      canonicalJson(seen.find((each) => each.id === id)?.payload) === canonicalJson(entry.payload);
    // A check that passes, fails and passes again has three results, and a changed answer may change back.
    function repeatable(): Fact[] {
      if (act.type === "review.validation") return [];
      return act.type === "review.response" ? own.slice(-1) : own.filter(({ id }) => !ended.has(id));
    }
    const earlier =
      key === undefined ? repeatable().find(isSame) : own.find((fact) => fact.payload.key === entry.payload.key);
    if (earlier !== undefined && !isSame(earlier)) {
      throw new BatonError("CONFLICT", `the idempotency key "${key}" was used for something else`, {
        hint: "give this its own key",
      });
    }
    if (earlier === undefined) await append(ledger, [entry]);
    return { entry: earlier ?? entry, created: earlier === undefined };
  });
}
