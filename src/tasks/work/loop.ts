// The loop of `baton work`. It keeps nothing that matters: after any job, the next move follows from the ledger.
import type { Ledger } from "#ledger";
import { isOpen } from "#relay/rules";
import { currentActor, tipOf } from "#relay/store";
import { type BatonError, hasCode, keepOwnError } from "#system";
import { POLL_INTERVAL, type Poller, startPolling } from "../watch/poll.ts";
import { trackAgentFailures } from "./agent/failures.ts";
import { endMarkedProcesses } from "./agent/processes.ts";
import type { BeanMove, WorkObstacle } from "./explain.ts";
import { type JobOptions, runJob } from "./jobs.ts";
import { type JobKind, lastAnswer, type Move, nextMove, type Roles } from "./next-move.ts";
import type { WorkOptions } from "./options.ts";
import { countMoves, describeOutcome, type LandedItem, openNotifier, type WorkOutcome } from "./outcome.ts";
import { openScope } from "./scope.ts";
import { openSurvey, type WorkBean, type WorkSurvey } from "./survey.ts";
import { isWorktreeBusy, worktreePath } from "./worktree.ts";

/** A job that ended and left its bean as it was. It is not tried again until `condition` has changed. */
interface Parked {
  kind: JobKind;
  error: BatonError | undefined;
  condition: string;
}

interface Loop extends JobOptions {
  ledger: Ledger;
  roles: Roles;
  survey: WorkSurvey;
  poller: Poller;
  /** `check` is the rest of an `execute` whose agent has ended. */
  running: Map<string, JobKind | "check">;
  parked: Map<string, Parked>;
  /** How often in a row each bean's job could not reach a remote. */
  outages: Map<string, number>;
  /** The beans that have been open since the start. Only their ends are news. */
  seenOpen: Set<string>;
  landed: LandedItem[];
  cancelled: BeanMove[];
  /** Set while the remote does not answer. */
  outage: { error: BatonError; since: number } | undefined;
  /** Whether the remote has been read since the last job ended. */
  isFresh: boolean;
  /** Whether anything has happened since the beans were last read. */
  isDirty: boolean;
  /** Ends the loop's wait, when a job has ended. */
  wake(): void;
  /** What a job threw that is not one of Baton's errors, such as that of a full disk. It ends the loop. */
  crash?: { error: unknown };
}

/** Milliseconds for which a loop without `--watch` waits for a remote that has stopped answering. */
const OUTAGE_PATIENCE = 30_000;
/** Past this, the remote that fails is not the one that the loop polls, but an input's. */
const MAX_OUTAGES = 5;

export async function workOnBeans(ledger: Ledger, options: WorkOptions): Promise<WorkOutcome> {
  const loop = await openLoop(ledger, options);
  const notifier = openNotifier(ledger, options);
  let moves: BeanMove[] = [];
  for (;;) {
    if (loop.crash) throw loop.crash.error;
    if (loop.isDirty) moves = await readMoves(loop);
    const pause = describePause(loop);
    startJobs(loop, moves);
    options.screen.count({ ...countMoves(moves), landed: loop.landed.length, pause });
    await notifier(moves);
    if (loop.running.size > 0 || (await shouldGoOn(loop, moves))) await waitForChange(loop);
    else
      return describeOutcome(ledger, {
        ...options,
        moves: [...moves, ...loop.cancelled.filter(({ bean }) => !loop.seenOpen.has(bean.id))],
        landed: loop.landed,
        obstacle: findObstacle(loop),
      });
  }
}

/** For `--dry-run`: every bean's next move, with none made. */
export async function planWork(ledger: Ledger, options: WorkOptions): Promise<BeanMove[]> {
  return readMoves(await openLoop(ledger, options));
}

async function openLoop(ledger: Ledger, options: WorkOptions): Promise<Loop> {
  const [survey, poller] = [openSurvey(ledger), startPolling(ledger)];
  if (options.watch) await poller.mark();
  const stale = await survey.refresh();
  return {
    ...options,
    ledger,
    survey,
    poller,
    scope: await openScope(ledger, options.ids, { mayGrow: options.watch }),
    roles: { executor: options.execution?.executor, lander: options.landing && (await currentActor(ledger)) },
    failures: trackAgentFailures(() => performance.now()),
    running: new Map(),
    parked: new Map(),
    outages: new Map(),
    seenOpen: new Set(),
    landed: [],
    cancelled: [],
    // A remote that has never answered is not waited for.
    outage: stale && { error: stale, since: Number.NEGATIVE_INFINITY },
    isFresh: true,
    isDirty: true,
    wake() {},
  };
}

async function readMoves(loop: Loop): Promise<BeanMove[]> {
  loop.isDirty = false;
  // A job that ends during the reading may have left more than was read.
  const busy = new Set(loop.running.keys());
  const moves = [];
  for (const bean of await loop.survey.read(loop.scope)) {
    if (isOpen(bean.relay)) loop.seenOpen.add(bean.id);
    // Nobody wants the work of an agent whose bean was cancelled.
    if (loop.running.get(bean.id) === "execute" && bean.relay.state === "cancelled")
      endMarkedProcesses(worktreePath(loop.ledger, bean.id));
    if (busy.has(bean.id)) continue;
    const { move, error } = await moveFor(loop, bean);
    if (move === "ended") finishBean(loop, bean);
    else moves.push({ bean, move, error });
  }
  loop.poller.awaitAnswers(moves.flatMap(({ bean, move }) => (move === "person" ? bean : [])));
  return moves;
}

async function moveFor(loop: Loop, bean: WorkBean): Promise<Omit<BeanMove, "bean">> {
  const move = nextMove(bean, loop.roles);
  const parked = loop.parked.get(bean.id);
  if (parked?.kind === move && parked.condition === (await retryCondition(loop, bean, parked.error)))
    return move === "remove" ? { move: "ended" } : { move: "person", error: parked.error };
  const usesWorktree = move === "execute" || move === "deliver" || move === "remove";
  if (usesWorktree && bean.hasWorktree && isWorktreeBusy(loop.ledger, bean.id)) return { move: "elsewhere" };
  return { move, error: move === "person" ? bean.distrust : undefined };
}

/** A merge that waits for the forge is checked again whenever the target moves. */
async function retryCondition({ ledger }: Loop, bean: WorkBean, error: BatonError | undefined): Promise<string> {
  const target =
    (hasCode(error, "TARGET_FAILS", "INVALID_CONFIG", "PUSH_REFUSED") || error === undefined) &&
    (await tipOf(ledger, bean.relay.contract.into ?? ""));
  // A job that fails after its attempt must not be tried again because of that attempt.
  const attempts = error === undefined && bean.run?.attempts.length;
  return `${lastAnswer(bean)} ${target} ${attempts}`;
}

function finishBean({ survey, parked, failures, seenOpen, landed, cancelled, screen }: Loop, bean: WorkBean): void {
  const { id, relay } = bean;
  survey.forget(id);
  parked.delete(id);
  failures.forget(id);
  if (!seenOpen.delete(id)) return;
  if (relay.state === "cancelled") {
    cancelled.push({ bean, move: "ended" });
    screen.say(id, "was cancelled", "bad");
    return;
  }
  const { into: target = null } = relay.contract;
  landed.push({ id, title: relay.assignment.payload.title, target });
  screen.say(id, target ? `landed on ${target}` : "closed", "good");
}

/**
 * Work is finished before more is begun. With one agent nothing else runs beside it, since some projects' tests cannot run
 * twice at once. With more, proving and landing go on beside the agents.
 */
function startJobs(loop: Loop, moves: BeanMove[]): void {
  // One landing can prove its work while the other checks its merge. More would only lose races for the target.
  const limits: Partial<Record<Move, number>> = { execute: loop.jobs, deliver: loop.jobs, land: 2, remove: 1 };
  const rank = ({ bean, move }: BeanMove): number => (move !== "execute" ? 0 : bean.isHeld ? 1 : 2);
  // Work that is begun far ahead of the landings starts from an old target, and conflicts more.
  const isBackedUp = moves.filter(({ move }) => move === "deliver" || move === "land").length >= 2 * loop.jobs;
  for (const item of moves.toSorted((a, b) => rank(a) - rank(b))) {
    const { bean, move } = item;
    const count = [...loop.running.values()].filter((kind) => kind === move).length;
    const isFull = loop.jobs === 1 ? loop.running.size > 0 : count >= (limits[move] ?? 0);
    if (!isJob(move) || isFull || (isBackedUp && rank(item) === 2) || !mayStart(loop, bean, move)) continue;
    moves.splice(moves.indexOf(item), 1);
    loop.running.set(bean.id, move);
    runAndPark(loop, bean, move)
      .catch((error: unknown) => Object.assign(loop, { crash: { error } }))
      .finally(() => {
        loop.running.delete(bean.id);
        Object.assign(loop, { isDirty: true, isFresh: false });
        loop.poller.hurry();
        loop.wake();
      });
  }
}

function isJob(move: Move): move is JobKind {
  return move === "execute" || move === "deliver" || move === "land" || move === "remove";
}

function mayStart({ outage, failures }: Loop, { id, isHeld }: WorkBean, kind: JobKind): boolean {
  if (kind === "execute") return failures.mayStart(id) && (isHeld || outage === undefined);
  return kind === "remove" || outage === undefined;
}

async function runAndPark(loop: Loop, bean: WorkBean, kind: JobKind): Promise<void> {
  const { id } = bean;
  function endTurn(): void {
    const checks = [...loop.running.values()].filter((each) => each === "check").length;
    if (loop.jobs === 1 || checks >= loop.jobs) return;
    loop.running.set(id, "check");
    loop.wake();
  }
  const error = await runJob(loop.ledger, { kind, bean, endTurn }, loop).then(() => undefined, keepOwnError);
  const outages = hasCode(error, "UNREACHABLE", "OFFLINE") ? (loop.outages.get(id) ?? 0) + 1 : 0;
  if (outages === 0) loop.outages.delete(id);
  if (error && outages > 0 && outages <= MAX_OUTAGES) {
    loop.outages.set(id, outages);
    return noteOutage(loop, error);
  }
  if (error?.code === "LOCKED") return;
  // Any other error is told as a need.
  if (error && kind === "remove" && bean.relay.state === "closed")
    loop.screen.say(id, `${error.message}; ${error.hint}`, "bad");
  // These two may succeed and leave the bean as it was: the same evidence after a review, or a pull request that is open.
  if (error || kind === "deliver" || (kind === "land" && loop.landing === "pull request"))
    loop.parked.set(id, { kind, error, condition: await retryCondition(loop, bean, error) });
}

function noteOutage(loop: Loop, error: BatonError | undefined): void {
  if (error && !loop.outage) loop.screen.say("", `${error.message}; going on with what is held here`, "bad");
  if (!error && loop.outage) loop.screen.say("", "The remote answers again.");
  loop.outage = error && (loop.outage ?? { error, since: performance.now() });
}

/** With no job running: whether anything may yet move. */
async function shouldGoOn(loop: Loop, moves: readonly BeanMove[]): Promise<boolean> {
  if (loop.isDirty) return true;
  if (loop.failures.hasGivenUp()) return false;
  if (loop.outage) return loop.watch || performance.now() - loop.outage.since < OUTAGE_PATIENCE;
  const mayRetry = ({ bean, move }: BeanMove): boolean =>
    move === "execute" && (loop.failures.isPausing() || loop.failures.mayStart(bean.id));
  if (loop.watch || moves.some(mayRetry)) return true;
  if (loop.isFresh) return false;
  await refresh(loop);
  return true;
}

async function refresh(loop: Loop): Promise<void> {
  loop.isFresh = true;
  noteOutage(loop, await loop.survey.refresh());
  loop.isDirty = true;
}

async function waitForChange(loop: Loop): Promise<void> {
  if (loop.isDirty) return;
  await new Promise<void>((resolve) => {
    const timer = setTimeout(resolve, POLL_INTERVAL);
    loop.wake = () => resolve(clearTimeout(timer));
  });
  if (loop.isDirty) return;
  const seen = await loop.poller.poll();
  if (seen === "changed" || (seen === "same there" && loop.outage)) await refresh(loop);
  else if (seen === "changed here") loop.isDirty = true;
}

function describePause({ outage, failures }: Loop): string | undefined {
  return failures.cause() ?? outage?.error.message;
}

function findObstacle({ outage, failures }: Loop): WorkObstacle | undefined {
  const cause = failures.cause();
  return cause ? { reason: cause, isAgent: true } : outage && { reason: outage.error.message, isAgent: false };
}
