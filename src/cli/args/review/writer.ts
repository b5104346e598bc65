import { existsSync } from "node:fs";
import * as v from "valibot";
import { isAgent } from "../../../identity/actor-id.ts";
import { DEFAULT_KEY, keyPath } from "../../../identity/keys.ts";
import { requireKey } from "../../../identity/local-key.ts";
import { signWithFile } from "../../../identity/signer.ts";
import type { Revision } from "../../../review/catalogue.ts";
import type { FeedbackBody, ReviewEvent } from "../../../review/events.ts";
import type { Review } from "../../../review/feedback.ts";
import { publicEventType } from "../../../review/history.ts";
import { briefId, findReviewId, fullId, type IdKind } from "../../../review/ids.ts";
import type { Diagnostic } from "../../../review/landing.ts";
import { contentHash, snakeCase, staleDiagnostics, targetView } from "../../../review/view.ts";
import { appendFeedback, type Writer } from "../../../review/write.ts";
import { givenPath } from "../../../system/disk/files.ts";
import { currentActor } from "../../../tasks/actor.ts";
import { keyName } from "../key.ts";
import type { ReviewOutput, ReviewSession } from "./command.ts";

export async function writerOf(
  { ledger, context }: ReviewSession,
  args: { "sign-key": string | undefined },
): Promise<Writer> {
  const actor = await currentActor(ledger);
  const file = args["sign-key"];
  if (file === undefined) return { ledger, actor };
  const path = givenPath(context, file);
  if (existsSync(path) || !v.is(keyName, file))
    return { ledger, actor, sign: await signWithFile(context, actor, path) };
  // An agent's own key is made at its first write.
  if (file !== DEFAULT_KEY || !isAgent(actor)) requireKey(context, actor, file);
  return {
    ledger,
    actor,
    sign: file === DEFAULT_KEY ? undefined : await signWithFile(context, actor, keyPath(context, actor, file)),
  };
}

/** The ids of this revision's facts that `written` name. */
export function factIds(
  review: Review,
  kind: "obs" | "input-request" | "assess",
  written: readonly string[],
): string[] {
  const candidates: readonly { id: string }[] = {
    obs: review.observations,
    "input-request": review.requests,
    assess: review.assessments,
  }[kind];
  const hint = `it must be one of ${briefId("rev", review.revision.id)}; \`baton review history\` shows the ids`;
  return [...new Set(written.map((each) => findReviewId(kind, each, { candidates, hint }).id))].sort();
}

export function countsOf(events: readonly ReviewEvent[], existing: number): object {
  const byType = Object.entries(Object.groupBy(events, (event) => snakeCase(publicEventType(event)))).map(
    ([type, all]) => [type, all?.length],
  );
  return { eventsCreated: events.length, eventsExisting: existing, eventsCreatedByType: Object.fromEntries(byType) };
}

interface RecordOptions {
  revision: Revision;
  act: FeedbackBody;
  id: { kind: IdKind; name: string };
  /** More of the document. It gets the text's hash as it was stored. */
  fields(textHash: string | null): object;
  diagnostics?: readonly Diagnostic[];
}

export async function recordFact(
  writer: Writer,
  { revision, act, id, fields, diagnostics = [] }: RecordOptions,
): Promise<ReviewOutput> {
  const { entry, created } = await appendFeedback(writer, revision, act);
  const stored = entry.payload;
  const all = [...staleDiagnostics(revision), ...diagnostics];
  return {
    document: {
      revisionId: fullId("rev", revision.id),
      [id.name]: fullId(id.kind, entry.id),
      eventId: entry.id,
      trackId: stored.track,
      target: targetView("target" in stored ? stored.target : { kind: "revision" }, revision),
      ...fields(contentHash(stored.text)),
      ...countsOf(created ? [entry] : [], created ? 0 : 1),
    },
    diagnostics: all,
    text: () =>
      `${created ? "Recorded" : "Already recorded:"} ${briefId(id.kind, entry.id)} on ${briefId("rev", revision.id)}`,
  };
}
