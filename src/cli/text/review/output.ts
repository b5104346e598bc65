import type { FeedbackEvent } from "../../../review/events.ts";
import type { Review } from "../../../review/feedback.ts";
import { fullId } from "../../../review/ids.ts";
import { staleDiagnostics, type ViewOptions } from "../../../review/view.ts";
import type { ReviewOutput, ReviewSession } from "../../args/review/command.ts";
import { listText, type ReviewTextOptions } from "./events.ts";

interface FactListing<T> {
  /** The document's key for them. */
  name: string;
  noun: string;
  items: readonly T[];
  /** `trackId` and `file` are applied here. The rest are only echoed. */
  filters: { trackId: string | undefined; includeBody: boolean; file?: string | undefined; [other: string]: unknown };
  view(item: T, viewing: ViewOptions): object;
  text(item: T, telling: ReviewTextOptions): string;
}

export function onTrack<T extends FeedbackEvent>(facts: readonly T[], track: string | undefined): T[] {
  return facts.filter(({ payload }) => payload.track === (track ?? payload.track));
}

export function listFacts<T extends FeedbackEvent>(
  { trust }: ReviewSession,
  { revision }: Review,
  listing: FactListing<T>,
): ReviewOutput {
  const { name, noun, filters, view, text } = listing;
  const items = onTrack(listing.items, filters.trackId).filter(
    ({ payload }) =>
      filters.file === undefined ||
      ("target" in payload && "filePath" in payload.target && payload.target.filePath === filters.file),
  );
  const viewing = { revision, trust, body: filters.includeBody };
  return {
    document: { revisionId: fullId("rev", revision.id), filters, [name]: items.map((item) => view(item, viewing)) },
    diagnostics: staleDiagnostics(revision),
    text: () =>
      listText(
        items.map((item) => text(item, viewing)),
        noun,
      ),
  };
}
