// Finding a relay by its bean's id, and bringing this clone up to date with it.

import { isAncestor } from "../../git/objects.ts";
import { listRemote } from "../../git/remote/remote.ts";
import { deepenUntil } from "../../git/remote/shallow.ts";
import { withRepositoryLock } from "../../git/repository.ts";
import { currentBranch } from "../../git/worktree/status.ts";
import { append, type Ledger, worksOffline } from "../../ledger/ledger.ts";
import { mergePulledLedger } from "../../ledger/sync/exchange.ts";
import { knownDefaultBranch } from "../../ledger/trust-branch.ts";
import { BatonError, stop } from "../../system/error.ts";
import { shellWord } from "../../system/text.ts";
import type { Relay } from "../rules/state.ts";
import { settleOutbox } from "./after-publish.ts";
import { createFetcher, type Fetcher } from "./fetcher.ts";
import { isProvisional, withWaiting } from "./journal.ts";
import { branchesOf, findCarried, findRecorded, idOf, type LocalRelay, loadRelay, tipOf } from "./load.ts";
import { readThread } from "./thread/read.ts";

/** A relay that exists, and the branch that now holds its bean. */
export interface OpenRelay extends LocalRelay {
  relay: Relay;
  /** The handed branch, or where that is gone, the one that stands in for it. */
  branch: string;
  /** Undefined if no branch does. */
  tip: string | undefined;
  /** Why the remote was not read, if it was not. */
  stale: BatonError | undefined;
}

export interface OpenRelayOptions {
  /** Without this, an unreachable remote is an error. */
  allowStale?: boolean;
  /** For `sync`, which is about to deliver what waits here, and wants the relay without it. */
  delivering?: boolean;
  /** A branch to fetch in the same exchange as the ledger, because it is likely to be the handed one. */
  likely?: string | undefined;
  /** `--branch`: the one to use if the handed branch is gone. */
  branch?: string | undefined;
}

export function openRelay(ledger: Ledger, input: string, options: OpenRelayOptions = {}): Promise<OpenRelay> {
  return withRepositoryLock(ledger.repository, async () => {
    const contact = createFetcher(ledger, { allowStale: options.allowStale ?? false });
    const { repository, remote } = ledger;
    const found = await findView(contact, input, options);
    const { branch, tip, ...placed } = await findBranch(contact, found, options);
    const { id } = found;
    let { view } = placed;
    if (remote && tip && contact.stale === undefined) {
      // Pins, audits and carried events all look back as far as the base.
      const { base } = relayIn(view).assignment.payload;
      await deepenUntil(repository, { remote, branch }, () => isAncestor(repository, base, tip));
    }
    await append(ledger, view.unrecorded);
    if (contact.stale === undefined) await settleOutbox(view);
    if (await contact.ask(() => readThread(view))) view = await loadRelay(ledger, id, [branch]);
    const expected = options.delivering ? view : withWaiting(view);
    if (options.allowStale) view = expected;
    else if (isProvisional(expected)) throw undelivered(id);
    return { ...view, relay: relayIn(view), branch, tip, stale: contact.stale };
  });
}

/** The relay that `input` means, from the ledger or else from commits, with the branches that it names fetched. */
async function findView(contact: Fetcher, input: string, { likely, branch }: OpenRelayOptions): Promise<LocalRelay> {
  const { ledger } = contact;
  if (worksOffline(ledger)) await mergePulledLedger(ledger);
  let known = await findRecorded(ledger, input);
  // The trust branch is usually the default one, and guessing so saves a relay that is new here a second exchange.
  const usual = known.length === 0 && ledger.remote ? await knownDefaultBranch(ledger) : undefined;
  await contact.fetch([likely, usual, ...branchesOf(known)]);
  if (known.length === 0) known = await findRecorded(ledger, input);
  if (known.length === 0) {
    await contact.fetch([branch ?? likely ?? (await currentBranch(ledger.repository))]);
    known = await findCarried(ledger, input);
  }
  const id = idOf(known);
  if (id === undefined) throw worksOffline(ledger) ? notHere(input) : (contact.stale ?? notAssigned(input));
  await contact.fetch(branchesOf(known));
  const searched = [...branchesOf(known).slice(0, 1), ...(likely ? [likely] : [])];
  const view = await loadRelay(ledger, id, searched);
  return (await contact.fetch(branchesOf(view.entries))) ? loadRelay(ledger, id, searched) : view;
}

/** The handed branch, or where that is gone, the one that stands in for it and the view from there. */
async function findBranch(
  contact: Fetcher,
  view: LocalRelay,
  options: OpenRelayOptions,
): Promise<Pick<OpenRelay, "branch" | "tip"> & { view: LocalRelay }> {
  const { ledger, id } = view;
  const handed = relayIn(view).assignment.payload.branch;
  await contact.fetch([handed]);
  const tip = await tipOf(ledger, handed);
  if (tip === undefined) {
    const branch = options.branch ?? (await defaultBranch(ledger, relayIn(view), contact.stale)) ?? handed;
    await contact.fetch([branch]);
    return { branch, view: await loadRelay(ledger, id, [branch]), tip: await tipOf(ledger, branch) };
  }
  if (options.branch === undefined || options.branch === handed) return { branch: handed, view, tip };
  throw new BatonError("WRONG_BRANCH", `${id} was handed on ${handed}, which still exists`, {
    hint: "leave out --branch",
  });
}

/** For the executor's steps that can be taken offline, but only where that was asked for. */
export function openToWork(ledger: Ledger, input: string, options: OpenRelayOptions): Promise<OpenRelay> {
  return openRelay(ledger, input, { ...options, allowStale: worksOffline(ledger) });
}

export function undelivered(id: string): BatonError {
  return stop("PROVISIONAL", `what was done for ${id} offline has not been delivered`, {
    hint: "`baton sync` delivers it, or says why it cannot; then run this again if it is still needed",
    facts: { id },
  });
}

/** The same relay as this clone knows it now. Call it under the repository's lock. */
export async function reopen(opened: OpenRelay, view: LocalRelay): Promise<OpenRelay> {
  return { ...opened, ...view, relay: relayIn(view), tip: await tipOf(view.ledger, opened.branch) };
}

function notAssigned(input: string): BatonError {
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

function relayIn({ id, relay, history }: LocalRelay): Relay {
  if (relay !== undefined) return relay;
  throw new BatonError("NOT_ASSIGNED", `the assignment of ${id} does not count: ${history[0]?.objection?.message}`, {
    hint: "ask its coordinator to hand it over again",
  });
}

async function defaultBranch(
  { repository, remote }: Ledger,
  relay: Relay,
  stale: BatonError | undefined,
): Promise<string | undefined> {
  const advertised = remote && !stale ? (await listRemote(repository, remote, ["HEAD"])).defaultBranch : undefined;
  return advertised ?? relay.contract.trust_branch;
}
