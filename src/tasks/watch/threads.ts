// Noticing an answer that was given as a comment on a forge, which moves no ref.
import type { Ledger } from "#ledger";
import type { Relay, Replay } from "#relay/rules";
import { loadRelay, readThread, threadOf } from "#relay/store";
import { BatonError, keepOwnError } from "#system";

/** A bean that waits for an answer, with the lines that the caller has seen. */
export type WaitingRelay = Replay & { relay: Relay };

/** More threads take turns, so that the rate of requests does not grow with the number of beans. */
const THREADS_PER_LOOK = 4;

/** The function tells whether any of these beans has a line that its caller has not seen. */
export function watchThreads(given: Ledger): (waiting: readonly WaitingRelay[]) => Promise<boolean> {
  const context = { ...given.context, settings: { ...given.context.settings, polling: true } };
  const ledger = { ...given, context };
  /** The code of each thread's last failure, which is told only once. */
  const failures = new Map<string, string>();
  let next = 0;
  async function hasNews(url: string, beans: readonly WaitingRelay[]): Promise<boolean> {
    const asked: Parameters<typeof readThread>[1] = new Map();
    let isNew = false;
    for (const { relay, history } of beans) {
      await readThread(await loadRelay(ledger, relay.id), asked);
      // Another command in this clone may have read the comment first, so what `readThread` calls new is not enough.
      const seen = new Set(history.map(({ event }) => event.id));
      isNew ||= (await loadRelay(ledger, relay.id)).history.some(({ event }) => !seen.has(event.id));
    }
    failures.delete(url);
    return isNew;
  }
  return async (waiting) => {
    if (context.settings.offline) return false;
    const threads = [...Map.groupBy(waiting, ({ relay }) => threadOf(relay)?.url ?? "")].filter(([url]) => url !== "");
    const first = next < threads.length ? next : 0;
    next = first + THREADS_PER_LOOK;
    for (const [url, beans] of threads.slice(first, next)) {
      const outcome = await hasNews(url, beans).catch(keepOwnError);
      if (outcome === true) return true;
      if (!(outcome instanceof BatonError) || failures.get(url) === outcome.code) continue;
      failures.set(url, outcome.code);
      context.progress.warn(`${outcome.message}; an answer there is not seen until it can be read`);
    }
    return false;
  };
}
