import {
  deepenUntil,
  describeCommits,
  droppedFromRemote,
  fetchMissingObjects,
  fullRef,
  gitList,
  isShallow,
  localBranchFor,
  nameOfRepository,
  objectFormat,
  resolveEach,
  tipRef,
  writeBundle,
  writeCommit,
} from "#git";
import {
  countLacking,
  type HeldSnapshot,
  knownDefaultBranch,
  type Ledger,
  ledgerTip,
  localSnapshots,
  screenSnapshots,
  worksOffline,
} from "#ledger";
import { commitsNamedBy } from "#relay/acts";
import { addressesRead, collectInputs, mirroredCommit, mirrorPath } from "#relay/inputs";
import {
  allJournals,
  branchesOf,
  holdsClaim,
  openRelay,
  openRelays,
  type SyncedRelay,
  undeliveredEvents,
  warnIfStale,
} from "#relay/store";
import { BatonError, formatTime, hasCode, plural } from "#system";
import { gatherLfsObjects } from "./lfs.ts";
import { MANIFEST_FILE, MANIFEST_REF, type Manifest } from "./manifest.ts";

export interface BundleOptions {
  path: string;
  /** None means every open relay, and every branch. */
  ids: readonly string[];
  since: readonly string[];
  allow: readonly string[];
}

export interface BundleResult {
  path: string;
  beans: string[];
  branches: string[];
  events: number;
  /** How many events wait to be delivered by whoever applies it. */
  waiting: number;
  inputs: number;
  snapshots: string[];
  held: HeldSnapshot[];
}

export async function createBundle(
  ledger: Ledger,
  { path, ids, allow, ...given }: BundleOptions,
): Promise<BundleResult> {
  const { repository, remote } = ledger;
  const since = await resolveSince(ledger, given.since);
  const relays = await relaysToBundle(ledger, ids);
  const defaultBranch = await knownDefaultBranch(ledger);
  const wanted = [defaultBranch, ...relays.flatMap(({ branch, events }) => [branch, ...branchesOf(events)])];
  const branches = (await publishedBranches(ledger)).filter(({ name }) => ids.length === 0 || wanted.includes(name));
  if (since.length === 0) await completeHistory(ledger, branches);
  const journals = allJournals(repository)
    .map(({ journal }) => journal)
    .filter(({ id }) => ids.length === 0 || relays.some((each) => each.id === id));
  const { free: snapshots, held } = await screenSnapshots(ledger, await localSnapshots(ledger), {
    allow,
    known: branches.map(({ commit }) => commit),
    findDropped: remote && (await droppedFromRemote(repository, remote)),
  });
  const inputs = await inputsToBundle(relays);
  const tip = await ledgerTip(ledger);
  const repo = nameOfRepository(repository, remote);
  const manifest: Manifest = {
    v: 1,
    repo,
    made_at: formatTime(ledger.context.now()),
    default_branch: defaultBranch,
    ledger: tip,
    branches,
    snapshots,
    inputs,
    journals,
  };
  const waiting = journals.flatMap((journal) => undeliveredEvents(journal));
  const checked = await resolveEach(repository, commitsNamedBy(waiting), (commit) => `${commit}^{commit}`);
  const work = checked.filter((commit) => commit !== undefined);
  for (const synced of relays) await warnOfUnbundledWork(synced, [...work, ...snapshots]);
  const files = [{ path: MANIFEST_FILE, content: JSON.stringify(manifest, null, 2) }];
  const carried = [...(tip ? [tip] : []), ...snapshots, ...work, ...inputs.map(({ commit }) => commit)];
  const refs = new Map([
    [MANIFEST_REF, await writeCommit(repository, { parents: [], files, message: "What this bundle holds" })],
    ...branches.map(({ name, commit }) => [`refs/heads/${name}`, commit] as const),
    ...carried.map((commit) => [`refs/baton-bundle/${commit}`, commit] as const),
  ]);
  const fromHere = [...refs.values()].filter((commit) => !inputs.some((input) => input.commit === commit));
  await fetchMissingObjects(repository, remote, [...fromHere, ...since.map((commit) => `^${commit}`)]).catch(
    explainPartialClone,
  );
  const stores = inputs.map(({ url }) => mirrorPath(repository, url));
  const collected = work.length > 0 ? await collectedCommits(relays) : [];
  const lfs = await gatherLfsObjects(ledger, { branches, snapshots, inputs, work, collected, needed: wanted, since });
  await writeBundle(repository, path, { refs, head: defaultBranch, since, stores, lfs });
  return {
    path,
    beans: relays.map(({ id }) => id),
    branches: branches.map(({ name }) => name),
    snapshots,
    held,
    events: await countLacking(repository, { from: tip, in: undefined }),
    waiting: waiting.length,
    inputs: inputs.length,
  };
}

async function warnOfUnbundledWork(
  { ledger, id, relay, branch, tip }: SyncedRelay,
  carried: readonly string[],
): Promise<void> {
  if (!holdsClaim(ledger.repository, relay) || tip === undefined) return;
  const left = await describeCommits(ledger.repository, [
    fullRef(await localBranchFor(ledger.repository, branch)),
    "--not",
    tip,
    ...carried,
  ]);
  if (left.length === 0) return;
  ledger.context.progress.warn(
    `the bundle leaves out ${plural(left.length, "commit")} on ${branch}; it carries work after \`baton ready ${id}\`, and unfinished work after \`baton handoff ${id} "…"\``,
  );
}

async function resolveSince({ repository }: Ledger, names: readonly string[]): Promise<string[]> {
  const commits = await resolveEach(repository, names, (name) => `${name}^{commit}`);
  const unknown = names.find((_, index) => commits[index] === undefined);
  if (unknown === undefined) return commits.filter((commit) => commit !== undefined);
  throw new BatonError("NOT_FOUND", `--since "${unknown}" is not a commit of this repository`, {
    hint: "name one that the other machine has",
  });
}

async function relaysToBundle(ledger: Ledger, ids: readonly string[]): Promise<SyncedRelay[]> {
  const relays = [];
  for (const id of ids) relays.push(await openRelay(ledger, id, { allowStale: true }));
  const survey = ids.length === 0 ? await openRelays(ledger) : { relays, stale: relays[0]?.stale };
  if (!worksOffline(ledger)) warnIfStale({ ledger, stale: survey.stale });
  return survey.relays;
}

async function publishedBranches({ repository, remote, prefix }: Ledger): Promise<Manifest["branches"]> {
  const folder = tipRef(remote, "");
  const records = await gitList(repository, ["for-each-ref", "--format=%(objectname) %(refname)", folder]);
  return records
    .map((record) => {
      const [commit = "", ref = ""] = record.split(" ");
      return { commit, name: ref.slice(folder.length) };
    })
    .filter(({ name }) => name !== "HEAD" && !`refs/heads/${name}`.startsWith(prefix));
}

async function collectedCommits(relays: readonly SyncedRelay[]): Promise<string[]> {
  const commits = relays.flatMap((synced) =>
    addressesRead(synced).map((address) => mirroredCommit(synced.ledger, address)),
  );
  return (await Promise.all(commits)).filter((commit) => commit !== undefined);
}

/** The mirrored inputs to include. A bundle that an offline executor sends back leaves them out. */
async function inputsToBundle(relays: readonly SyncedRelay[]): Promise<Manifest["inputs"]> {
  const inputs = [];
  for (const synced of relays) {
    const { repository, context } = synced.ledger;
    if (worksOffline(synced.ledger) && holdsClaim(repository, synced.relay)) continue;
    const collected = synced.stale || context.settings.offline ? [] : await collectInputs(synced);
    for (const { problem } of collected)
      if (problem) context.progress.warn(`an input of ${synced.id} was not collected: ${problem}`);
    const digits = (await objectFormat(repository)) === "sha1" ? 40 : 64;
    for (const address of addressesRead(synced)) {
      const commit = await mirroredCommit(synced.ledger, address);
      if (commit?.length === digits) inputs.push({ ...address, commit });
      else if (commit)
        context.progress.warn(
          `an input of ${synced.id} is left out, because one bundle cannot hold two hash functions`,
        );
    }
  }
  return inputs;
}

/** A new clone cannot be made from a bundle that lacks the start of its history. */
async function completeHistory(ledger: Ledger, branches: Manifest["branches"]): Promise<void> {
  const { repository, remote, context } = ledger;
  const [first] = branches;
  if (remote && first && !context.settings.offline)
    await deepenUntil(repository, { remote, branch: first.name }, async () => false);
  if (isShallow(repository))
    context.progress.warn(
      "this clone is shallow, so the bundle can be applied only in a clone that has the earlier history",
    );
}

function explainPartialClone(error: unknown): never {
  if (!hasCode(error, "OFFLINE")) throw error;
  throw error.with({
    message: "this partial clone lacks files of the history that the bundle would carry",
    hint: "add --since with a branch that the other machine has, such as origin/main, or make the bundle where the remote answers",
  });
}
