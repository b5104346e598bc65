import * as v from "valibot";
import { ChangeSummarySchema, ProofSchema, TotalsSchema } from "#checks";
import {
  type BodyOf,
  defineStream,
  EventId,
  ObjectId,
  RefName,
  type StoredEvent,
  Time,
  TreePath,
  type TypedEvent,
} from "#ledger";
import { ContractSchema, malformedValues } from "#relay/contract";
import { unhide } from "./hidden-assignment.ts";

export const REPORT_KINDS = ["started", "done", "refused", "blocked"] as const;
export type ReportKind = (typeof REPORT_KINDS)[number];

const Pairs = v.array(v.object({ name: v.string(), value: v.string() }));

/** The result of measuring one input. */
const MeasurementSchema = v.object({
  name: v.string(),
  expected: v.string(),
  have: v.nullable(v.string()),
  status: v.picklist(["match", "mismatch", "unmeasured", "confirmed", "unconfirmed"]),
  /** Where `have` was read. */
  where: v.string(),
  /** The copy of a git input that was measured. */
  copy: v.optional(v.nullable(v.string())),
  problem: v.optional(v.string()),
});

/** One item of Done when, or a pinned file that had changed. */
const ResultSchema = v.object({
  name: v.string(),
  status: v.picklist(["passed", "failed", "confirmed", "unconfirmed", "not-run"]),
  command: v.optional(v.string()),
  text: v.optional(v.string()),
  exit_code: v.optional(v.number()),
  timed_out: v.optional(v.boolean()),
  output: v.optional(v.string()),
  /** Missing where the output could not be read. */
  totals: v.optional(TotalsSchema),
});

const CheckedSchema = v.object({ name: v.string(), ref: v.string(), commit: ObjectId });

const CommitterText = v.pipe(v.string(), v.regex(/^[^<>\n\0]*$/));

/** The files that an executor with no way to push has checked, and the other facts of the commit that is made of them. */
const ContentSchema = v.object({
  tree: ObjectId,
  /** Published commits: one of the handed branch, and perhaps one of the target. */
  parents: v.pipe(v.array(ObjectId), v.minLength(1), v.maxLength(2)),
  name: CommitterText,
  email: CommitterText,
  seconds: v.pipe(v.number(), v.safeInteger(), v.minValue(0)),
});

export type CheckedContent = v.InferOutput<typeof ContentSchema>;

/** A merge with the target that passed. Its digests leave the beans out. */
const CheckedMergeSchema = v.object({
  /** The target's tip then. */
  target: ObjectId,
  /** Digests of the merged files, of their difference from the target, and of the commands that were run. */
  tree: v.string(),
  patch: v.string(),
  checks: v.string(),
  /** Empty where the merged files were the work's own, and the target has no further checks. */
  results: v.array(ResultSchema),
});

/** A bean's place among the others when it was assigned. */
const LinksSchema = v.object({
  /** The parent first. */
  ancestors: v.array(v.string()),
  /** The open beans that it waits for, itself or through an ancestor. */
  blockers: v.array(v.string()),
  blocking: v.array(v.string()),
  priority: v.string(),
  type: v.string(),
});

/** An epic, or a bean between it and an assigned one. Nobody works on it: it is completed with the last bean under it. */
const EpicParentSchema = v.object({
  id: v.string(),
  path: TreePath,
  /** Its file, where the target lacked it, so that the bean's branch brings it there. */
  blob: v.optional(ObjectId),
  /**
   * Unassigned beans under it that only the coordinator may have. Each assignment names the one that follows it, and
   * the last one names the drafts.
   */
  pending: v.array(v.string()),
});

const EpicSchema = v.object({
  /** The parent first, and the epic last. */
  parents: v.array(EpicParentSchema),
  /** The coordinator's working file of the bean, which is removed once it is published. */
  absorbed: v.optional(ObjectId),
});

const measured = {
  commits: v.array(CheckedSchema),
  inputs: v.array(MeasurementSchema),
  results: v.array(ResultSchema),
  message: v.optional(v.string()),
  change: v.optional(ChangeSummarySchema),
  proof: v.optional(ProofSchema),
};

const answer = { request: EventId, allow: v.string(), why: v.optional(v.string()) };

/** Every event but an assignment names the assignment that it belongs to. */
function eventOf<const Type extends string, Payload extends v.ObjectEntries>(type: Type, payload: Payload) {
  return v.object({ type: v.literal(type), payload: v.object({ assignment: EventId, ...payload }) });
}

export const RELAY_STREAM = defineStream("bean", [
  v.object({
    type: v.literal("relay.assign"),
    payload: v.pipe(
      v.unknown(),
      v.transform(unhide),
      v.object({
        repo: v.string(),
        branch: RefName,
        /** The store's folder, or `.` for the top. */
        store: v.union([v.literal("."), TreePath]),
        prefix: v.string(),
        path: TreePath,
        title: v.string(),
        base: ObjectId,
        /** The bean's file as it was assigned. */
        blob: ObjectId,
        sections: v.array(v.object({ title: v.string(), digest: v.string() })),
        contract: v.pipe(
          ContractSchema,
          v.check((contract) => malformedValues(contract).length === 0, "the contract has an invalid value"),
        ),
        /** The file pins whose files are not on the branch, and so are in no clone. */
        untracked: v.array(v.string()),
        /** The trust branch's tip, and the owner's keys there. */
        trust_commit: v.optional(ObjectId),
        owner_keys: v.array(v.string()),
        /** The address that the coordinator's commits bear. */
        committer: v.string(),
        /** Where the channel is on a forge, the coordinator's account there. */
        account: v.optional(v.string()),
        /** The assignment before it, where that needed a feature. It shows that the writer could read that one. */
        replaces: v.optional(EventId),
        /** Recorded where the contract has a target. */
        links: v.optional(LinksSchema),
        /** Set by `assign --each`. */
        epic: v.optional(EpicSchema),
      }),
    ),
  }),
  eventOf("relay.claim", {
    claim: v.string(),
    inputs: v.array(MeasurementSchema),
    title: v.string(),
    /** The handed branch's tip before the claim. */
    tip: ObjectId,
    /** The same for the ref that is checked, where that is another one and the work needs proof. */
    check_tip: v.optional(ObjectId),
    committer: v.string(),
    account: v.optional(v.string()),
    /** Set if it was made offline. Its inputs were measured again when it was delivered. */
    offline: v.optional(v.boolean()),
    /** Set if it was made with `--here`, and came in a delivery. */
    here: v.optional(v.boolean()),
    /** Set where it takes a live claim over: the handoff that the holder left. */
    handoff: v.optional(EventId),
  }),
  eventOf("relay.report", {
    claim: v.optional(v.string()),
    kind: v.picklist(REPORT_KINDS),
    text: v.string(),
    item: v.optional(v.string()),
    /** Whether a command posted it for the executor. Release 0.1 does not say. */
    by_command: v.optional(v.boolean()),
    /** The code of the error that stopped that command. */
    error: v.optional(v.string()),
  }),
  eventOf("relay.progress", {
    claim: v.string(),
    text: v.string(),
    /** The handoff that this line announces. A successor may take the claim over from it. */
    handoff: v.optional(EventId),
  }),
  eventOf("relay.note", {
    text: v.string(),
    expect: Pairs,
    checks: Pairs,
    setup: v.optional(v.string()),
    may_change: v.optional(v.array(v.string())),
  }),
  eventOf("relay.ready", {
    ...measured,
    claim: v.string(),
    unchecked: v.optional(v.string()),
    left_behind: v.array(v.string()),
    untracked: v.optional(v.array(v.string())),
    /** Why the work is right although its proof falls short. */
    explanation: v.optional(v.string()),
    /** Set if it answers a request for changes with the same code. */
    unchanged: v.optional(v.boolean()),
    /** The revision that holds this work for review. */
    revision: v.optional(EventId),
    /** The failing verdict forms that were recorded before it, as far as its writer knew. */
    after_forms: v.optional(v.array(EventId)),
    /** Set in a delivery. */
    content: v.optional(ContentSchema),
    offline: v.optional(v.boolean()),
  }),
  eventOf("relay.verify", {
    ...measured,
    claim: v.string(),
    passed: v.boolean(),
    from_executor_tree: v.boolean(),
    altered: v.array(v.string()),
    /** Why the verifier closed it although its proof falls short. */
    accepted: v.optional(v.string()),
    /** The ids of the objections that were accepted with that reason. */
    overruled: v.optional(v.array(v.string())),
    merge: v.optional(CheckedMergeSchema),
    /** Set where the target had the work already, and it was checked there. */
    on_target: v.optional(v.boolean()),
    /** The bean's file before the verdict shortened it, to go back to if the bean does not land. */
    bean: v.optional(ObjectId),
    /** The files that its commit completes, of epics and of beans that were closed in the ledger alone, as they were before and after. */
    completes: v.optional(v.array(v.object({ path: TreePath, before: ObjectId, after: ObjectId }))),
  }),
  eventOf("relay.changes", {
    claim: v.string(),
    why: v.string(),
    /** Set where Baton sent it back because it could not land. */
    cause: v.optional(v.picklist(["conflict", "merge-fails", "new-code"])),
    failing: v.optional(v.array(v.string())),
    /** The target's copies of epics, which its commit takes over so that they cannot conflict in the executor's merge. */
    epics: v.optional(v.array(v.object({ path: TreePath, id: ObjectId }))),
  }),
  // The merge of a verified bean was checked once more, and is left for someone to make on the forge.
  eventOf("relay.propose", {
    verdict: EventId,
    /** The target's tip then. */
    target: ObjectId,
    /** The pull request, if Baton opened one. */
    url: v.optional(v.string()),
    /** Set where the target has refused Baton's push. */
    refused: v.optional(v.boolean()),
  }),
  eventOf("relay.land", {
    verdict: EventId,
    /** The target's commit that has the work. */
    commit: ObjectId,
    /** Set where its writer found the work there, and did not push it. */
    noticed: v.optional(v.boolean()),
    /** Why it landed over an objection that came after the verdict. */
    accepted: v.optional(v.string()),
  }),
  eventOf("relay.attempt", { attempt: v.pipe(v.number(), v.integer(), v.minValue(1)), cause: v.string() }),
  eventOf("relay.release", { claim: v.optional(v.string()), why: v.string() }),
  eventOf("relay.cancel", { why: v.optional(v.string()) }),
  eventOf("relay.nudge", { sentence: v.string(), due: Time }),
  eventOf("relay.request", { allow: v.string(), why: v.string() }),
  eventOf("relay.grant", answer),
  eventOf("relay.deny", answer),
  eventOf("relay.push", {
    claim: v.string(),
    /** Empty for the handed repository. */
    url: v.string(),
    updates: v.array(v.object({ ref: v.string(), to: v.nullable(ObjectId), forced: v.boolean() })),
  }),
]);

export type Measurement = v.InferOutput<typeof MeasurementSchema>;
export type ItemResult = v.InferOutput<typeof ResultSchema>;
export type CheckedMerge = v.InferOutput<typeof CheckedMergeSchema>;
export type BeanLinks = v.InferOutput<typeof LinksSchema>;
export type EpicParent = v.InferOutput<typeof EpicParentSchema>;
export type CheckedCommit = v.InferOutput<typeof CheckedSchema>;

/** An event's type with its payload. */
export type RelayEventBody = BodyOf<typeof RELAY_STREAM>;
export type RelayEventType = RelayEventBody["type"];
export type RelayEvent = TypedEvent<RelayEventBody>;
export type RelayEventOf<Type extends RelayEventType> = Extract<RelayEvent, { type: Type }>;
export type PayloadOf<Type extends RelayEventType> = RelayEventOf<Type>["payload"];

/** The event that lists the remote's refs at a claim, for audits. It is not shown, and changes no state. */
export const BASELINE_TYPE = "relay.baseline";

/** One command parses the same assignment many times, and validating its contract is slow. */
const parsedAssignments = new Map<string, ReturnType<typeof RELAY_STREAM.parse>>();

export function parseRelayEvent(stored: StoredEvent): ReturnType<typeof RELAY_STREAM.parse> {
  if (stored.type !== "relay.assign" || stored.purged) return RELAY_STREAM.parse(stored);
  const result = parsedAssignments.get(stored.id) ?? RELAY_STREAM.parse(stored);
  parsedAssignments.set(stored.id, result);
  // One event may be read with more signatures than before.
  return result.event ? { event: { ...result.event, signatures: stored.signatures } } : result;
}

/** A relay is replayed several times in one command, from the same objects. */
const parsedEvents = new WeakMap<StoredEvent, RelayEvent | undefined>();

export function relayEvents(events: readonly StoredEvent[]): RelayEvent[] {
  return events.flatMap((event) => parsedEvents.getOrInsertComputed(event, () => parseRelayEvent(event).event) ?? []);
}
