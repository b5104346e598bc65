// Changing this clone's ledger. Nothing here uses the network.
import { git, withRepositoryLock, writeCommit } from "#git";
import type { StoredEvent } from "./event.ts";
import { filesOf } from "./layout.ts";
import { type Ledger, ledgerTip } from "./ledger.ts";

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

export function withLocalLock<T>(ledger: Ledger, work: (lock: LocalLock) => T | Promise<T>): Promise<T> {
  return withRepositoryLock(ledger.repository, "refs", async () => {
    const lock: LocalLock = { [HELD]: true, ledger, pending: [] };
    const result = await work(lock);
    if (lock.pending.length > 0) {
      const from = await ledgerTip(ledger);
      await moveLedger(lock, { from, to: await commitEvents(ledger, from, lock.pending) });
    }
    return result;
  });
}

/** Adds events that were made elsewhere, such as those that a commit or a comment carried. */
export async function importEvents(ledger: Ledger, events: readonly StoredEvent[]): Promise<void> {
  if (events.length > 0) await withLocalLock(ledger, (lock) => lock.pending.push(...events));
}

/** Writes a commit that adds `events` to the ledger commit `tip`. No ref moves. */
export function commitEvents(ledger: Ledger, tip: string | undefined, events: readonly StoredEvent[]): Promise<string> {
  const message = events.map(({ type, subject }) => `${type} ${subject}`).join("\n");
  return writeCommit(ledger.repository, { parents: tip ? [tip] : [], files: events.flatMap(filesOf), message });
}

/** Moves the ledger's ref, provided that it is still at `from`. */
export async function moveLedger({ ledger }: LocalLock, move: { from: string | undefined; to: string }): Promise<void> {
  await git(ledger.repository, ["update-ref", ledger.ref, move.to, move.from ?? ""]);
}
