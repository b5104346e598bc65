// Noticing that something may have changed, with as few connections as that can take.
import { git, listRemote } from "#git";
import { type Ledger, ledgerTip } from "#ledger";
import { ignoreUnreachable } from "#system";
import { type WaitingRelay, watchThreads } from "./threads.ts";

/** The pause between two connections doubles, so that a quick answer is seen soon, and a night costs under 4 a minute. */
const PAUSE = { first: 2000, longest: 16_000 };
/** How often to call `poll`, in milliseconds. Most calls look only at this clone. */
export const POLL_INTERVAL = 500;

/** `same` is what a look at this clone alone finds. After `changed here` there is nothing to fetch. */
export type PollResult = "changed" | "changed here" | "same" | "same there" | "no answer";

export interface Poller {
  poll(): Promise<PollResult>;
  /** Makes the next connections come soon, after something that others may answer. */
  hurry(): void;
  /** Names the beans that wait for an answer. Those whose channel is on a forge are read whenever the remote is asked. */
  awaitAnswers(beans: readonly WaitingRelay[]): void;
  /** Records how the remote stands. Call it before fetching, so that no change falls between the two. */
  mark(): Promise<PollResult>;
}

export function startPolling(ledger: Ledger): Poller {
  const { repository, remote } = ledger;
  let pause = PAUSE.longest;
  let due = performance.now() + pause;
  let [lastRefs, lastLocal]: (string | undefined)[] = [];
  const readLocal = async (): Promise<string | undefined> =>
    remote ? ledgerTip(ledger) : git(repository, ["for-each-ref", "refs/heads/", ledger.ref]);
  let waiting: readonly WaitingRelay[] = [];
  const hasComments = watchThreads(ledger);
  async function mark(): Promise<PollResult> {
    const refs = await markRefs();
    const result = refs.startsWith("same") && (await hasComments(waiting)) ? "changed" : refs;
    due = performance.now() + pause;
    return result;
  }
  async function markRefs(): Promise<PollResult> {
    if (remote === undefined) return "same";
    const listing = await listRemote(repository, remote, ["refs/heads/*", `${ledger.ref}*`]).catch(ignoreUnreachable);
    const before = lastRefs;
    lastRefs = listing && String(Bun.hash([...listing.refs].join()));
    if (listing === undefined) return "no answer";
    return lastRefs === before ? "same there" : "changed";
  }
  return {
    mark,
    awaitAnswers(beans) {
      waiting = beans;
    },
    hurry() {
      pause = PAUSE.first;
      due = performance.now() + pause;
    },
    async poll() {
      const before = lastLocal;
      lastLocal = await readLocal();
      if (lastLocal !== before) return remote ? "changed here" : "changed";
      if (performance.now() < due) return "same";
      pause = Math.min(pause * 2, PAUSE.longest);
      return mark();
    },
  };
}
