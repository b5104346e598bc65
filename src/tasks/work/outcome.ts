import type { Ledger } from "#ledger";
import type { RunSummary } from "#runs";
import { offline, renderStep, silent, truncate } from "#system";
import { loadActivity } from "../activity.ts";
import { notify } from "../watch/notify.ts";
import { type BeanMove, explain, isHeldUnfinished, type WorkObstacle } from "./explain.ts";
import { logPathOf } from "./job.ts";
import { lastAnswer, type Move } from "./next-move.ts";
import type { WorkCounts, WorkOptions } from "./options.ts";
import { worktreePath } from "./worktree.ts";

export interface LandedItem {
  id: string;
  title: string;
  /** Null for a bean that was closed on its own branch. */
  target: string | null;
}

export interface OpenItem {
  id: string;
  title: string;
  state: string;
  reason: string;
  /** Who has to do what. */
  next: string;
  commands: string[];
  /** False for one that waits for another bean, or for another loop. */
  needs_person: boolean;
  run?: string | undefined;
  /** Present where an agent of this clone has worked on it. */
  worktree?: string;
  log?: string;
}

export interface WorkOutcome {
  landed: LandedItem[];
  ready: OpenItem[];
  /** Those whose run has stopped. */
  stopped: OpenItem[];
  waiting: OpenItem[];
  /** Why the loop ended early. */
  obstacle?: string | undefined;
  /** For a plan: its run. */
  run?: RunSummary & { document: string };
}

export interface OutcomeOptions extends Pick<WorkOptions, "ids"> {
  moves: readonly BeanMove[];
  landed: LandedItem[];
  obstacle: WorkObstacle | undefined;
}

function needsPerson({ move }: BeanMove): boolean {
  return move === "person" || move === "stopped";
}

export function countMoves(moves: readonly BeanMove[]): Omit<WorkCounts, "landed" | "pause"> {
  const count = (...kinds: Move[]): number => moves.filter(({ move }) => kinds.includes(move)).length;
  return {
    ready: count("ready", "land", "deliver"),
    queued: count("execute"),
    blocked: count("blocked"),
    elsewhere: count("elsewhere"),
    needs: moves.filter(needsPerson).map(({ bean }) => bean.id),
  };
}

export async function describeOutcome(ledger: Ledger, options: OutcomeOptions): Promise<WorkOutcome> {
  const { ids, landed, obstacle } = options;
  // With no id, it was asked only for what is free.
  const moves = options.moves.filter(
    ({ move, bean }) => ids.length > 0 || (move !== "elsewhere" && move !== "ended") || isHeldUnfinished(bean),
  );
  const items = await describeMoves(ledger, moves, obstacle);
  const having = (isMeant: (move: Move) => boolean): OpenItem[] =>
    items.filter((_, at) => isMeant(moves[at]?.move ?? "ended"));
  return {
    landed,
    ready: having((move) => move === "ready"),
    stopped: having((move) => move === "stopped"),
    waiting: having((move) => move !== "ready" && move !== "stopped").sort(
      (a, b) => Number(b.needs_person) - Number(a.needs_person),
    ),
    obstacle: obstacle?.reason,
  };
}

/** Returns a function that says, and passes to `--notify`, each need that it has not been given before. */
export function openNotifier(ledger: Ledger, options: WorkOptions): (moves: readonly BeanMove[]) => Promise<void> {
  const told = new Map<string, string>();
  const keyOf = ({ bean, move, error }: BeanMove): string =>
    [move, error?.code, lastAnswer(bean), bean.relay.state, bean.run?.stop?.asked, bean.run?.attempts.length].join();
  return async (moves) => {
    const fresh = moves.filter((each) => needsPerson(each) && told.get(each.bean.id) !== keyOf(each));
    for (const each of fresh) told.set(each.bean.id, keyOf(each));
    for (const item of await describeMoves(ledger, fresh, undefined)) {
      const step = [item.next, ...item.commands.map((command) => `\`${command}\``)].join("; ");
      options.screen.say(item.id, `needs a person: ${truncate(item.reason, 300)}`, "bad");
      options.screen.say(item.id, `next: ${step}`);
      if (options.notify) await notify(ledger.context, options.notify, item);
    }
  };
}

async function describeMoves(
  ledger: Ledger,
  moves: readonly BeanMove[],
  obstacle: WorkObstacle | undefined,
): Promise<OpenItem[]> {
  if (moves.length === 0) return [];
  const context = silent(offline(ledger.context));
  const local = { ...ledger, context, repository: { ...ledger.repository, context } };
  const { relays, runs } = await loadActivity(
    local,
    ["relays", "runs"],
    moves.map(({ bean }) => bean.id),
  );
  return moves.map((each) => {
    const { id, relay, run, hasWorktree } = each.bean;
    const stoppedRun = runs.findLast(
      (summary) => summary.bean === id && summary.state === "stopped" && !summary.claim_ended,
    );
    const { reason, step } = explain(ledger, each, {
      stoppedRun,
      status: relays.find((status) => status.id === id),
      obstacle,
    });
    const { text: next, commands } = renderStep(step);
    const places = hasWorktree && { worktree: worktreePath(ledger, id), log: logPathOf(ledger, id) };
    const { title } = relay.assignment.payload;
    return {
      id,
      title,
      state: relay.state,
      reason,
      next,
      commands,
      needs_person: needsPerson(each) || stoppedRun !== undefined || each.move === "ended",
      run: run?.id,
      ...places,
    };
  });
}
