import { BatonError, type Context, type ProgramResult } from "#system";
import { gitErrorLines } from "../run.ts";

/** Back-off for a push that may lose a race against other clones. */
export interface PushRetry {
  /** Waits a random while after a rejected push. */
  pause(): Promise<void>;
  /** Compares the remote's tips before and after a rejected push, and throws if trying again is pointless. */
  recordRejection(rejection: ProgramResult, tips: { before: readonly unknown[]; after: readonly unknown[] }): void;
}

const DEADLINE = 180_000;
const MAX_WAIT = 10_000;
const MAX_TRIES_WAITED = 6;
/** Another push locks a ref just before moving it, so a refusal needs the tips to stay put for several tries. */
const REFUSED_AFTER = { tries: 3, milliseconds: 1500 };
/** What git and the forges say when a hook or a rule turns a push down. That happens before any ref is locked. */
const DECLINED = /^ ! .*\[remote rejected\].*\(.*declined.*\)$/m;
/** A hook may also fail once because its server is busy. */
const DECLINED_TRIES = 2;

/**
 * Git's message cannot always tell a lost race from a refusal, and many clones pushing at once can exceed any fixed
 * number of tries. So a push is tried again for as long as the remote's tips keep moving.
 */
export function startPushRetry(context: Context, what: string): PushRetry {
  const started = performance.now();
  let lastMove = started;
  let rounds = 0;
  let lostRaces = 0;
  /** How many pushes in a row were rejected while the remote stood still. */
  let stalls = 0;
  let declines = 0;
  let resumed = started;

  return {
    async pause() {
      // In a crowd, tries overlap unless the waits are longer than a try takes, so they grow with that.
      const crowded = (performance.now() - resumed) * Math.min(lostRaces, MAX_TRIES_WAITED);
      await Bun.sleep(context.random() * Math.min(Math.max(Math.min(40 * 2 ** ++rounds, 1000), crowded), MAX_WAIT));
      resumed = performance.now();
    },
    recordRejection(rejection, { before, after }) {
      const now = performance.now();
      const moved = before.some((tip, index) => tip !== after[index]);
      stalls = moved ? 0 : stalls + 1;
      declines = !moved && DECLINED.test(rejection.stderr) ? declines + 1 : 0;
      lostRaces = moved ? lostRaces + 1 : 0;
      if (moved) lastMove = now;
      if (now - started > DEADLINE || (rejection.timedOut && !moved)) {
        throw new BatonError("UNREACHABLE", `the remote did not take ${what} in time`, {
          kind: "unreachable",
          details: gitErrorLines(rejection),
          hint: "run the command again",
        });
      }
      const isStuck = stalls >= REFUSED_AFTER.tries && now - lastMove > REFUSED_AFTER.milliseconds;
      if (isStuck || declines >= DECLINED_TRIES) {
        throw new BatonError("PUSH_REFUSED", `the remote refused ${what}`, {
          kind: "unreachable",
          details: gitErrorLines(rejection),
          hint: "put right what the remote reports, by asking for push access or by signing with commit.gpgsign, and run the command again; `baton doctor` shows which pushes it accepts",
        });
      }
    },
  };
}

/** Whether git held the push back because the remote's branch has commits that the pushed one lacks. */
export function wasBehind({ stderr }: ProgramResult, branch: string): boolean {
  return ["fetch first", "non-fast-forward"].some((reason) => stderr.includes(` -> ${branch} (${reason})`));
}
