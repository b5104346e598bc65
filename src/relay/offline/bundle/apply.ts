import {
  BUNDLED_LFS_REF,
  copyLfsObjects,
  hasCommit,
  isSwitchedOn,
  lfsStoreOf,
  mergeBase,
  nameOfRepository,
  readBlob,
  readBundle,
  resolveEach,
  treeLabel,
} from "#git";
import {
  addSnapshotRef,
  countLacking,
  dropPurgedSnapshots,
  type Ledger,
  type LocalLock,
  ledgerTip,
  mergeLedger,
  recordBundleAsFetch,
  withLocalLock,
} from "#ledger";
import { commitsNamedBy, createKeepRef } from "#relay/acts";
import { lfsFilesInMirror, mirroredCommit, putInMirror } from "#relay/inputs";
import { lineOf } from "#relay/rules";
import {
  allJournals,
  claimedIds,
  followPublication,
  holdsClaim,
  type Journal,
  loadRelay,
  openRelay,
  ownJournal,
  type StoredJournal,
  saveJournal,
  undeliveredEvents,
  unreadNotes,
} from "#relay/store";
import { BatonError, isKind, offline, oneLine, parseJson, stop } from "#system";
import { abandonDelivery, trimJournal } from "../deliver.ts";
import { requireStillValid } from "../revalidate.ts";
import { setUpBundleClone, updateBranches } from "./branches.ts";
import { takeLfsObjects } from "./lfs.ts";
import { MANIFEST_FILE, MANIFEST_REF, type Manifest, ManifestSchema } from "./manifest.ts";

export interface ApplyResult {
  events: number;
  /** The branches that moved. */
  branches: string[];
  /** The lines that the next `baton sync` delivers, if they still hold. */
  waiting: string[];
}

/** Uses no network. `refusals` are about this working tree's offline work, where the bundle shows that it has lost. */
export async function applyBundle(
  given: Ledger,
  path: string,
  { trusting }: { trusting: boolean },
): Promise<{ applied: ApplyResult; refusals: BatonError[] }> {
  const refs = await readBundle(given.repository, path);
  const manifest = await readManifest(given, path, refs.get(MANIFEST_REF));
  const adopted = await setUpBundleClone(given, manifest);
  const ledger = adopted ?? given;
  await requireSameProject(ledger, manifest);
  const lfs = refs.get(BUNDLED_LFS_REF);
  if (lfs !== undefined) await takeLfsObjects(ledger, lfs, { ...manifest, isNew: adopted !== undefined });
  const { repository } = ledger;
  const applied = await withLocalLock(ledger, async (lock) => {
    const before = await ledgerTip(ledger);
    if (manifest.ledger) await mergeLedger(lock, manifest.ledger);
    if (isSwitchedOn(repository, "baton.offline"))
      await recordBundleAsFetch(ledger, { tip: manifest.ledger, at: new Date(manifest.made_at) });
    const branches = await updateBranches(ledger, manifest, { trusting: trusting || adopted !== undefined });
    for (const commit of manifest.snapshots) await addSnapshotRef(ledger, commit);
    await dropPurgedSnapshots(ledger);
    for (const { commit, ...address } of manifest.inputs) {
      if (commit !== (await mirroredCommit(ledger, address)))
        await putInMirror(ledger, address, { from: repository, commit });
      if (lfs === undefined) continue;
      const { pointers, store } = await lfsFilesInMirror(ledger, address.url, commit);
      await copyLfsObjects(pointers, { from: await lfsStoreOf(repository), to: store });
    }
    const waiting = [];
    for (const journal of manifest.journals) waiting.push(...(await importJournal(lock, journal)));
    return { events: await countLacking(repository, { from: await ledgerTip(ledger), in: before }), branches, waiting };
  });
  const context = offline(ledger.context);
  const refusals = [];
  const journaled = allJournals(repository).flatMap(({ journal, tree }) =>
    tree === treeLabel(repository) ? journal.id : [],
  );
  for (const id of new Set([...claimedIds(repository), ...journaled]))
    refusals.push(await updateFromBundle({ ...ledger, context, repository: { ...repository, context } }, id));
  return { applied, refusals: refusals.filter((each) => each !== undefined) };
}

async function readManifest({ repository }: Ledger, path: string, commit: string | undefined): Promise<Manifest> {
  const bytes = commit && (await readBlob(repository, `${commit}:${MANIFEST_FILE}`));
  const { value, problem } = bytes ? parseJson(bytes.toString(), ManifestSchema) : { problem: "it has no manifest" };
  const named = value
    ? [value.ledger ?? [], value.snapshots, [...value.branches, ...value.inputs].map((each) => each.commit)].flat()
    : [];
  const resolved = await resolveEach(repository, named, (each) => `${each}^{commit}`);
  if (value !== undefined && Bun.deepEquals(resolved, named)) return value;
  const message = oneLine(`${path} is not a bundle of Baton's: ${problem ?? "it lacks commits that it names"}`);
  throw new BatonError("INVALID_BUNDLE", message, { hint: "make one with `baton bundle create FILE`" });
}

/** The same repository may have another name on another machine, so shared history is enough. */
async function requireSameProject({ repository, remote }: Ledger, { repo, branches }: Manifest): Promise<void> {
  const name = nameOfRepository(repository, remote);
  if (name.toLowerCase() === repo.toLowerCase()) return;
  for (const { commit } of branches) if (await mergeBase(repository, "HEAD", commit)) return;
  throw stop("WRONG_REPOSITORY", oneLine(`wrong repository: the bundle is of ${repo}, and this is ${name}`), {
    hint: "apply it in a clone of that repository, or in a new one after `git init`",
  });
}

async function importJournal(lock: LocalLock, journal: Journal): Promise<string[]> {
  const { ledger } = lock;
  const { repository } = ledger;
  const waiting = undeliveredEvents(journal, (await loadRelay(ledger, journal.id)).events);
  // A working tree's own journal may come back to it in a later bundle, and an old bundle may be applied again.
  const isKnown = ({ journal: known, tree }: StoredJournal): boolean =>
    known.id === journal.id && known.key === journal.key && (tree !== undefined || known.serial >= journal.serial);
  if (waiting.length === 0 || allJournals(repository).some(isKnown)) return [];
  for (const commit of commitsNamedBy(waiting))
    if (await hasCommit(repository, commit)) await createKeepRef(repository, commit);
  saveJournal(lock, { journal, tree: undefined });
  return waiting.map((event) => lineOf(journal.id, event));
}

/** Updates this working tree's claim or journal from the events that the bundle brought. */
async function updateFromBundle(ledger: Ledger, id: string): Promise<BatonError | undefined> {
  const { repository, context } = ledger;
  const synced = await openRelay(ledger, id, { allowStale: true, delivering: true });
  const journal = ownJournal(repository, id);
  const waiting = undeliveredEvents(journal, synced.events);
  try {
    requireStillValid(synced, waiting);
  } catch (error) {
    if (!isKind(error, "stop") || journal === undefined) throw error;
    return abandonDelivery({ synced, journal, tree: treeLabel(repository) }, error);
  }
  const hasArrived = journal !== undefined && waiting.length < journal.events.length;
  if (hasArrived) await trimJournal({ synced, journal, tree: treeLabel(repository) }, waiting);
  const { branch, tip, relay } = synced;
  if (tip && (hasArrived || holdsClaim(repository, relay))) await followPublication(ledger, { branch, commit: tip });
  if (unreadNotes(synced, relay.claim?.actor ?? waiting[0]?.actor ?? "").length > 0)
    context.progress.warn(`a note corrects ${id}: read \`baton log ${id}\``);
  return undefined;
}
