// `wait` with no id: until something new needs the caller, in any workflow.
import { isWritable, readOnlyError, requireNetwork } from "#git";
import type { Ledger } from "#ledger";
import { unanswered, unansweredStop } from "#relay/rules";
import { currentActor, loadRelay } from "#relay/store";
import { BatonError, formatAge, stop } from "#system";
import type { Activity } from "../view.ts";
import { type NeedNotice, takeNewNeeds } from "./new-needs.ts";
import { POLL_INTERVAL, type PollResult, startPolling } from "./poll.ts";
import type { WaitingRelay } from "./threads.ts";

/** A bean becomes overdue with no change anywhere, so this clone is also read again at this interval. */
const CLOCK_INTERVAL = 15_000;

export async function waitForNeeds(
  ledger: Ledger,
  { timeout = Number.POSITIVE_INFINITY, notify }: { timeout: number | undefined; notify: string | undefined },
): Promise<{ needs: NeedNotice[] }> {
  const { context, remote } = ledger;
  if (remote !== undefined) requireNetwork(ledger.repository, remote.url);
  // Where nothing can be fetched, no new need would ever show.
  if (remote !== undefined && !isWritable(ledger.repository)) throw readOnlyError(ledger.repository);
  const deadline = performance.now() + timeout;
  const actor = await currentActor(ledger);
  const poller = startPolling(ledger);
  let result: PollResult = remote === undefined ? "changed" : await poller.mark();
  let [isUnanswered, readAt] = [false, Number.NEGATIVE_INFINITY];
  for (;;) {
    if (result === "no answer" && !isUnanswered) context.progress.warn("the remote does not answer; still trying");
    if (result !== "same" && result !== "changed here") isUnanswered = result === "no answer";
    if (result.startsWith("changed") || performance.now() - readAt > CLOCK_INTERVAL) {
      const { needs, activity } = await takeNewNeeds(ledger, { actor, notify, fetches: result === "changed" });
      if (needs.length > 0) return { needs };
      poller.awaitAnswers(await loadWaiting(ledger, activity));
      readAt = performance.now();
    }
    const left = deadline - performance.now();
    if (left <= 0) throw timeoutError(timeout, isUnanswered);
    await Bun.sleep(Math.min(POLL_INTERVAL, left));
    // What arose since the last connection must not be reported as nothing.
    result = remote !== undefined && left <= POLL_INTERVAL ? await poller.mark() : await poller.poll();
  }
}

/** The beans whose executor has stopped, or has asked for an exception. */
async function loadWaiting(ledger: Ledger, { relays }: Activity): Promise<WaitingRelay[]> {
  const waiting = [];
  for (const { id } of relays.filter(({ failure, exceptions }) => failure !== null || exceptions.length > 0)) {
    const { relay, history } = await loadRelay(ledger, id);
    if (relay && (unansweredStop({ relay, history }) || unanswered(relay).length > 0)) waiting.push({ relay, history });
  }
  return waiting;
}

function timeoutError(timeout: number, isUnanswered: boolean): BatonError {
  const facts = { needs: [] };
  if (isUnanswered) {
    return new BatonError("UNREACHABLE", "the remote was not reached, and nothing new in this clone needs you", {
      kind: "unreachable",
      hint: "check the network and your credentials, and wait again",
      facts,
    });
  }
  return stop("TIMEOUT", `nothing new needed you within ${formatAge(timeout)}`, {
    hint: "wait again; `baton status` also shows what an earlier wait returned",
    facts,
  });
}
