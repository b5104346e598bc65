// Agent runs that fail and change nothing. A bad login or a spent quota does that for every bean, and no bean should pay.
import { isLoginFailure } from "./output.ts";

/** Milliseconds. The pause before a bean's next try doubles, and the agent is given up once its failures span `patience`. */
const TIMES = { firstPause: 2000, patience: 20_000 };
const MIN_FAILURES = 3;
/**
 * A refused login has to stop the loop within a minute, of which `limit` leaves some for starting and ending. A further try
 * is begun only if it would end by then at `slack` times the length of the slowest so far. Other failures may be passing
 * ones, and get their tries however long each takes.
 */
const LOGIN = { limit: 50_000, slack: 2 };
/** While failures last, no more beans than this are claimed to find out whether the fault is the agent's. */
const MAX_BEANS = 3;

export interface AgentFailures {
  /** A try begins before the agent does, with the claim and the set-up. */
  recordStart(id: string): void;
  /** A run that began at `startedAt` ended well, or at least changed something. */
  recordWork(id: string, startedAt: number): void;
  /** Returns true if the agent has since been seen to work on another bean, which makes the failure this one's own. */
  recordFailure(id: string, cause: string): boolean;
  mayStart(id: string): boolean;
  /** Whether some bean's pause has yet to end. */
  isPausing(): boolean;
  /** The last failure, while the agent is in doubt. */
  cause(): string | undefined;
  causeFor(id: string): string | undefined;
  /** For a bean that has ended. */
  forget(id: string): void;
  hasGivenUp(): boolean;
}

export function trackAgentFailures(now: () => number): AgentFailures {
  const streaks = new Map<string, { count: number; first: number; retryAt: number; cause: string }>();
  const starts = new Map<string, number>();
  let workedAt = Number.NEGATIVE_INFINITY;
  let isOutOfPatience = false;
  /** While the login is refused: when the first such try began, and how long the slowest took. */
  let refusals: { since: number; slowest: number } | undefined;
  let lastCause: string | undefined;
  const unexplained = () => [...streaks.values()].filter(({ first }) => first > workedAt);
  const hasGivenUp = (): boolean =>
    isOutOfPatience ||
    (refusals !== undefined && now() + LOGIN.slack * refusals.slowest > refusals.since + LOGIN.limit);
  return {
    recordStart: (id) => void starts.set(id, now()),
    recordWork(id, startedAt) {
      streaks.delete(id);
      workedAt = Math.max(workedAt, startedAt);
      isOutOfPatience = false;
      refusals = undefined;
    },
    recordFailure(id, cause) {
      const { count = 0, first = now() } = streaks.get(id) ?? {};
      if (first <= workedAt) return true;
      streaks.set(id, { count: count + 1, first, cause, retryAt: now() + TIMES.firstPause * 2 ** Math.min(count, 3) });
      const all = unexplained();
      const total = all.reduce((sum, streak) => sum + streak.count, 0);
      isOutOfPatience = total >= MIN_FAILURES && all.some((streak) => now() - streak.first >= TIMES.patience);
      const start = starts.get(id) ?? now();
      const { since = start, slowest = 0 } = refusals ?? {};
      refusals = isLoginFailure(cause) ? { since, slowest: Math.max(slowest, now() - start) } : undefined;
      lastCause = cause;
      return false;
    },
    mayStart(id) {
      const streak = streaks.get(id);
      return !hasGivenUp() && (streak ? now() >= streak.retryAt : unexplained().length < MAX_BEANS);
    },
    isPausing: () => !hasGivenUp() && [...streaks.values()].some(({ retryAt }) => retryAt > now()),
    cause: () => (unexplained().length > 0 ? lastCause : undefined),
    causeFor: (id) => streaks.get(id)?.cause,
    forget(id) {
      streaks.delete(id);
      starts.delete(id);
      if (unexplained().length === 0) refusals = undefined;
    },
    hasGivenUp,
  };
}
