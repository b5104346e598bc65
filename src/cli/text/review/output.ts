// The output of the review commands that list feedback or record an event.
import type { Trust } from "#identity";
import {
  type AssociationResult,
  briefId,
  contentHash,
  createdCounts,
  type Diagnostic,
  FEEDBACK_NAMES,
  type Feedback,
  feedbackView,
  fullId,
  onTrack,
  type Revision,
  staleDiagnostics,
  targetView,
  type WriteResult,
} from "#review";
import type { ReviewOutput } from "../../args/review/command.ts";
import { feedbackText, listText } from "./events.ts";

interface FeedbackListOptions {
  revision: Revision;
  trust: Trust;
  /** The list's key in the JSON. */
  key: string;
  noun: string;
  /** `trackId` and `file` are applied here. The others are only printed. */
  filters: { trackId: string | undefined; includeBody: boolean; file?: string | undefined; [other: string]: unknown };
}

export function listOutput(
  all: readonly Feedback[],
  { revision, trust, key, noun, filters }: FeedbackListOptions,
): ReviewOutput {
  const isOnFile = ({ payload }: Feedback): boolean =>
    "target" in payload && "filePath" in payload.target && payload.target.filePath === filters.file;
  const items = onTrack(all, filters.trackId).filter((item) => filters.file === undefined || isOnFile(item));
  const options = { revision, trust, body: filters.includeBody };
  return {
    document: {
      revisionId: fullId("rev", revision.id),
      filters,
      [key]: items.map((item) => feedbackView(item, options)),
    },
    diagnostics: staleDiagnostics(revision),
    text: () =>
      listText(
        noun,
        items.map((item) => feedbackText(item, options)),
      ),
  };
}

/** `fields` are added to the JSON. */
export function recordedOutput(
  { revision, event, isNew }: WriteResult,
  fields: object,
  diagnostics: Diagnostic[] = [],
): ReviewOutput {
  const { idKind, idKey, textKey } = FEEDBACK_NAMES[event.type];
  return {
    document: {
      revisionId: fullId("rev", revision.id),
      [idKey]: fullId(idKind, event.id),
      eventId: event.id,
      trackId: event.payload.track,
      target: targetView(event, revision),
      ...fields,
      [`${textKey}ContentHash`]: contentHash(event.payload.text),
      ...createdCounts(isNew ? [event] : []),
    },
    recorded: briefId(idKind, event.id),
    diagnostics: [...staleDiagnostics(revision), ...diagnostics],
    text: () =>
      `${isNew ? "Recorded" : "Already recorded:"} ${briefId(idKind, event.id)} on ${briefId("rev", revision.id)}`,
  };
}

export function associationDocument({ revision, event, isNew }: AssociationResult): object {
  return { revisionId: fullId("rev", revision.id), eventId: event.id, ...createdCounts(isNew ? [event] : []) };
}
