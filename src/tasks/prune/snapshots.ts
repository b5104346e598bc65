import { git, gitErrorLines, PUSH_OPTIONS, transferTimeout, tryGit } from "#git";
import {
  type Ledger,
  localSnapshots,
  prunedSnapshots,
  pushLedger,
  recordPruned,
  snapshotRef,
  withRemoteLock,
} from "#ledger";
import { BatonError, formatAge, plural } from "#system";
import { currentActor } from "../actor.ts";
import { type PruneCandidate, placesOf } from "./item.ts";
import type { Survey } from "./survey.ts";
import type { Work } from "./work.ts";

const REFS_PER_PUSH = 200;

/** The snapshots whose every use ended at least `minimumAge` milliseconds ago. One that no event names is left alone. */
export async function findSnapshots(
  { ledger, remoteRefs }: Survey,
  work: readonly Work[],
  minimumAge: number,
): Promise<PruneCandidate[]> {
  const local = new Set(await localSnapshots(ledger));
  const pruned = await prunedSnapshots(ledger);
  const now = ledger.context.now().getTime();
  const uses = work.flatMap(({ snapshots, ending, times }) => {
    const age = times.reduce((least, time) => Math.min(least, now - Date.parse(time)), Number.POSITIVE_INFINITY);
    return snapshots.map((commit) => ({ commit, ending, age }));
  });
  return [...Map.groupBy(uses, ({ commit }) => commit)].flatMap(([name, all]): PruneCandidate | [] => {
    const where = placesOf({ here: local.has(name), remote: remoteRefs?.has(snapshotRef(ledger, name)) });
    const [use] = all;
    if (!use || where.length === 0 || !all.every(({ ending, age }) => ending && age >= minimumAge)) return [];
    const item = { kind: "snapshot", name, where } as const;
    if (remoteRefs === undefined && !pruned.has(name))
      return { ...item, isKept: true, why: "only the remote can say that its work was not taken up again" };
    return { ...item, why: `${use.ending} (${formatAge(use.age)} ago)` };
  });
}

/** The record goes first, so that no clone sees a snapshot gone without seeing why. This clone's copy goes last. */
export async function removeSnapshots({ ledger, remoteRefs }: Survey, items: readonly PruneCandidate[]): Promise<void> {
  const refsAt = (place: "here" | "remote"): string[] =>
    items.flatMap(({ name, where }) => (where.includes(place) ? snapshotRef(ledger, name) : []));
  if (remoteRefs !== undefined) {
    const commits = items.map(({ name }) => name);
    await recordPruned(ledger, await currentActor(ledger), commits);
    await withRemoteLock(ledger, pushLedger);
    await deleteOnRemote(ledger, refsAt("remote"));
  }
  const deletions = refsAt("here").map((ref) => `delete ${ref}\n`);
  if (deletions.length > 0) await git(ledger.repository, ["update-ref", "--stdin"], { input: deletions.join("") });
}

async function deleteOnRemote({ repository, remote }: Ledger, refs: readonly string[]): Promise<void> {
  for (let start = 0; remote && start < refs.length; start += REFS_PER_PUSH) {
    const refspecs = refs.slice(start, start + REFS_PER_PUSH).map((ref) => `:${ref}`);
    const result = await tryGit(repository, ["push", ...PUSH_OPTIONS, "--", remote.name, ...refspecs], {
      timeout: transferTimeout(repository),
    });
    if (result.exitCode === 0) continue;
    throw new BatonError("PUSH_REFUSED", `the remote did not delete ${plural(refspecs.length, "snapshot")}`, {
      kind: "unreachable",
      details: gitErrorLines(result),
      hint: "put right what git reports, or have someone who may delete refs there run `baton prune --yes`",
    });
  }
}
