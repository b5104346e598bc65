// A revision has two subjects in the ledger. `revision:ID` says what it is and where it landed, and `review:ID` holds
// the feedback on it. So listing the revisions never reads any feedback.
import * as v from "valibot";
import { type BodyOf, defineStream, EventId, eventOf, ObjectId, RefName, TreePath, type TypedEvent } from "#ledger";

export const CALLS = ["accepted", "accepted-with-follow-up", "needs-changes", "needs-clarification"] as const;
export const CHECK_STATUSES = ["passed", "failed", "errored", "skipped"] as const;
export const CONFIDENCES = ["low", "medium", "high"] as const;
export const CONTENT_TYPES = ["text/plain", "text/markdown"] as const;
export const MODES = ["operative", "advisory"] as const;
export const OUTCOMES = ["approved", "rejected", "dismissed", "superseded", "abandoned"] as const;
export const SIDES = ["old", "new"] as const;
export const TRIGGERS = ["manual", "push", "pull-request"] as const;
export const REASONS = [
  "ambiguous-state",
  "unsafe-action",
  "stale-revision",
  "failed-gate",
  "external-side-effect",
  "conflicting-event",
  "missing-permission",
  "manual-decision-required",
  "insufficient-evidence",
] as const;
const SOURCES = ["git_worktree", "git_commit_range", "git_root_commit", "git_staged", "git_unstaged"] as const;

const Ids = v.array(EventId);
const LongText = v.optional(v.object({ text: v.string(), type: v.picklist(CONTENT_TYPES) }));
const OptionalString = v.optional(v.string());
const RangeEnd = v.object({ commit: v.optional(ObjectId), tree: ObjectId });
const LineNumber = v.pipe(v.number(), v.integer(), v.minValue(1));

const TargetSchema = v.variant("kind", [
  v.object({ kind: v.literal("revision") }),
  v.object({ kind: v.literal("file"), filePath: TreePath }),
  v.object({
    kind: v.literal("range"),
    filePath: TreePath,
    side: v.picklist(SIDES),
    startLine: LineNumber,
    endLine: LineNumber,
  }),
  v.object({ kind: v.picklist(["observation", "input_request", "assessment"]), id: EventId }),
]);

const FEEDBACK_FIELDS = { track: v.string(), key: OptionalString, text: LongText };

export const REVISION_STREAM = defineStream("revision", [
  eventOf("review.capture", {
    source: v.picklist(SOURCES),
    base: RangeEnd,
    target: RangeEnd,
    paths: v.array(v.string()),
    snapshot: ObjectId,
    /** The SHA-256 of the change's list of paths, modes and blobs. */
    digest: EventId,
    diffstat: v.record(v.string(), v.number()),
    summary: OptionalString,
    branch: v.optional(RefName),
    supersedes: Ids,
    /** The operative requests of those revisions that were not settled at this capture. */
    inherits: v.optional(Ids),
    bean: OptionalString,
    /** Whether its writer had not seen the revision before. Only such a writer counts as an author. */
    first: v.boolean(),
    /** Who counts as the author in the writer's place, because the writer only took the work's delivery. */
    author: OptionalString,
    order: v.number(),
  }),
  eventOf("review.commit", { track: OptionalString, commit: ObjectId, tree: ObjectId }),
  eventOf("review.ref", { track: OptionalString, ref: RefName, head: ObjectId }),
  eventOf("review.withdraw", { track: v.string(), axis: v.picklist(["commit", "ref"]), association: EventId }),
]);

export const REVIEW_STREAM = defineStream("review", [
  eventOf("review.observation", {
    ...FEEDBACK_FIELDS,
    title: v.string(),
    target: TargetSchema,
    tags: v.array(v.string()),
    confidence: v.optional(v.picklist(CONFIDENCES)),
    supersedes: Ids,
    responds_to: Ids,
  }),
  eventOf("review.validation", {
    ...FEEDBACK_FIELDS,
    name: v.string(),
    status: v.picklist(CHECK_STATUSES),
    trigger: v.picklist(TRIGGERS),
    command: OptionalString,
    exit_code: v.optional(v.number()),
    fingerprint: OptionalString,
    started_at: OptionalString,
    completed_at: OptionalString,
    logs: v.array(v.string()),
    /** Present where Baton ran the check itself. */
    measured: v.optional(v.object({ fresh: v.boolean(), timed_out: v.boolean(), output: v.string() })),
  }),
  eventOf("review.request", {
    ...FEEDBACK_FIELDS,
    title: v.string(),
    target: TargetSchema,
    mode: v.picklist(MODES),
    reason: v.picklist(REASONS),
  }),
  eventOf("review.response", { ...FEEDBACK_FIELDS, request: EventId, outcome: v.picklist(OUTCOMES) }),
  eventOf("review.assessment", {
    ...FEEDBACK_FIELDS,
    call: v.picklist(CALLS),
    target: TargetSchema,
    replaces: Ids,
    observations: Ids,
    requests: Ids,
  }),
]);

export type ReviewTarget = v.InferOutput<typeof TargetSchema>;
export type RevisionEventBody = BodyOf<typeof REVISION_STREAM>;
export type FeedbackBody = BodyOf<typeof REVIEW_STREAM>;
export type RevisionEvent = TypedEvent<RevisionEventBody>;
export type FeedbackEvent = TypedEvent<FeedbackBody>;
export type ReviewEvent = RevisionEvent | FeedbackEvent;
export type ReviewEventOf<Name extends string> = Extract<ReviewEvent, { type: `review.${Name}` }>;
export type Capture = ReviewEventOf<"capture">;

/** `reviewed:BEAN` marks a bean that has revisions, so that `show` reads none for any other bean. */
export const REVIEWED_STREAM = defineStream("reviewed", [eventOf("review.bean", { revision: v.string() })]);
