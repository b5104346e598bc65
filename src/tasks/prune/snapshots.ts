import { git, gitErrorLines } from "#git";
import {
  deleteSnapshots,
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
  const commitsAt = (place: "here" | "remote"): string[] =>
    items.flatMap(({ name, where }) => (where.includes(place) ? name : []));
  if (remoteRefs !== undefined) {
    const commits = items.map(({ name }) => name);
    await recordPruned(ledger, await currentActor(ledger), commits);
    await withRemoteLock(ledger, pushLedger);
    await deleteOnRemote(ledger, commitsAt("remote"));
  }
  const deletions = commitsAt("here").map((commit) => `delete ${snapshotRef(ledger, commit)}\n`);
  if (deletions.length > 0) await git(ledger.repository, ["update-ref", "--stdin"], { input: deletions.join("") });
}

async function deleteOnRemote(ledger: Ledger, commits: readonly string[]): Promise<void> {
  const { remote } = ledger;
  for (let start = 0; remote && start < commits.length; start += REFS_PER_PUSH) {
    const result = await deleteSnapshots(ledger, remote, commits.slice(start, start + REFS_PER_PUSH));
    if (result.exitCode === 0) continue;
    throw new BatonError("PUSH_REFUSED", `the remote did not delete ${plural(commits.length - start, "snapshot")}`, {
      kind: "unreachable",
      details: gitErrorLines(result),
      hint: "put right what git reports, or have someone who may delete refs there run `baton prune --yes`",
    });
  }
}
