import { shortActor } from "../../../identity/actor-id.ts";
import { canonicalJson, shortEventId } from "../../../ledger/event.ts";
import { namedRevision, readCatalogue } from "../../../review/catalogue.ts";
import { readReviews } from "../../../review/facts.ts";
import {
  EVENT_TYPES,
  eventTypeOf,
  gistOf,
  type HistoryItem,
  STEP_WORDS,
  stepsOf,
  textOf,
  trackOf,
} from "../../../review/history.ts";
import { briefId, shownId } from "../../../review/ids.ts";
import { matcherFor } from "../../../review/query.ts";
import { eventSetView, snake, standingView } from "../../../review/view.ts";
import { usageError } from "../../../system/error.ts";
import { columns, oneLine } from "../../../system/text.ts";
import { sha256 } from "../../../system/token.ts";
import { type ArgumentValues, flag, listChoices, option, options } from "../../args/command.ts";
import { atMostOne } from "../../args/exclusive.ts";
import { count, eventId, nonBlank, oneOf } from "../../args/values.ts";
import { INCLUDE_BODY, REF_ARGS, TRACK_FILTER } from "../../review/args.ts";
import { narrowByRef } from "../../review/by-ref.ts";
import type { ReviewOutput, ReviewSession } from "../../review/command.ts";
import { reviewCommand } from "../../review/command.ts";
import { listText } from "../../review/text.ts";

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
    for (let catalogue = session.catalogue; ; catalogue = await readCatalogue(session.ledger)) {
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
  const matches = matcherFor(args.filter ?? "", STEP_WORDS);
  const revisions = await narrowByRef(
    session,
    args.revision ? [namedRevision(catalogue, args.revision)] : catalogue,
    args,
  );
  const all = stepsOf(await readReviews(ledger, revisions));
  const after = cursor === undefined ? -1 : all.findIndex(({ event }) => event.id === cursor);
  if (cursor !== undefined && after === -1)
    throw usageError(`--cursor ${cursor} is not from this history`, "give the nextCursor of the page before");
  const left = all
    .slice(after + 1)
    .filter(
      (step) =>
        matches(step) &&
        trackOf(step.event) === (track ?? trackOf(step.event)) &&
        (types.length === 0 || types.includes(eventTypeOf(step.event))),
    );
  const page = args.tail ? left.slice(-args.tail) : left.slice(0, args.limit);
  const isOwn = ({ event, review }: HistoryItem): boolean =>
    review.assessments.some(({ id, own }) => id === event.id && own);
  const entries = page.map((step) => {
    const { event, review } = step;
    const revisionId = shownId("rev", review.revision.id);
    return {
      eventId: event.id,
      eventType: snake(eventTypeOf(event)),
      occurredAt: event.at,
      payloadHash: `sha256:${sha256(canonicalJson(event.payload))}`,
      journalId: event.subject,
      trackId: trackOf(event),
      revisionId,
      subject: { kind: "revision", revisionId },
      ...standingView(event, trust),
      summary: {
        title: gistOf(event),
        body: includeBody ? textOf(event) : undefined,
        selfAssessment: isOwn(step) || undefined,
      },
    };
  });
  const rows = page.map((step) => {
    const { event, review } = step;
    const gist = `${gistOf(event)}${isOwn(step) ? " [the author's own]" : ""}${includeBody && textOf(event) ? `: ${textOf(event)}` : ""}`;
    return [
      event.at,
      shortEventId(event.id),
      briefId("rev", review.revision.id),
      eventTypeOf(event),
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
        eventTypes: types.map(snake),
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
