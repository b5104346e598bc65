import { shortActor } from "#identity";
import { shortEventId } from "#ledger";
import {
  briefId,
  compileFilter,
  EVENT_TYPES,
  eventSetView,
  eventSummary,
  eventText,
  eventTrack,
  filterByRef,
  HISTORY_FILTERS,
  historyItems,
  historyItemView,
  isSelfAssessment,
  loadCatalogue,
  loadReviews,
  namedRevision,
  publicEventType,
  snakeCase,
} from "#review";
import { columns, oneLine, usageError } from "#system";
import { type ArgumentValues, flag, listChoices, option, options } from "../../args/command.ts";
import { atMostOne } from "../../args/exclusive.ts";
import type { ReviewOutput, ReviewSession } from "../../args/review/command.ts";
import { reviewCommand } from "../../args/review/command.ts";
import { ID_VALUE, INCLUDE_BODY, REF_ARGS, TRACK_FILTER } from "../../args/review/flags.ts";
import { count, eventId, oneOf } from "../../args/values.ts";
import { listText } from "../../text/review/events.ts";

const ARGS = {
  revision: option("Only this revision's, or that of this bean's current one", ID_VALUE),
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
      const output = await historyPage({ ...session, catalogue }, args);
      if (!args.watch) return output;
      if (printed !== JSON.stringify(output.document)) await session.context.emit(output);
      printed = JSON.stringify(output.document);
      await Bun.sleep(args["poll-ms"] ?? 3000);
    }
  },
});

async function historyPage(session: ReviewSession, args: ArgumentValues<typeof ARGS>): Promise<ReviewOutput> {
  const { ledger, catalogue, trust } = session;
  const { track, "event-type": types, cursor, "include-body": includeBody } = args;
  const matches = compileFilter(args.filter ?? "", HISTORY_FILTERS);
  const named = args.revision ? [namedRevision(ledger, catalogue, args.revision)] : catalogue;
  const revisions = await filterByRef(ledger, named, args);
  const all = historyItems(await loadReviews(ledger, revisions));
  const after = cursor === undefined ? -1 : all.findIndex(({ event }) => event.id === cursor);
  if (cursor !== undefined && after === -1)
    throw usageError(`--cursor ${cursor} is not from this history`, "give the nextCursor of the page before");
  const remaining = all
    .slice(after + 1)
    .filter(
      (item) =>
        matches(item) &&
        eventTrack(item.event) === (track ?? eventTrack(item.event)) &&
        (types.length === 0 || types.includes(publicEventType(item.event))),
    );
  const page = args.tail ? remaining.slice(-args.tail) : remaining.slice(0, args.limit);
  const entries = page.map((item) => historyItemView(item, { trust, body: includeBody }));
  const rows = page.map((item) => {
    const { event, review } = item;
    const text = includeBody && eventText(event);
    const summary = `${eventSummary(event)}${isSelfAssessment(item) ? " [the author's own]" : ""}${text ? `: ${text}` : ""}`;
    const ids = [shortEventId(event.id), briefId("rev", review.revision.id)];
    return [event.at, ...ids, publicEventType(event), shortActor(event.actor), summary].map(oneLine);
  });
  const nextCursor = !args.tail && page.length < remaining.length ? page.at(-1)?.event.id : null;
  const more = nextCursor ? [`${remaining.length - page.length} more: add --cursor ${nextCursor}`] : [];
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
    text: () => listText("such event", [...columns(rows), ...more]),
  };
}
