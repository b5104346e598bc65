// Changing this clone's ledger. Nothing here uses the network.

import { countWrite, git, packIfDue, withRepositoryLock, writeCommit } from "#git";
import type { StoredEvent } from "./event.ts";
import { isSameEvent } from "./event.ts";
import { filesOf } from "./layout.ts";
import { type Ledger, ledgerTip, usesBranches } from "./ledger.ts";
import { standInsAt } from "./purge/load.ts";

const HELD = Symbol("local lock");

/**
 * Proof that this process may change the ledger's ref and the files under `.git/baton`. Commands that work offline
 * need this lock, so it is never held while a remote is asked.
 */
export interface LocalLock {
  readonly [HELD]: true;
  readonly ledger: Ledger;
  /** Events to append. They go into one commit when the lock's work has succeeded. */
  readonly pending: StoredEvent[];
}

export async function withLocalLock<T>(ledger: Ledger, work: (lock: LocalLock) => T | Promise<T>): Promise<T> {
  const outcome = await withRepositoryLock(ledger.repository, "refs", async () => {
    const lock: LocalLock = { [HELD]: true, ledger, pending: [] };
    const result = await work(lock);
    if (lock.pending.length === 0) return result;
    const from = await ledgerTip(ledger);
    // A commit's trailer or a comment may still carry an event that was purged.
    const purged = await standInsAt(ledger, from, (event) => lock.pending.some((each) => isSameEvent(each, event)));
    const events = lock.pending.filter((event) => !purged.some((each) => isSameEvent(each, event)));
    if (events.length > 0) await moveLedger(lock, { from, to: await commitEvents(ledger, from, events) });
    return result;
  });
  await packIfDue(ledger.repository, ledger.ref);
  return outcome;
}

/** Adds events that were made elsewhere, such as those that a commit or a comment carried. */
export async function importEvents(ledger: Ledger, events: readonly StoredEvent[]): Promise<void> {
  if (events.length > 0) await withLocalLock(ledger, (lock) => lock.pending.push(...events));
}

/** Writes a commit that adds `events` to the ledger commit `tip`. No ref moves. */
export function commitEvents(ledger: Ledger, tip: string | undefined, events: readonly StoredEvent[]): Promise<string> {
  const message = events.map(({ type, subject }) => `${type} ${subject}`).join("\n");
  const files = events.flatMap(filesOf);
  const plan = { parents: tip ? [tip] : [], files, message, onBranch: usesBranches(ledger) };
  // Each event rewrites its subject's whole tree, and several gits then read it. In a long history it is most of the cost.
  return writeCommit(ledger.repository, { ...plan, uncompressed: ledger.abridged });
}

/** Moves the ledger's ref, provided that it is still at `from`. */
export async function moveLedger({ ledger }: LocalLock, move: { from: string | undefined; to: string }): Promise<void> {
  await git(ledger.repository, ["update-ref", ledger.ref, move.to, move.from ?? ""]);
  countWrite(ledger.repository);
}
