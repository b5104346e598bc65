// Getting a run out of its sandbox: the events, then the branch, then the snapshots.
import { isAncestor, resolve } from "../git/objects.ts";
import { type Remote, requireNetwork, tipRef, transferTimeout } from "../git/remote.ts";
import { withRepositoryLock } from "../git/repository.ts";
import { complaint, git, tryGit } from "../git/run.ts";
import { push } from "../ledger/exchange.ts";
import { hazardsIn } from "../ledger/snapshot/screen.ts";
import { type Held, heldError, sendSnapshots } from "../ledger/snapshot/send.ts";
import { localSnapshots } from "../ledger/snapshot/snapshot.ts";
import { BatonError, isKind } from "../system/error.ts";
import type { Log } from "./log.ts";
import { unfinishedWork } from "./restore.ts";
import { boundaryOf } from "./state.ts";

export interface Delivery {
  snapshots: string[];
  held: Held[];
}

/** With `latest`, the snapshots of earlier attempts are left for a later delivery. */
export async function deliver(
  log: Log,
  { allow, latest }: { allow: readonly string[]; latest: boolean },
): Promise<Delivery> {
  const { ledger, run } = log;
  const { repository, remote } = ledger;
  if (remote === undefined) return { snapshots: [], held: [] };
  requireNetwork(repository, remote.url);
  // Each part is worth having without the others, and a host may refuse just one kind of ref.
  const refusals: BatonError[] = [];
  function unlessRefused(error: unknown): undefined {
    if (!(error instanceof BatonError) || error.code !== "PUSH_REFUSED") throw error;
    refusals.push(error);
  }
  await withRepositoryLock(repository, () => push(ledger)).catch(unlessRefused);
  const boundary = boundaryOf(run);
  const isAllowed = allow.some((prefix) => boundary.startsWith(prefix));
  const heldBranch = await pushBranch(log, remote, isAllowed).catch(unlessRefused);
  const own = new Set([
    unfinishedWork(run),
    ...(latest ? [] : run.attempts.map(({ event }) => event.payload.snapshot)),
  ]);
  const only = (await localSnapshots(ledger)).filter((commit) => own.has(commit));
  const sent = await sendSnapshots(ledger, {
    allow: allow.filter((prefix) => !boundary.startsWith(prefix)),
    only,
  }).catch(unlessRefused);
  if (refusals[0]) throw refusals[0];
  return { snapshots: sent?.snapshots ?? [], held: [heldBranch ?? [], sent?.held ?? []].flat() };
}

/** The run goes on whatever the remote does. Returns whether the remote now has all that another clone needs. */
export async function deliverIfPossible(log: Log): Promise<boolean> {
  const { ledger, run } = log;
  const { progress, settings } = ledger.context;
  if (ledger.remote === undefined || settings.offline) return false;
  try {
    const held = heldError((await deliver(log, { allow: [], latest: true })).held, {}, `baton run deliver ${run.id}`);
    if (held) progress.warn(`${held.message}; ${held.hint}`);
    return held === undefined;
  } catch (error) {
    if (!isKind(error, "unreachable")) throw error;
    progress.warn(`${error.message}; the run's record is only here until \`baton run deliver ${run.id}\``);
    return false;
  }
}

/** Only finished steps are pushed, so the remote's branch never has to go back. The user's hooks judge this push. */
async function pushBranch(
  { ledger: { repository }, run }: Log,
  remote: Remote,
  isAllowed: boolean,
): Promise<Held | undefined> {
  const commit = boundaryOf(run);
  const tracking = tipRef(remote, run.branch);
  if (!(await resolve(repository, `${commit}^{commit}`)) || (await isAncestor(repository, commit, tracking)))
    return undefined;
  const files = isAllowed ? [] : await hazardsIn(repository, commit, [`--remotes=${remote.name}`]);
  if (files.length > 0) return { snapshot: commit, files };
  const args = ["push", "--quiet", "--no-follow-tags", "--", remote.name, `${commit}:refs/heads/${run.branch}`];
  const outcome = await tryGit(repository, args, { timeout: transferTimeout(repository) });
  if (outcome.exitCode !== 0) {
    throw new BatonError("PUSH_REFUSED", `the remote did not take ${run.branch}`, {
      kind: "unreachable",
      details: complaint(outcome),
      hint: `put right what git reports, and run \`baton run deliver ${run.id}\``,
    });
  }
  await git(repository, ["update-ref", tracking, commit]);
  return undefined;
}
