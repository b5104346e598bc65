// A run's state, as a pure function of its events.
import type {
  AgentFailure,
  AttemptResult,
  Budget,
  Disposition,
  Plan,
  Question,
  RunEvent,
  RunEventOf,
  RunSnapshot,
  Step,
  StopReason,
} from "./events.ts";

export interface Attempt {
  /** Counted from 1, over the whole run. */
  number: number;
  event: RunEventOf<"attempt">;
  /** Undefined while its check runs, and for ever if the check was killed. */
  result: AttemptResult | undefined;
  /** How many times the run had been resumed. */
  resumeCount: number;
  /** The run's `elapsed` when this attempt ended. */
  elapsed: number;
}

export interface RunStop {
  at: string;
  /** Who recorded it. Unless the reason is `asked`, they only applied the policy. */
  actor: string;
  reason: StopReason;
  /** The id of the event that asked the question. A decision must name it. */
  asked: string;
  question: Question | undefined;
  why: string | undefined;
  whyActor: string | undefined;
  uncertified: RunSnapshot | undefined;
  disposition: Disposition;
  decision: RunEventOf<"decision"> | undefined;
}

export interface Run {
  id: string;
  start: RunEventOf<"start">;
  plan: Plan;
  branch: string;
  budget: Budget;
  attempts: Attempt[];
  /** The attempts that finished a step, one for each step. */
  finished: (Attempt & { result: AttemptResult & { finished: NonNullable<AttemptResult["finished"]> } })[];
  risks: string[];
  generated: string[];
  /** How the agent last failed without changing anything, unless an attempt has been made since. */
  idleFailure: AgentFailure | undefined;
  /** Undefined unless the run is stopped. */
  stop: RunStop | undefined;
  /** The stops that it was resumed from. */
  earlierStops: (RunStop & { step: string | undefined; restored: boolean })[];
  /** Milliseconds by the writers' clocks, without the time that the run was stopped. */
  elapsed: number;
  /** The time of the last event that `elapsed` counts. */
  lastEventAt: string;
}

export type RunState = "running" | "stopped" | "decided" | "taken-over" | "abandoned" | "finished";

/** The state that each option leads to, for a run that stopped without a question of its own. */
const DEFAULT_OPTIONS = ["decided", "taken-over", "abandoned"] as const;

/** `events` are in the ledger's order. One that the run's state does not allow changes nothing. */
export function replayRun(id: string, events: readonly RunEvent[]): Run | undefined {
  const start = events.find((event) => event.type === "run.start");
  // The id is printed in commands that people paste, so a run with any other form of id is ignored.
  if (start === undefined || !/^r-[0-9a-z]+$/.test(id)) return undefined;
  const { plan } = start.payload;
  const run: Run = {
    id,
    start,
    plan,
    branch: start.payload.claim?.branch ?? runBranchNames(id).usual,
    budget: plan.budget,
    elapsed: 0,
    lastEventAt: start.at,
    attempts: [],
    finished: [],
    risks: [],
    generated: [],
    idleFailure: undefined,
    stop: undefined,
    earlierStops: [],
  };
  for (const event of events) applyRunEvent(run, event);
  return run;
}

export function applyRunEvent(run: Run, event: RunEvent): void {
  const state = runState(run);
  const { stop } = run;
  const sinceLastEvent = Date.parse(event.at) - Date.parse(run.lastEventAt);
  if (state === "running" && sinceLastEvent > 0) {
    run.elapsed += sinceLastEvent;
    run.lastEventAt = event.at;
  }
  if (event.type === "run.start") {
    // No other name is taken from an event, or one could point a run's pushes and resets at any branch. A claim's
    // branch is moved only by the working tree that started the run.
    const { branch } = event.payload;
    if (branch === runBranchNames(run.id).spare && !run.start.payload.claim) run.branch = branch;
  } else if (event.type === "run.amend" && event.actor === run.start.actor) {
    applyAmendment(run, event);
  } else if (event.type === "run.risk") {
    if (!run.risks.includes(event.payload.text)) run.risks.push(event.payload.text);
  } else if (event.type === "run.attempt" && state === "running" && event.payload.step === currentStep(run)?.id) {
    run.idleFailure = undefined;
    run.attempts.push({
      number: run.attempts.length + 1,
      event,
      result: undefined,
      resumeCount: run.earlierStops.length,
      elapsed: run.elapsed,
    });
  } else if (event.type === "run.result" && state === "running") {
    applyResult(run, event.payload);
  } else if (event.type === "run.stop" && (state === "running" || state === "stopped")) {
    const { reason, question, why, work } = event.payload;
    run.stop = {
      at: stop?.at ?? event.at,
      actor: stop?.actor ?? event.actor,
      reason: stop?.reason ?? reason,
      decision: undefined,
      asked: question || !stop ? event.id : stop.asked,
      question: question ?? stop?.question,
      why: why ?? stop?.why,
      whyActor: why ? event.actor : stop?.whyActor,
      uncertified: work ?? stop?.uncertified,
      disposition: work || !stop ? "leave" : stop.disposition,
    };
  } else if (event.type === "run.disposition" && stop) {
    stop.disposition = event.payload.disposition;
  } else if (event.type === "run.decision" && stop) {
    const { asked, option } = event.payload;
    if (asked === stop.asked && option <= optionCount(stop) && !runActors(run).includes(event.actor))
      stop.decision = event;
  } else if (event.type === "run.resume" && stop && state === "decided") {
    run.earlierStops.push({ ...stop, step: currentStep(run)?.id, restored: event.payload.restored });
    run.stop = undefined;
    run.budget = event.payload.budget;
    run.lastEventAt = event.at;
  }
}

function applyAmendment(run: Run, { at, payload }: RunEventOf<"amend">): void {
  const { step, budget, generated = [] } = payload;
  run.idleFailure = payload.agent_failure ?? run.idleFailure;
  run.generated = [...new Set([...run.generated, ...generated])];
  if (step?.bean && run.start.payload.claim && run.stop === undefined) {
    run.plan = { ...run.plan, steps: [...run.plan.steps.slice(0, run.finished.length), step] };
    run.lastEventAt = at;
  }
  if (budget === undefined) return;
  const withGrants = (measure: keyof Budget): number | undefined =>
    budget[measure] && budget[measure] + (run.budget[measure] ?? 0) - (run.plan.budget[measure] ?? 0);
  run.budget = { attempts: withGrants("attempts"), tokens: withGrants("tokens"), time: withGrants("time") };
  run.plan = { ...run.plan, budget };
}

function applyResult(run: Run, result: AttemptResult): void {
  const attempt = run.attempts.findLast(({ event }) => event.id === result.attempt);
  if (attempt === undefined || attempt.result !== undefined) return;
  Object.assign(attempt, { result, elapsed: run.elapsed });
  const { finished } = result;
  if (finished && attempt.event.payload.step === currentStep(run)?.id)
    run.finished.push({ ...attempt, result: { ...result, finished } });
}

export const BRANCH_FOLDER = "agent";

/** The spare name is for a repository that has a branch with the folder's name. */
export function runBranchNames(id: string): { usual: string; spare: string } {
  return { usual: `${BRANCH_FOLDER}/${id}`, spare: `${BRANCH_FOLDER}-${id}` };
}

export function runState({ stop, finished, plan }: Run): RunState {
  if (stop === undefined) return finished.length === plan.steps.length ? "finished" : "running";
  if (stop.decision === undefined) return "stopped";
  return stop.question ? "decided" : (DEFAULT_OPTIONS[stop.decision.payload.option - 1] ?? "decided");
}

export function optionCount({ question }: RunStop): number {
  return (question?.options ?? DEFAULT_OPTIONS).length;
}

export function currentStep({ plan, finished }: Run): Step | undefined {
  return plan.steps[finished.length];
}

export function attemptsAt({ attempts }: Run, step: Step | undefined): Attempt[] {
  return attempts.filter(({ event }) => event.payload.step === step?.id);
}

/** The commit that the current step began from, which is usually that of the last finished step. */
export function lastStepCommit({ plan, finished, start }: Run): string {
  return plan.steps[finished.length]?.bean?.from ?? finished.at(-1)?.result.finished.commit ?? start.payload.base;
}

/** The actors who may not answer its question: whoever started it, or made an attempt since it was last resumed. */
export function runActors({ start, attempts, earlierStops }: Run): string[] {
  return [
    start.actor,
    ...attempts.flatMap(({ resumeCount, event }) => (resumeCount === earlierStops.length ? event.actor : [])),
  ];
}

export function totalTokens(attempts: readonly Attempt[]): number {
  return attempts.reduce((sum, { event }) => sum + (event.payload.tokens ?? 0), 0);
}
