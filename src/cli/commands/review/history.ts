import { shortActor } from "../../../identity/actor-id.ts";
import { canonicalJson, shortEventId } from "../../../ledger/event.ts";
import { findRevision, loadCatalogue } from "../../../review/catalogue.ts";
import { loadReviews } from "../../../review/feedback.ts";
import {
  EVENT_TYPES,
  eventSummary,
  eventText,
  eventTrack,
  HISTORY_FILTERS,
  type HistoryItem,
  historyItems,
  publicEventType,
} from "../../../review/history.ts";
import { briefId, fullId } from "../../../review/ids.ts";
import { compileFilter } from "../../../review/query.ts";
import { eventSetView, snakeCase, writerView } from "../../../review/view.ts";
import { usageError } from "../../../system/error.ts";
import { columns, oneLine } from "../../../system/text.ts";
import { sha256 } from "../../../system/token.ts";
import { type ArgumentValues, flag, listChoices, option, options } from "../../args/command.ts";
import { atMostOne } from "../../args/exclusive.ts";
import { narrowByRef } from "../../args/review/by-ref.ts";
import type { ReviewOutput, ReviewSession } from "../../args/review/command.ts";
import { reviewCommand } from "../../args/review/command.ts";
import { INCLUDE_BODY, REF_ARGS, TRACK_FILTER } from "../../args/review/flags.ts";
import { count, eventId, nonBlank, oneOf } from "../../args/values.ts";
import { listText } from "../../text/review/events.ts";

const ARGS = {
  revision: option("Only this revision's", { value: "ID", read: nonBlank }),
  track: TRACK_FILTER,
  "event-type": options(listChoices(EVENT_TYPES), { value: "TYPE", read: oneOf(EVENT_TYPES) }),
  ...REF_ARGS,
  "include-body": INCLUDE_BODY,
  limit: option("At most this many", { value: "N", read: count }),
  cursor: option("Go on from the nextCursor of an earlier page", { value: "CURSOR", read: eventId }),
  tail: option("Only the last so many", { value: "N", read: count }),
  watch: flag("Print it again whenever it changes in this clone, until interrupted"),
  "poll-ms": option("How often --watch looks; by default, 3000", { value: "N", read: count }),
};

export default reviewCommand({
  meta: { description: "List review events in order of time" },
  schema: "history",
  args: ARGS,
  notOverMcp: ({ watch }) => (watch ? "--watch never ends" : undefined),
  examples: ["baton review history --ref main --tail 20 --format text"],
  async run(args, session) {
    atMostOne(args, ["limit", "tail"]);
    atMostOne(args, ["cursor", "tail"]);
    if (args["poll-ms"] && !args.watch) throw usageError("--poll-ms needs --watch", "add it");
    let printed = "";
    for (let catalogue = session.catalogue; ; catalogue = await loadCatalogue(session.ledger)) {
      const outcome = await historyOf({ ...session, catalogue }, args);
      if (!args.watch) return outcome;
      if (printed !== JSON.stringify(outcome.document)) await session.context.emit(outcome);
      printed = JSON.stringify(outcome.document);
      await Bun.sleep(args["poll-ms"] ?? 3000);
    }
  },
});

async function historyOf(session: ReviewSession, args: ArgumentValues<typeof ARGS>): Promise<ReviewOutput> {
  const { ledger, catalogue, trust } = session;
  const { track, "event-type": types, cursor, "include-body": includeBody } = args;
  const matches = compileFilter(args.filter ?? "", HISTORY_FILTERS);
  const revisions = await narrowByRef(
    session,
    args.revision ? [findRevision(catalogue, args.revision)] : catalogue,
    args,
  );
  const all = historyItems(await loadReviews(ledger, revisions));
  const after = cursor === undefined ? -1 : all.findIndex(({ event }) => event.id === cursor);
  if (cursor !== undefined && after === -1)
    throw usageError(`--cursor ${cursor} is not from this history`, "give the nextCursor of the page before");
  const left = all
    .slice(after + 1)
    .filter(
      (step) =>
        matches(step) &&
        eventTrack(step.event) === (track ?? eventTrack(step.event)) &&
        (types.length === 0 || types.includes(publicEventType(step.event))),
    );
  const page = args.tail ? left.slice(-args.tail) : left.slice(0, args.limit);
  const isOwn = ({ event, review }: HistoryItem): boolean =>
    review.assessments.some(({ id, own }) => id === event.id && own);
  const entries = page.map((step) => {
    const { event, review } = step;
    const revisionId = fullId("rev", review.revision.id);
    return {
      eventId: event.id,
      eventType: snakeCase(publicEventType(event)),
      occurredAt: event.at,
      payloadHash: `sha256:${sha256(canonicalJson(event.payload))}`,
      journalId: event.subject,
      trackId: eventTrack(event),
      revisionId,
      subject: { kind: "revision", revisionId },
      ...writerView(event, trust),
      summary: {
        title: eventSummary(event),
        body: includeBody ? eventText(event) : undefined,
        selfAssessment: isOwn(step) || undefined,
      },
    };
  });
  const rows = page.map((step) => {
    const { event, review } = step;
    const gist = `${eventSummary(event)}${isOwn(step) ? " [the author's own]" : ""}${includeBody && eventText(event) ? `: ${eventText(event)}` : ""}`;
    return [
      event.at,
      shortEventId(event.id),
      briefId("rev", review.revision.id),
      publicEventType(event),
      shortActor(event.actor),
      gist,
    ].map(oneLine);
  });
  const nextCursor = !args.tail && page.length < left.length ? page.at(-1)?.event.id : null;
  return {
    document: {
      ...eventSetView(all.map(({ event }) => event)),
      historyCount: entries.length,
      filters: {
        revisionId: args.revision,
        trackId: track,
        eventTypes: types.map(snakeCase),
        ref: args.ref,
        filter: args.filter,
        includeBody,
      },
      nextCursor,
      entries,
    },
    text: () =>
      listText(
        [...columns(rows), ...(nextCursor ? [`${left.length - page.length} more: add --cursor ${nextCursor}`] : [])],
        "such event",
      ),
  };
}
