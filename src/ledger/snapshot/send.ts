import {
  droppedFromRemote,
  git,
  gitErrorLines,
  listRemote,
  PUSH_OPTIONS,
  pushLfsObjects,
  type Remote,
  type Repository,
  shortId,
  transferTimeout,
  tryPush,
  usesLfs,
} from "#git";
import { BatonError, findByPrefix, keepOwnError, oneLine, plural, stop } from "#system";
import type { Ledger } from "../ledger.ts";
import { purgedSnapshots } from "../purge/load.ts";
import { withoutPruned } from "./pruned.ts";
import { DROPPED, findHazards, type Hazard, type Receiver } from "./screen.ts";
import { addLocalOnlyRef, localSnapshots, snapshotRef } from "./snapshot.ts";

export interface HeldSnapshot {
  snapshot: string;
  files: Hazard[];
  /** Set if it is the tip of a run's branch, which has no snapshot ref. */
  is_branch?: true;
}

export interface SendOptions {
  /** Ids, or their prefixes, of snapshots to push even if they seem to hold a secret. */
  allow: readonly string[];
  /** By default, every snapshot in this clone. */
  only?: readonly string[];
}

/** Splits `commits` into those that may be sent and those that are held back. One that was purged is neither. */
export async function screenSnapshots(
  ledger: Ledger,
  given: readonly string[],
  { allow, ...receiver }: { allow: readonly string[] } & Receiver,
): Promise<{ free: string[]; held: HeldSnapshot[] }> {
  const purged = await purgedSnapshots(ledger);
  const commits = given.filter((commit) => !purged.has(commit));
  const all = allow.length > 0 ? [...(await localSnapshots(ledger)), ...commits] : [];
  const allowed = allow.map((prefix) => findSnapshot(all, prefix));
  const held = [];
  // A pruned snapshot is sent again only if it is allowed by name.
  const current = new Set(await withoutPruned(ledger, commits));
  for (const snapshot of [...current].filter((commit) => !allowed.includes(commit))) {
    const files = await findHazards(ledger.repository, snapshot, receiver);
    if (files.length > 0) held.push({ snapshot, files });
  }
  const heldBack = new Set(held.map(({ snapshot }) => snapshot));
  const isFree = (commit: string): boolean =>
    allowed.includes(commit) || (current.has(commit) && !heldBack.has(commit));
  return { free: commits.filter(isFree), held };
}

/** Pushes the snapshots that the remote lacks, each after its LFS content, except those that are held back. */
export async function sendSnapshots(
  ledger: Ledger,
  { allow, only }: SendOptions,
): Promise<{ snapshots: string[]; held: HeldSnapshot[] }> {
  const { repository, remote } = ledger;
  const local = only ?? (await localSnapshots(ledger));
  if (remote === undefined || local.length + allow.length === 0) return { snapshots: [], held: [] };
  const { refs } = await listRemote(repository, remote, [snapshotRef(ledger, "*"), "refs/heads/*"]);
  const lacking = local.filter((commit) => !refs.has(snapshotRef(ledger, commit)));
  const known = [`--remotes=${remote.name}`, ...local.filter((commit) => !lacking.includes(commit)).slice(-200)];
  const findDropped = lacking.length > 0 ? await droppedFromRemote(repository, remote, refs) : undefined;
  const screened = await screenSnapshots(ledger, lacking, { allow, known, findDropped });
  const { complete: free, failure } = await uploadLfsContent(repository, remote, { snapshots: screened.free, known });
  for (let start = 0; start < free.length; start += 200) {
    const refspecs = free.slice(start, start + 200).map((commit) => `${commit}:${snapshotRef(ledger, commit)}`);
    const outcome = await tryPush(repository, remote, {
      flags: PUSH_OPTIONS,
      refspecs,
      timeout: transferTimeout(repository),
    });
    if (outcome.exitCode === 0) continue;
    throw new BatonError("PUSH_REFUSED", `the remote did not take ${plural(refspecs.length, "snapshot")}`, {
      kind: "unreachable",
      details: gitErrorLines(outcome),
      hint: "they stay here, and `baton sync` tries again",
    });
  }
  if (failure) throw failure;
  return { snapshots: free, held: screened.held };
}

/** Returns the snapshots whose LFS content the server now has. One that lacks an object does not hold up the rest. */
async function uploadLfsContent(
  repository: Repository,
  remote: Remote,
  { snapshots, known }: { snapshots: string[]; known: readonly string[] },
): Promise<{ complete: string[]; failure?: BatonError | undefined }> {
  if (!(await usesLfs(repository, snapshots))) return { complete: snapshots };
  const complete = [];
  let failure: BatonError | undefined;
  for (const commit of snapshots) {
    const error = await pushLfsObjects(repository, remote, { commit, known }).catch(keepOwnError);
    if (!error) {
      complete.push(commit);
      continue;
    }
    const message = `the snapshot ${shortId(commit)} stayed here: ${error.message}`;
    const withhold = `if it is lost, \`baton sync --withhold-snapshot ${commit.slice(0, 12)}\` gives the snapshot up`;
    if (error.code !== "LFS_MISSING") return { complete, failure: error.with({ message }) };
    failure ??= error.with({ message, hint: `${error.hint}, for \`baton sync\` to send; ${withhold}` });
  }
  return { complete, failure };
}

/** `again` is the command to which `--allow-snapshot` can be added. */
export function heldSnapshotsError(
  held: readonly HeldSnapshot[],
  facts: object,
  again = "baton sync",
): BatonError | undefined {
  if (held.length === 0) return undefined;
  const flags = held.map(({ snapshot }) => `--allow-snapshot ${snapshot.slice(0, 12)}`).join(" ");
  const names = [...new Set(held.flatMap(({ files }) => files.map(({ path }) => oneLine(path))))];
  const remedy = held.some(({ files }) => files.some(({ reason }) => reason === DROPPED))
    ? "move your work off that commit as `baton doctor` shows"
    : "ignore or remove the file or reword the commit";
  const first = held.find(({ is_branch }) => !is_branch)?.snapshot.slice(0, 12);
  const withhold = first ? `; then \`baton sync --withhold-snapshot ${first}\`` : "";
  return stop(
    "SNAPSHOT_HELD",
    `${plural(held.length, "snapshot")} stayed here because of ${names.slice(0, 5).join(", ")}`,
    {
      details: held.flatMap(({ snapshot, files }) =>
        files.slice(0, 10).map(({ path, reason }) => oneLine(`${shortId(snapshot)}  ${path} ${reason}`)),
      ),
      hint: `if that may be published, run \`${again} ${flags}\`; if not, ${remedy}, and record the work again${withhold}`,
      facts: { ...facts, held },
    },
  );
}

/** Moves snapshots to refs that are never pushed, so that they stay in this clone. */
export async function withholdSnapshots(ledger: Ledger, prefixes: readonly string[]): Promise<void> {
  const all = prefixes.length > 0 ? await localSnapshots(ledger) : [];
  for (const prefix of prefixes) {
    const commit = findSnapshot(all, prefix);
    await addLocalOnlyRef(ledger, commit);
    await git(ledger.repository, ["update-ref", "-d", snapshotRef(ledger, commit)]);
  }
}

function findSnapshot(commits: readonly string[], prefix: string): string {
  const candidates = [...new Set(commits)].map((id) => ({ id }));
  const hint = "give the id that was printed when it was held back";
  return findByPrefix(candidates, prefix, { noun: "snapshot", hint, code: "USAGE" }).id;
}
