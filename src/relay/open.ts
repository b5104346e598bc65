// Finding a relay by its bean's id, and bringing this clone up to date with it.

import { isAncestor } from "../git/objects.ts";
import { listRemote } from "../git/remote.ts";
import { withRepositoryLock } from "../git/repository.ts";
import { deepenUntil } from "../git/shallow.ts";
import { currentBranch } from "../git/worktree.ts";
import { pull, takePulledLedger } from "../ledger/exchange.ts";
import { append, type Ledger, worksOffline } from "../ledger/ledger.ts";
import { knownDefaultBranch } from "../ledger/trust-branch.ts";
import { BatonError, isKind, stop } from "../system/error.ts";
import { shellWord } from "../system/text.ts";
import { isProvisional, withWaiting } from "./offline/journal.ts";
import { settleOutbox } from "./settle.ts";
import type { Relay } from "./state.ts";
import { readThread } from "./thread/read.ts";
import { branchesOf, findCarried, findRecorded, idOf, loadView, tipOf, type View } from "./view.ts";

/** A relay that exists, and the branch that now holds its bean. */
export interface Opened extends View {
  relay: Relay;
  /** The handed branch, or where that is gone, the one that stands in for it. */
  branch: string;
  /** Undefined if no branch does. */
  tip: string | undefined;
  /** Why the remote was not read, if it was not. */
  stale: BatonError | undefined;
}

export interface OpenOptions {
  /** Without this, an unreachable remote is an error. */
  allowStale?: boolean;
  /** For `sync`, which is about to deliver what waits here, and wants the relay without it. */
  delivering?: boolean;
  /** A branch to fetch in the same exchange as the ledger, because it is likely to be the handed one. */
  likely?: string | undefined;
  /** `--branch`: the one to use if the handed branch is gone. */
  branch?: string | undefined;
}

export function openRelay(ledger: Ledger, input: string, options: OpenOptions = {}): Promise<Opened> {
  return withRepositoryLock(ledger.repository, async () => {
    const fetched = new Set<string>();
    let stale: BatonError | undefined;
    let contacted = false;
    async function fetch(branches: readonly (string | undefined)[]): Promise<boolean> {
      const wanted = branches.filter((branch) => branch !== undefined).filter((branch) => !fetched.has(branch));
      if (stale !== undefined || (contacted && wanted.length === 0)) return false;
      try {
        await pull(ledger, wanted);
      } catch (error) {
        if (!options.allowStale || !isKind(error, "unreachable")) throw error;
        stale = error;
      }
      contacted = true;
      for (const branch of wanted) fetched.add(branch);
      return stale === undefined;
    }

    if (worksOffline(ledger)) await takePulledLedger(ledger);
    let known = await findRecorded(ledger, input);
    // The trust branch is usually the default one, and guessing so saves a relay that is new here a second exchange.
    const usual = known.length === 0 && ledger.remote ? await knownDefaultBranch(ledger) : undefined;
    await fetch([options.likely, usual, ...branchesOf(known)]);
    if (known.length === 0) known = await findRecorded(ledger, input);
    if (known.length === 0) {
      await fetch([options.branch ?? options.likely ?? (await currentBranch(ledger.repository))]);
      known = await findCarried(ledger, input);
    }
    const id = idOf(known);
    if (id === undefined) throw worksOffline(ledger) ? notHere(input) : (stale ?? notAssigned(input));
    await fetch(branchesOf(known));
    const searched = [...branchesOf(known).slice(0, 1), ...(options.likely ? [options.likely] : [])];
    let view = await loadView(ledger, id, searched);
    if (await fetch(branchesOf(view.entries))) view = await loadView(ledger, id, searched);
    let branch = relayIn(view).assignment.payload.branch;
    await fetch([branch]);
    let tip = await tipOf(ledger, branch);
    if (tip === undefined) {
      branch = options.branch ?? (await defaultBranch(ledger, relayIn(view), stale)) ?? branch;
      await fetch([branch]);
      [view, tip] = [await loadView(ledger, id, [branch]), await tipOf(ledger, branch)];
    } else if (options.branch !== undefined && options.branch !== branch) {
      throw new BatonError("WRONG_BRANCH", `${id} was handed on ${branch}, which still exists`, {
        hint: "leave out --branch",
      });
    }
    const { repository, remote } = ledger;
    if (remote && tip && stale === undefined) {
      // Pins, audits and carried events all look back as far as the base.
      const base = relayIn(view).assignment.payload.base;
      const end = tip;
      await deepenUntil(repository, { remote, branch }, () => isAncestor(repository, base, end));
    }
    await append(ledger, view.unrecorded);
    if (stale === undefined) await settleOutbox(view);
    try {
      if (stale === undefined && (await readThread(view))) view = await loadView(ledger, id, [branch]);
    } catch (error) {
      if (!options.allowStale || !isKind(error, "unreachable")) throw error;
      stale = error;
    }
    const expected = options.delivering ? view : withWaiting(view);
    if (options.allowStale) view = expected;
    else if (isProvisional(expected)) throw undelivered(id);
    return { ...view, relay: relayIn(view), branch, tip, stale };
  });
}

/** For the executor's steps that can be taken offline, but only where that was asked for. */
export function openToWork(ledger: Ledger, input: string, options: OpenOptions): Promise<Opened> {
  return openRelay(ledger, input, { ...options, allowStale: worksOffline(ledger) });
}

export function undelivered(id: string): BatonError {
  return stop("PROVISIONAL", `what was done for ${id} offline has not been delivered`, {
    hint: "`baton sync` delivers it, or says why it cannot; then run this again if it is still needed",
    facts: { id },
  });
}

/** The same relay as this clone knows it now. Call it under the repository's lock. */
export async function reopen(opened: Opened, view: View): Promise<Opened> {
  return { ...opened, ...view, relay: relayIn(view), tip: await tipOf(view.ledger, opened.branch) };
}

export function notAssigned(input: string): BatonError {
  return new BatonError("NOT_ASSIGNED", `no bean "${input}" has been assigned in this repository`, {
    hint: "check the id and the repository against the sentence; do not create the bean",
  });
}

function notHere(input: string): BatonError {
  return new BatonError("OFFLINE", `this clone has no assignment of "${input}", and Baton was told to stay offline`, {
    kind: "unreachable",
    hint: `\`baton fetch ${shellWord(input)}\` collects it while the remote answers, and \`baton bundle apply FILE\` from a bundle`,
  });
}

function relayIn({ id, relay, history }: View): Relay {
  if (relay !== undefined) return relay;
  throw new BatonError("NOT_ASSIGNED", `the assignment of ${id} does not count: ${history[0]?.objection?.message}`, {
    hint: "ask its coordinator to hand it over again",
  });
}

async function defaultBranch(
  { repository, remote }: Ledger,
  relay: Relay,
  stale: unknown,
): Promise<string | undefined> {
  const advertised = remote && !stale ? (await listRemote(repository, remote, ["HEAD"])).defaultBranch : undefined;
  return advertised ?? relay.contract.trust_branch;
}
