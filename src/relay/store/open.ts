// How a command gets its relay: refreshed where the remote answers, and otherwise as this clone knows it.

import { isWritable } from "#git";
import { type Ledger, lastFetched, mergePulledLedger, tryRefresh, withRemoteLock, worksOffline } from "#ledger";
import type { Relay } from "#relay/rules";
import { BatonError, formatAge, formatTime, shellWord, stop } from "#system";
import { deliveryPath } from "./delivery/file.ts";
import { hasLostClaimHere, LOST_CLAIM_HINT, withoutPublishing, worksHere } from "./delivery/here.ts";
import { mayWorkHere } from "./holding.ts";
import { isProvisional, migrateJournals, withJournal } from "./journal.ts";
import { findRelay, type LocalRelay, loadRelay, tipOf } from "./load.ts";
import { type RefreshOptions, refreshRelay } from "./refresh.ts";
import { noticeLanding } from "./target/notice.ts";
import { readThread } from "./thread/read.ts";
import { threadOf } from "./thread/remarks.ts";

/** A relay that exists, and the branch that now holds its bean. */
export interface SyncedRelay extends LocalRelay {
  relay: Relay;
  /** The handed branch, or where that is gone, the one that replaces it. */
  branch: string;
  /** Undefined if that branch does not exist either. */
  tip: string | undefined;
  /** Why the remote was not read, if it was not. */
  stale: BatonError | undefined;
}

export interface OpenOptions extends RefreshOptions {
  /** Without this, an unreachable remote is an error. */
  allowStale?: boolean;
  /** For `sync`, which is about to deliver the offline work, and wants the relay without it. */
  delivering?: boolean;
  /** For a reader with no more than git's read access: no landing is recorded, and the forge is not asked. */
  readOnly?: boolean;
}

export async function openRelay(ledger: Ledger, input: string, options: OpenOptions = {}): Promise<SyncedRelay> {
  let stale: BatonError | undefined;
  async function unlessStale<T>(refresh: () => Promise<T>): Promise<T | undefined> {
    const result = stale ? { stale } : await tryRefresh(ledger, refresh);
    stale = result.stale;
    if (stale && !options.allowStale) throw stale;
    return result.value;
  }
  await migrateJournals(ledger);
  if (worksOffline(ledger)) await mergePulledLedger(ledger);
  const refreshed =
    ledger.remote && (await unlessStale(() => withRemoteLock(ledger, (lock) => refreshRelay(lock, input, options))));
  const initial = refreshed?.local ?? (await findRelay(ledger, input, options.likely));
  if (initial === undefined) throw worksOffline(ledger) ? notCollected(input) : (stale ?? notAssigned(input));
  const { id, assignment, contract } = requireAssigned(initial);
  const handed = assignment.payload.branch;
  const isGone = (await tipOf(ledger, handed)) === undefined;
  if (!isGone && (options.branch ?? handed) !== handed) {
    throw new BatonError("WRONG_BRANCH", `${id} was handed on ${handed}, which still exists`, {
      hint: "leave out --branch",
    });
  }
  const branch =
    (isGone && (refreshed?.fallback ?? contract.into ?? options.branch ?? contract.trust_branch)) || handed;
  let local = isGone && !refreshed ? await loadRelay(ledger, id, [branch]) : initial;
  if (!options.readOnly && threadOf({ contract }) && (await unlessStale(() => readThread(local))))
    local = await loadRelay(ledger, id, [branch]);
  if (!options.readOnly && stale === undefined && isWritable(ledger.repository)) local = await noticeLanding(local);
  const expected = options.delivering ? local : withJournal(local);
  if (!options.allowStale && hasLostClaimHere(expected))
    throw stop("NOT_HOLDER", `the claim on ${id} that was made --here has lost`, {
      hint: LOST_CLAIM_HINT,
      facts: { id },
    });
  if (!options.allowStale && isProvisional(expected))
    throw expected.relay && worksHere({ ledger, relay: expected.relay }) ? notArrivedError(id) : undeliveredError(id);
  return withBranch(options.allowStale ? expected : local, { branch, stale });
}

/** For the executor's steps that can be taken offline, but only where that was asked for. */
export async function openToWork(ledger: Ledger, input: string, options: OpenOptions): Promise<SyncedRelay> {
  const allowStale = worksOffline(ledger) || mayWorkHere(ledger.repository, input);
  return withoutPublishing(await openRelay(ledger, input, { ...options, allowStale }));
}

/** Puts a relay that was loaded again on the branch where it was synced. */
export async function withBranch(
  local: LocalRelay,
  { branch, stale }: Pick<SyncedRelay, "branch" | "stale">,
): Promise<SyncedRelay> {
  return { ...local, relay: requireAssigned(local), branch, stale, tip: await tipOf(local.ledger, branch) };
}

/** Loads the relay again, without the network. */
export async function reloadRelay(synced: SyncedRelay): Promise<SyncedRelay> {
  return withBranch(await loadRelay(synced.ledger, synced.id, [synced.branch]), synced);
}

export function warnIfStale({ ledger, stale }: Pick<SyncedRelay, "ledger" | "stale">): void {
  if (stale === undefined) return;
  const fetched = lastFetched(ledger);
  const age = fetched
    ? `${formatAge(ledger.context.now().getTime() - fetched.getTime())} ago, at ${formatTime(fetched)}`
    : "at its last `git pull`";
  ledger.context.progress.warn(
    `${stale.code === "OFFLINE" ? "offline" : stale.message}; this is what this clone knew ${age}`,
  );
}

export function undeliveredError(id: string): BatonError {
  return stop("PROVISIONAL", `what was done for ${id} offline has not been delivered`, {
    hint: "`baton sync` delivers it, or says why it cannot; then run this again if it is still needed",
    facts: { id },
  });
}

function notArrivedError(id: string): BatonError {
  return stop(
    "PROVISIONAL",
    `${id} was claimed with --here, and the coordinator has not taken ${deliveryPath(id)} yet`,
    {
      hint: `take no step that cannot be undone. Commit your work, and finish with \`baton ready ${id}\`, which needs no push`,
      facts: { id },
    },
  );
}

function notAssigned(input: string): BatonError {
  return new BatonError("NOT_ASSIGNED", `no bean "${input}" has been assigned in this repository`, {
    hint: "check the id and the repository against the sentence; do not create the bean",
  });
}

function notCollected(input: string): BatonError {
  return new BatonError("OFFLINE", `this clone has no assignment of "${input}", and Baton was told to stay offline`, {
    kind: "unreachable",
    hint: `\`baton fetch ${shellWord(input)}\` collects it while the remote answers, and \`baton bundle apply FILE\` from a bundle`,
  });
}

function requireAssigned({ id, relay, history }: LocalRelay): Relay {
  if (relay !== undefined) return relay;
  throw new BatonError("NOT_ASSIGNED", `the assignment of ${id} does not count: ${history[0]?.objection?.message}`, {
    hint: "ask its coordinator to hand it over again",
  });
}
