// Sorting a thread's comments into events and remarks. Anyone may be able to comment, so an event is accepted only from
// an account or key that is known, from a publication or from enrolment, to belong to its actor.

import { withoutPrefix } from "#beans";
import { type Comment, type EventComment, escapeForComment, readEventComment } from "#forge";
import { checkSignatures, hasOnlyInvalidSignatures, verifiedSigners } from "#identity";
import type { StoredEvent } from "#ledger";
import {
  BASELINE_TYPE,
  counted,
  isPublishedByCommit,
  lineOf,
  parseRelayEvent,
  RELAY_STREAM,
  REPORT_KINDS,
  type Relay,
  type RelayEvent,
  trustFor,
} from "#relay/rules";
import { redact, sha256, truncate } from "#system";
import type { LocalRelay } from "../load.ts";
import type { Remark } from "./remarks.ts";

type RelayOnThread = LocalRelay & { relay: Relay };
type SortedComment = { events: StoredEvent[]; kind?: undefined } | { events?: undefined; kind: Remark["kind"] };

const LONGEST_REMARK = 16_000;

export function classifyComments(
  local: RelayOnThread,
  comments: readonly Comment[],
): { events: StoredEvent[]; remarks: Remark[] } {
  const read = comments.map((comment) => ({ comment, eventComment: readEventComment(comment.body) }));
  const assigned = read.findIndex(({ eventComment }) => eventComment?.id === local.relay.assignment.id);
  const accepted = [];
  const remarks = [];
  let after: string | undefined;
  for (const [index, { comment, eventComment }] of read.entries()) {
    const { events, kind } = eventComment
      ? sortEventComment(local, eventComment, comment.author)
      : { kind: kindOfPlainComment(local.relay, comment.body) };
    if (kind === undefined) {
      accepted.push(...events);
      if (events.length > 0 || local.events.some(({ id }) => id === eventComment?.id)) after = eventComment?.id;
      continue;
    }
    const text = truncate(redact(eventComment?.visibleText ?? comment.body).text, LONGEST_REMARK);
    const id = sha256(`${comment.id} ${comment.body}`);
    const author = comment.author.replace(/[\s\p{C}]/gu, "") || "unknown";
    remarks.push({ id, kind, author, at: comment.at, text, ...(after && { after }), early: index < assigned });
  }
  return { events: accepted, remarks };
}

function sortEventComment(
  local: RelayOnThread,
  { id, visibleText, events }: EventComment,
  author: string,
): SortedComment {
  const known = local.events.find((stored) => stored.id === id);
  const [stored = known, ...companions] = events;
  // Several beans may report to one thread, and an event that was too long for its comment comes with its commit.
  if (stored ? stored.id === id && stored.subject !== RELAY_STREAM.subject(local.id) : !visibleText.includes(local.id))
    return { events: [] };
  if (stored === undefined) return { kind: kindOfPlainComment(local.relay, visibleText) };
  const { event, problem } = parseRelayEvent(stored);
  if (event === undefined && problem === undefined && stored.id === id) return { events: [] };
  if (event?.id !== id || hasOnlyInvalidSignatures(stored) || visibleText !== escapeForComment(lineOf(local.id, event)))
    return { kind: "altered" };
  const baselines = companions.filter(
    (each) => each.type === BASELINE_TYPE && each.subject === event.subject && isFromActor(local, each, author),
  );
  if (known) return { events: baselines };
  return isAuthentic(local, event, author)
    ? { events: [event] }
    : { kind: kindOfPlainComment(local.relay, visibleText) };
}

function isAuthentic(local: RelayOnThread, event: RelayEvent, author: string): boolean {
  if (isPublishedByCommit(event)) return false;
  // Accept a report with no claim, so that an executor can say why claiming failed. It changes no state.
  if (event.type === "relay.report" && event.payload.claim === undefined) return true;
  if (checkSignatures(event, trustFor(local.trusts, local.relay.contract)) === "valid") return true;
  return event.type !== "relay.grant" && isFromActor(local, event, author);
}

/** Whether the event has the signing key, or the forge account, that its actor used in a publication of this bean. */
function isFromActor(local: RelayOnThread, stored: StoredEvent, author: string): boolean {
  const keys = verifiedSigners(stored);
  return counted(local).some(
    (event) =>
      isPublishedByCommit(event) &&
      event.actor === stored.actor &&
      (("account" in event.payload && event.payload.account === author) ||
        verifiedSigners(event).some((key) => keys.includes(key))),
  );
}

function kindOfPlainComment({ id, assignment }: Relay, words: string): Remark["kind"] {
  const { prefix } = assignment.payload;
  const names = `(?:${[id, withoutPrefix(id, prefix)].map(RegExp.escape).join("|")})`;
  const text = words.replace(/\\(?=_)/g, "");
  if (new RegExp(`^\\W{0,4}${names}\\W{0,3}: *(?:${REPORT_KINDS.join("|")}|progress)\\b`, "i").test(text))
    return "report";
  return new RegExp(`(?<![\\p{L}\\d-])${names}(?![\\p{L}\\d])`, "iu").test(text) ? "note" : "talk";
}
