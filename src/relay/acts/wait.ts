import type { Ledger } from "#ledger";
import { isOpen, type RelayState } from "#relay/rules";
import { currentActor, holdsClaim, markRead, openRelay, stoppedExecutor, unread } from "#relay/store";
import { formatAge, stop } from "#system";
import { type FindFeedback, type LogLine, logLine, takeUnreadFeedback } from "./log.ts";

/** The polling interval grows, so that a quick answer is seen at once and a long wait does not load the remote. */
const PAUSE = { first: 250, longest: 15_000, growth: 1.3 };

/** Returns the lines of others that the caller has not read, as soon as there are any. */
export async function waitForLines(
  ledger: Ledger,
  input: string,
  { timeout = Number.POSITIVE_INFINITY, findFeedback }: { timeout: number | undefined; findFeedback: FindFeedback },
): Promise<{ id: string; state: RelayState; events: LogLine[] }> {
  const deadline = performance.now() + timeout;
  // The claim may end during the wait, so the actor is fixed before the first fetch.
  const usual = await currentActor(ledger);
  let wasLimited = false;
  for (let pause = PAUSE.first; ; pause = Math.min(pause * PAUSE.growth, PAUSE.longest)) {
    const synced = await openRelay(ledger, input, { allowStale: !ledger.context.settings.offline });
    const { id, relay, stale } = synced;
    const actor = stoppedExecutor(synced) ?? usual;
    const holds = holdsClaim(ledger.repository, relay);
    // Two sessions of one agent share a name, so a note under the holder's own name came from the other session.
    const news = unread(synced, actor).filter(
      ({ event, provisional }) =>
        !provisional &&
        (holds && event.actor === actor ? ["relay.note", "relay.changes"].includes(event.type) : event.actor !== actor),
    );
    markRead(synced, actor, news);
    const feedback = isOpen(relay) ? await takeUnreadFeedback(synced, actor, findFeedback) : [];
    const events = [...news.map((judged) => logLine(id, judged)), ...feedback];
    if (events.length > 0) return { id, state: relay.state, events };
    if (!isOpen(relay)) {
      throw stop("NOT_OPEN", `${id} is ${relay.state}, so there is nothing to wait for`, {
        hint: `\`baton log ${id}\` shows how it ended`,
      });
    }
    const left = deadline - performance.now();
    // Where nothing can be fetched, no answer would ever show.
    if (stale?.code === "READ_ONLY") throw stale;
    if (left <= 0) {
      if (stale !== undefined) throw stale;
      throw stop("TIMEOUT", `nobody posted to ${id} within ${formatAge(timeout)}`, {
        hint: `wait again, or see whose turn it is with \`baton status ${id}\``,
        facts: { id, state: relay.state, events: [] },
      });
    }
    // The forge gets no request until its rate limit ends, so one warning is enough. The ledger is still fetched.
    const isLimited = stale?.code === "FORGE_RATE_LIMIT";
    if (stale !== undefined && !(isLimited && wasLimited))
      ledger.context.progress.warn(`${stale.message}; ${isLimited ? "waiting until then" : "still trying"}`);
    wasLimited = isLimited;
    await Bun.sleep(Math.min(pause, left));
  }
}
