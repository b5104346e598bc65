// An older Baton reads no inbox, so the writer of an event that somebody has to act on follows it until it is in the
// ledger itself. This is how many such writers get there with one push between them.

import { gitList, LOG } from "#git";
import { describeFile, subjectOf } from "../layout.ts";
import { type Ledger, remoteLedgerTip, usesBranches } from "../ledger.ts";
import { fetchLedger, type RemoteLock } from "./exchange.ts";
import { followedInboxes, type Inbox, pathsInInboxes, pathsLacking } from "./inbox.ts";

/** The ledger counts as busy if its latest commits and its inboxes are about this many subjects. */
const BUSY = { subjects: 4, seconds: 600, commits: 16 };
/** With this many inboxes to take along, a fetch and a push are given twice as long. */
const CROWD = 40;
const MAX_WAIT = 15_000;

/**
 * Whether a push is likely to lose a race, so that it pays to send an inbox with it. One that turns out not to be needed
 * stays until the next push. That is why a ledger that is a branch never counts as busy: its inboxes are branches too.
 */
export async function isBusy(ledger: Ledger): Promise<boolean> {
  const tip = usesBranches(ledger) ? undefined : await remoteLedgerTip(ledger);
  if (tip === undefined) return false;
  const since = Math.floor(ledger.context.now().getTime() / 1000) - BUSY.seconds;
  const latest = [`--max-age=${since}`, `--max-count=${BUSY.commits}`, "--format=%B", tip, "--"];
  const committed = (await gitList(ledger.repository, [...LOG, ...latest])).map(
    (line) => /^\S+ (\S+:.+)/.exec(line)?.[1],
  );
  const waiting = [...pathsInInboxes(ledger)].map((path) => subjectOf(describeFile(path)?.folder ?? ""));
  return new Set([...committed, ...waiting].filter(Boolean)).size >= BUSY.subjects;
}

/**
 * Fetches, and returns whether the remote's ledger has the inbox's events. While it has not, and a later writer follows
 * an inbox too, this waits for that writer's push, which takes every earlier inbox along.
 *
 * `tryBegan` is when the rejected push began. The other writer's fetch and push should take as long as these did.
 */
export async function awaitLaterWriter(lock: RemoteLock, inbox: Inbox, tryBegan: number): Promise<boolean> {
  const { ledger } = lock;
  let awaited = inbox.ref;
  let wait: number | undefined;
  for (;;) {
    await fetchLedger(lock);
    if ((await pathsLacking(ledger, await remoteLedgerTip(ledger), inbox.paths)).size === 0) return true;
    const followed = await followedInboxes(ledger);
    const latest = followed.at(-1);
    // Each writer is waited for once, since it may have been stopped.
    if (latest === undefined || latest <= awaited) return false;
    awaited = latest;
    wait ??= Math.min((performance.now() - tryBegan) * (1 + followed.length / CROWD), MAX_WAIT);
    await Bun.sleep(wait);
  }
}
