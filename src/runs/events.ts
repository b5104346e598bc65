import * as v from "valibot";
import { type BodyOf, defineStream, EventId, eventOf, ObjectId, RefName, type TypedEvent } from "#ledger";

/** `ran:BEAN` names the runs of a bean, so that `show` need not read every run. */
export const BEAN_RUNS_STREAM = defineStream("ran", [eventOf("run.bean", { run: v.string() })]);
export const DISPOSITIONS = ["preserve", "discard", "leave"] as const;
const OUTCOMES = ["passed", "unchecked", "failed", "build", "crash", "timeout", "unknown"] as const;
/** `unmoving` is the stored name for too many stalled attempts. */
const REASONS = ["unmoving", "attempts", "tokens", "time", "asked"] as const;

const OptionalString = v.optional(v.string());
const Amount = v.pipe(v.number(), v.minValue(0));
const Texts = v.array(v.string());

/** Times are in milliseconds. */
const BudgetSchema = v.object({ attempts: v.optional(Amount), tokens: v.optional(Amount), time: v.optional(Amount) });

const StepSchema = v.object({
  id: v.string(),
  title: v.string(),
  check: OptionalString,
  not_covered: OptionalString,
  results: OptionalString,
  timeout: v.optional(Amount),
  /** Present where the step is the task of the run's bean. Its checks are then those that the contract has at the time. */
  bean: v.optional(
    v.object({
      /** Why the work came back, and the events that said so. */
      why: OptionalString,
      answers: v.optional(v.array(v.string())),
      /** The branch's tip when it did. */
      from: v.optional(ObjectId),
      /** The commit of the target that was merged into the files, and that the step's commit has as a parent. */
      merged: v.optional(ObjectId),
    }),
  ),
});

const PlanSchema = v.object({
  title: v.string(),
  budget: BudgetSchema,
  patience: Amount,
  trace: OptionalString,
  /** The start of the task of the bean that `work` made the run for. */
  task: OptionalString,
  steps: v.pipe(v.array(StepSchema), v.nonEmpty()),
});

/** The snapshot of the changes since the last finished step, which no check has certified. */
const RunSnapshotSchema = v.object({ snapshot: ObjectId, ref: RefName, lines: Amount, paths: Texts });

/** An agent that crashed or was ended. `summary` follows "the agent" in a sentence, and `output` is the last that it printed. */
const AgentFailureSchema = v.object({ summary: v.string(), output: v.string() });

export const RUN_STREAM = defineStream("run", [
  // A later one only changes `branch`. Release 0.1 reads the first and ignores the rest.
  eventOf("run.start", {
    plan: PlanSchema,
    base: ObjectId,
    base_branch: v.optional(RefName),
    bean: OptionalString,
    /** The plan's own path, where it is an untracked file of the tree. */
    plan_file: OptionalString,
    /** Present where the branch cannot have its usual name. */
    branch: v.optional(RefName),
    /** Present for a run inside a claim. `spent` is what the bean's earlier runs cost. */
    claim: v.optional(v.object({ id: v.string(), branch: RefName, spent: BudgetSchema })),
  }),
  eventOf("run.amend", {
    /** It follows the finished steps, in place of any others. */
    step: v.optional(StepSchema),
    /** It replaces the plan's. What a person has granted on top of that stays. */
    budget: v.optional(BudgetSchema),
    /** The untracked files that a set-up made, which are no part of the work. */
    generated: v.optional(Texts),
    /** The agent failed and changed nothing, which is no attempt. */
    agent_failure: v.optional(AgentFailureSchema),
  }),
  // Written before the check runs, so that an attempt that is killed is on record.
  eventOf("run.attempt", {
    step: v.string(),
    approach: v.string(),
    hypothesis: OptionalString,
    tokens: v.optional(Amount),
    snapshot: ObjectId,
    /** The snapshot's tree, which is equal for two attempts with the same files. */
    tree: v.optional(ObjectId),
    agent_failure: v.optional(AgentFailureSchema),
    lines: Amount,
    /** The percentage of those lines that the attempt before did not have. */
    novelty: v.optional(v.union([Amount, v.picklist(["narrower", "same"])])),
    results: OptionalString,
  }),
  eventOf("run.result", {
    attempt: EventId,
    outcome: v.picklist(OUTCOMES),
    failing: Texts,
    /** The first few distinct failures, each with its message. */
    failures: v.optional(v.array(v.object({ test: OptionalString, others: v.optional(Amount), text: v.string() }))),
    formats: Texts,
    totals: v.optional(v.object({ passed: Amount, failed: Amount, skipped: Amount })),
    /** The tests that failed, by the names that they have when they pass. Left out where `totals` has failures, and these are `failing`. */
    failed_tests: v.optional(Texts),
    /** Present where the output neither names nor counts a failure. It ignores times and paths. */
    output_digest: OptionalString,
    /** What a check that passed no longer runs, in sentences. Without an `explanation`, it certifies nothing. */
    lost: v.optional(Texts),
    explanation: OptionalString,
    /** Set where the check passed and the bean's contract is not met, as for want of proof. `cause` says why. */
    refused: v.optional(v.boolean()),
    cause: OptionalString,
    exit_code: v.optional(v.number()),
    duration: Amount,
    output: v.string(),
    /** The results file's modification time and size, which tell it from a later one. */
    results_stamp: OptionalString,
    /** Why a check that passed certifies nothing: how the files that it ran on differ from the snapshot. */
    mismatch: v.optional(Texts),
    /** The files that the check made, and that are not ignored. */
    created: v.optional(Texts),
    /** The other files that the check changed. */
    rewritten: v.optional(Texts),
    /** Present if this attempt finished the step. */
    finished: v.optional(v.object({ commit: ObjectId, paths: Texts })),
  }),
  eventOf("run.risk", { text: v.string() }),
  eventOf("run.stop", {
    reason: v.picklist(REASONS),
    question: v.optional(
      v.object({ text: v.string(), options: v.array(v.object({ label: v.string(), consequence: v.string() })) }),
    ),
    why: OptionalString,
    work: v.optional(RunSnapshotSchema),
  }),
  // Written after the working tree has been reset. Until then the disposition is `leave`.
  eventOf("run.disposition", { disposition: v.picklist(DISPOSITIONS) }),
  eventOf("run.decision", {
    /** The `run.stop` event that asked the question. */
    asked: EventId,
    option: v.pipe(v.number(), v.integer(), v.minValue(1)),
    note: OptionalString,
  }),
  eventOf("run.resume", { budget: BudgetSchema, restored: v.boolean() }),
]);

export type RunEventBody = BodyOf<typeof RUN_STREAM>;
export type RunEvent = TypedEvent<RunEventBody>;
export type RunEventOf<Name extends string> = Extract<RunEvent, { type: `run.${Name}` }>;
export type Plan = v.InferOutput<typeof PlanSchema>;
export type Step = v.InferOutput<typeof StepSchema>;
export type Budget = v.InferOutput<typeof BudgetSchema>;
export type RunSnapshot = v.InferOutput<typeof RunSnapshotSchema>;
export type AttemptResult = RunEventOf<"result">["payload"];
export type StopReason = (typeof REASONS)[number];
export type Disposition = (typeof DISPOSITIONS)[number];
export type Question = NonNullable<RunEventOf<"stop">["payload"]["question"]>;
export type AgentFailure = v.InferOutput<typeof AgentFailureSchema>;
