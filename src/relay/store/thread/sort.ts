// What each comment of a thread is to one relay. Anyone may be able to comment, so an event is taken in only from
// someone who has shown, by a push or an enrolled key, that they are its actor.

import { withoutPrefix } from "../../../beans/file/name.ts";
import { type EventComment, escapeForComment, readEventComment } from "../../../forge/comment.ts";
import type { Comment } from "../../../forge/forge.ts";
import { checkSignatures, hasOnlyInvalidSignatures, verifiedSigners } from "../../../identity/trust.ts";
import type { StoredEvent } from "../../../ledger/event.ts";
import { redact } from "../../../system/redact.ts";
import { truncate } from "../../../system/text.ts";
import { sha256 } from "../../../system/token.ts";
import {
  BASELINE_TYPE,
  PUBLISHED_TYPES,
  REPORT_KINDS,
  type RelayEvent,
  readRelayEvent,
  subjectOf,
} from "../../rules/events.ts";
import { lineOf } from "../../rules/lines.ts";
import { counted, trustFor } from "../../rules/replay.ts";
import type { Relay } from "../../rules/state.ts";
import type { LocalRelay } from "../load.ts";
import type { Remark } from "./remarks.ts";

type RelayOnThread = LocalRelay & { relay: Relay };
type SortedComment = { entries: StoredEvent[]; kind?: undefined } | { entries?: undefined; kind: Remark["kind"] };

const LONGEST_REMARK = 16_000;

export function sortComments(
  view: RelayOnThread,
  comments: readonly Comment[],
): { entries: StoredEvent[]; remarks: Remark[] } {
  const read = comments.map((comment) => ({ comment, carrying: readEventComment(comment.body) }));
  const assigned = read.findIndex(({ carrying }) => carrying?.id === view.relay.assignment.id);
  const found: ReturnType<typeof sortComments> = { entries: [], remarks: [] };
  let after: string | undefined;
  for (const [index, { comment, carrying }] of read.entries()) {
    const { entries, kind } = carrying
      ? sortCarrying(view, carrying, comment.author)
      : { kind: kindOfWords(view.relay, comment.body) };
    if (kind === undefined) {
      found.entries.push(...entries);
      if (entries.length > 0 || view.entries.some(({ id }) => id === carrying?.id)) after = carrying?.id;
      continue;
    }
    const text = truncate(redact(carrying?.visibleText ?? comment.body).text, LONGEST_REMARK);
    const id = sha256(`${comment.id} ${comment.body}`);
    const author = comment.author.replace(/[\s\p{C}]/gu, "") || "unknown";
    found.remarks.push({ id, kind, author, at: comment.at, text, ...(after && { after }), early: index < assigned });
  }
  return found;
}

function sortCarrying(
  view: RelayOnThread,
  { id, visibleText: shown, events: entries }: EventComment,
  author: string,
): SortedComment {
  const known = view.entries.find((entry) => entry.id === id);
  const [entry = known, ...companions] = entries;
  // Several beans may report to one thread, and an event that was too long for its comment comes with its commit.
  if (entry ? entry.id === id && entry.subject !== subjectOf(view.id) : !shown.includes(view.id))
    return { entries: [] };
  if (entry === undefined) return { kind: kindOfWords(view.relay, shown) };
  const { event, problem } = readRelayEvent(entry);
  if (event === undefined && problem === undefined && entry.id === id) return { entries: [] };
  if (event?.id !== id || hasOnlyInvalidSignatures(entry) || shown !== escapeForComment(lineOf(view.id, event)))
    return { kind: "altered" };
  const baselines = companions.filter(
    (each) => each.type === BASELINE_TYPE && each.subject === event.subject && isFromActor(view, each, author),
  );
  if (known) return { entries: baselines };
  return isVouchedFor(view, event, author) ? { entries: [event] } : { kind: kindOfWords(view.relay, shown) };
}

function isVouchedFor(view: RelayOnThread, event: RelayEvent, author: string): boolean {
  if (PUBLISHED_TYPES.includes(event.type)) return false;
  // An executor that could not even claim must be heard, and such a report changes nothing.
  if (event.type === "relay.report" && event.payload.claim === undefined) return true;
  if (checkSignatures(event, trustFor(view.trusts, view.relay.contract)) === "valid") return true;
  return event.type !== "relay.grant" && isFromActor(view, event, author);
}

/** Whether it has the key, or comes from the account, with which its actor published this bean. */
function isFromActor(view: RelayOnThread, entry: StoredEvent, author: string): boolean {
  const keys = verifiedSigners(entry);
  return counted(view).some(
    (event) =>
      PUBLISHED_TYPES.includes(event.type) &&
      event.actor === entry.actor &&
      (("account" in event.payload && event.payload.account === author) ||
        verifiedSigners(event).some((key) => keys.includes(key))),
  );
}

function kindOfWords({ id, assignment }: Relay, words: string): Remark["kind"] {
  const { prefix } = assignment.payload;
  const names = `(?:${[id, withoutPrefix(id, prefix)].map(RegExp.escape).join("|")})`;
  const text = words.replace(/\\(?=_)/g, "");
  if (new RegExp(`^\\W{0,4}${names}\\W{0,3}: *(?:${REPORT_KINDS.join("|")}|progress)\\b`, "i").test(text))
    return "report";
  return new RegExp(`(?<![\\p{L}\\d-])${names}(?![\\p{L}\\d])`, "iu").test(text) ? "note" : "talk";
}
