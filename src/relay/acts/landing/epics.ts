// Completing the epics that a landing finishes, and any that an earlier merge on a forge left open.
import { join, posix } from "node:path";
import { type BeanDocument, beanAt, type CommittedBean, findStore, idOfFileName, isClosed, readListing } from "#beans";
import { gitOrUndefined, resolve, resolveEach, storeBlob } from "#git";
import { remoteLedgerTip, wasMadeHere } from "#ledger";
import { counted, type EpicMember, judgeEpics, type PayloadOf, replay } from "#relay/rules";
import {
  allTrustBranches,
  assignmentsIn,
  completedEpic,
  type EpicVersion,
  type EventsByBean,
  epicVersions,
  findMergedWork,
  isEpicFile,
  loadEventsByBean,
  loadRelayOutlines,
  readTrusts,
  type SyncedRelay,
} from "#relay/store";
import { ignoreOwnError, silent, unlessOwnError, withStoreAt } from "#system";
import type { LandingTarget } from "./target.ts";

export type FilesToComplete = NonNullable<PayloadOf<"relay.verify">["completes"]>;

interface EpicOptions {
  target: LandingTarget;
  /** The merge of the work with the target. */
  tree: string;
  /** The time of the bean's own verdict. */
  verifiedAt: string;
}

/** The files to change in `tree`, given that the bean lands. One that the work itself edits is left to a person. */
export async function completeEpics(synced: SyncedRelay, options: EpicOptions): Promise<FilesToComplete> {
  const { ledger, relay } = synced;
  const { target, tree } = options;
  if (relay.assignment.payload.epic === undefined && !(await hasOpenEpic(synced, tree))) return [];
  if (await areAllEpicsActive(synced, options)) return [];
  const members = await loadMembers(synced, options, await loadEventsByBean(ledger));
  const epics = new Map<string, CommittedBean>();
  for (const id of new Set(members.flatMap(({ parents }) => parents.map((parent) => parent.id)))) {
    const bean = await readBean(synced, tree, id);
    if (bean && bean.document.conflictLine === undefined) epics.set(id, bean);
  }
  const files = new Map([...epics].map(([id, { document }]) => [id, document]));
  // Usually an open relay settles it, and no other file has to be read.
  const uncancelled = members.filter(({ state }) => state !== "cancelled");
  const { active } = judgeEpics(uncancelled, files);
  const candidates = [...files].flatMap(([id, { fields }]) => (active.has(id) || isClosed(fields.status) ? [] : id));
  if (candidates.length === 0) return [];
  const { finished } = judgeEpics(members, new Map([...(await filesUnder(synced, tree, candidates)), ...files]));
  const completed = [];
  for (const [id, { file, document }] of epics) {
    const completion = finished.get(id);
    if (completion?.target !== target.branch || !candidates.includes(id)) continue;
    if (!isEpicFile(relay, file) && (await resolve(ledger.repository, `${target.tip}:${file.path}`)) !== file.id)
      continue;
    const content = unlessOwnError(() => completedEpic(document, completion));
    if (content)
      completed.push({ path: file.path, before: file.id, after: await storeBlob(ledger.repository, content) });
  }
  return completed;
}

/** The target's copy of each epic that the branch and the target have both added, and that git would not merge. */
export async function editedEpics(
  synced: SyncedRelay,
  { base, target }: Record<"base" | "target", string>,
): Promise<EpicVersion[] | undefined> {
  const { ledger, relay, tip } = synced;
  const known = epicVersions(counted(synced));
  const edited = [];
  for (const { path } of epicVersions([relay.assignment])) {
    const [common, ours, id] = await resolveEach(
      ledger.repository,
      [base, tip, target],
      (commit) => `${commit}:${path}`,
    );
    if (!common && id && id !== ours && known.some((each) => each.id === ours)) edited.push({ path, id });
  }
  return edited.length > 0 ? edited : undefined;
}

/** This spares a project with no open epic the reading of its whole ledger. */
async function hasOpenEpic(synced: SyncedRelay, tree: string): Promise<boolean> {
  const found = await searchBeans(synced, tree, ["-E", "-e", "^type:.*(milestone|epic|feature)"]);
  return found.some(({ document }) => !isClosed(document.fields.status));
}

/** Whether each open epic has another bean under it that is still open. One relay for each epic then has to be read. */
async function areAllEpicsActive(synced: SyncedRelay, options: EpicOptions): Promise<boolean> {
  const { ledger } = synced;
  // Where the remote takes no ledger, this clone's may lack whole relays.
  if (ledger.remote && !(await remoteLedgerTip(ledger))) return false;
  const outlines = await loadRelayOutlines(ledger);
  const files = new Map<string, BeanDocument>();
  for (const id of new Set(outlines.flatMap(({ epics }) => epics))) {
    const bean = await readBean(synced, options.tree, id);
    if (bean && bean.document.conflictLine === undefined) files.set(id, bean.document);
  }
  const open = [...files].flatMap(([id, { fields }]) => (isClosed(fields.status) ? [] : id));
  const others = outlines.filter(({ id, isEnded }) => id !== synced.id && !isEnded);
  const witnesses = open.flatMap((epic) => others.find(({ ancestors }) => ancestors.includes(epic))?.id ?? []);
  const members = await loadMembers(synced, options, await loadEventsByBean(ledger, witnesses));
  const { active } = judgeEpics(members, files);
  return open.every((epic) => active.has(epic));
}

/** Those of the relays whose beans have a parent. This one counts as closed, and so does one that a forge has merged. */
async function loadMembers(
  synced: SyncedRelay,
  { verifiedAt }: EpicOptions,
  beans: EventsByBean,
): Promise<EpicMember[]> {
  const { ledger } = synced;
  const trusts = await readTrusts(ledger, allTrustBranches(beans));
  const members: EpicMember[] = [];
  for (const [id, events] of beans) {
    if (!assignmentsIn(events).at(-1)?.payload.links?.ancestors.length) continue;
    const replayed = id === synced.id ? synced : replay(id, events, trusts);
    const { relay } = replayed;
    if (relay === undefined) continue;
    const { assignment, contract } = relay;
    const isClosedNow =
      id === synced.id ||
      relay.state === "closed" ||
      (relay.state === "verified" && (await findMergedWork({ ledger, relay }))?.hasVerdict);
    const at = id === synced.id ? verifiedAt : counted(replayed).findLast(({ type }) => type === "relay.verify")?.at;
    members.push({
      id,
      state: isClosedNow ? "closed" : relay.state,
      target: contract.into,
      ancestors: assignment.payload.links?.ancestors ?? [],
      parents: assignment.payload.epic?.parents ?? [],
      verifiedAt: isClosedNow ? at : undefined,
      isAssignedHere: () => wasMadeHere(ledger.repository, assignment.id),
    });
  }
  return members;
}

/** The beans under `ids` in `tree`, and those that only this working tree has. */
async function filesUnder(
  synced: SyncedRelay,
  tree: string,
  ids: readonly string[],
): Promise<Map<string, BeanDocument>> {
  const { ledger, relay } = synced;
  const root = join(ledger.repository.top, relay.assignment.payload.store);
  const store = unlessOwnError(() => findStore(withStoreAt(silent(ledger.context), root)));
  const files = new Map((store ? readListing(store).beans : []).map(({ id, document }) => [id, document]));
  const searched = new Set<string>();
  for (let parents = ids; parents.length > 0; ) {
    for (const id of parents) searched.add(id);
    const found = await searchBeans(synced, tree, ["-F", ...parents.flatMap((id) => ["-e", id])]);
    for (const { id, document } of found) files.set(id, document);
    parents = [...files].flatMap(([id, { fields }]) =>
      searched.has(fields.parent) && !searched.has(id) && (!isClosed(fields.status) || fields.type === "feature")
        ? id
        : [],
    );
  }
  return files;
}

async function searchBeans(synced: SyncedRelay, tree: string, pattern: readonly string[]): Promise<CommittedBean[]> {
  const { repository } = synced.ledger;
  const treeId = (await resolve(repository, tree)) ?? tree;
  const args = [
    "--literal-pathspecs",
    "grep",
    "-z",
    "-l",
    ...pattern,
    treeId,
    "--",
    synced.relay.assignment.payload.store,
  ];
  const beans = [];
  for (const name of (await gitOrUndefined(repository, args))?.split("\0").filter(Boolean) ?? []) {
    const bean = await readBean(synced, treeId, idOfFileName(posix.basename(name.slice(treeId.length + 1))));
    if (bean) beans.push(bean);
  }
  return beans;
}

async function readBean({ ledger, relay }: SyncedRelay, tree: string, id: string): Promise<CommittedBean | undefined> {
  // A listing is kept only for an object's id.
  const treeId = (await resolve(ledger.repository, tree)) ?? tree;
  return beanAt(ledger.repository, treeId, { id, store: relay.assignment.payload.store }).catch(ignoreOwnError);
}
